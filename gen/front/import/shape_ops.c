/* The operators that give a tensor another shape or order, or join several. */
#include "base/json.h"
#include "base/words.h"
#include "front/import/parts.h"

#include <string.h>

static bool check_rank(const struct conversion *c, int rank) {
    return rank <= MAX_RANK || REFUSE(c->error, "the result would have more than %d axes", MAX_RANK);
}

static bool shape_from(const struct conversion *c, const struct numbers *sizes, struct shape *shape) {
    shape->rank = sizes->count;
    memcpy(shape->sizes, sizes->at, sizeof shape->sizes);
    return check_rank(c, sizes->count);
}

bool convert_identity(struct conversion *c) {
    int place = constant_index(c->graph, name_at(c->node, "inputs", 0));
    return place == NO_TENSOR ? reshape_to(c, operand(c, 0).shape)
                              : name_constant(c->graph, name_at(c->node, "outputs", 0), place);
}

/* Before opset 7 it trains unless it says otherwise. It then drops values at random, unless its ratio is 0. */
bool check_dropout(const struct conversion *c) {
    struct tensor ratio = operand(c, 1), mode = operand(c, 2);
    bool trains = c->graph->opset < 7 ? !integer_attribute(c, "is_test", 0) : mode.values && tensor_at(&mode, 0) != 0;
    bool drops = ratio.values ? tensor_at(&ratio, 0) != 0 : real_attribute(c, "ratio", 0.5) != 0;
    return !trains || !drops || REFUSE(c->error, "training mode is not supported; export the model for inference");
}

bool convert_dropout(struct conversion *c) {
    return convert_identity(c);
}

bool convert_reshape(struct conversion *c) {
    struct shape given = operand(c, 0).shape, shape;
    struct numbers sizes;
    if (!read_numbers(c, 1, "shape", &sizes) || !shape_from(c, &sizes, &shape)) return false;
    for (int i = 0; i < shape.rank && i < given.rank; i++)
        if (shape.sizes[i] == 0 && !integer_attribute(c, "allowzero", 0)) shape.sizes[i] = given.sizes[i];
    return reshape_to(c, shape);
}

/* TFLite takes the second input if it is a flat list of int32, and else the option, where [0] stands for a scalar. */
bool convert_tflite_reshape(struct conversion *c) {
    struct tensor list = operand(c, 1);
    bool has_list = list.shape.rank == 1 && (list.type == TYPE_INT32 || json_array_size(attribute(c, "shape")) == 0);
    struct numbers sizes;
    struct shape shape;
    if (!read_numbers(c, has_list ? 1 : input_count(c), "shape", &sizes)) return false;
    if (!has_list && sizes.count == 1 && sizes.at[0] == 0) sizes.count = 0;
    if (same_word(declared_type_name(c), "complex64") && sizes.count <= MAX_RANK) sizes.at[sizes.count++] = 2;
    return shape_from(c, &sizes, &shape) && reshape_to(c, shape);
}

bool convert_flatten(struct conversion *c) {
    struct shape given = operand(c, 0).shape, outer = given;
    if (integer_attribute(c, "axis", 1) != given.rank &&
        !check_axis(c, integer_attribute(c, "axis", 1), given.rank, &outer.rank))
        return false;
    return reshape_to(c, (struct shape){2, {shape_count(&outer), shape_stride(&given, outer.rank - 1)}});
}

/* TFLite lets an axis be named twice. */
bool convert_squeeze(struct conversion *c) {
    struct shape given = operand(c, 0).shape, shape = {0};
    struct numbers axes;
    unsigned mask = 0;
    if (!read_numbers(c, 1, "axes", &axes)) return false;
    int rank = given.rank - same_word(declared_type_name(c), "complex64");
    for (int i = 0, axis = 0; i < axes.count; i++) {
        if (!check_axis(c, axes.at[i], rank, &axis)) return false;
        if (given.sizes[axis] != 1)
            return REFUSE_SIZES(c, "axis %d of %s is not of size 1", axis, shape_phrase(&given).text);
        mask |= 1U << axis;
    }
    for (int i = 0; i < given.rank; i++)
        if (mask ? !(mask >> i & 1) : given.sizes[i] != 1) shape.sizes[shape.rank++] = given.sizes[i];
    return reshape_to(c, shape);
}

bool convert_unsqueeze(struct conversion *c) {
    struct shape given = operand(c, 0).shape, shape = {0};
    struct numbers axes;
    unsigned mask = 0;
    if (!read_numbers(c, 1, "axes", &axes) || !check_rank(c, given.rank + axes.count) ||
        !check_axes(c, &axes, given.rank + axes.count, &mask))
        return false;
    for (int next = 0; shape.rank < given.rank + axes.count; shape.rank++)
        shape.sizes[shape.rank] = mask >> shape.rank & 1 ? 1 : given.sizes[next++];
    return reshape_to(c, shape);
}

bool convert_transpose(struct conversion *c) {
    struct tensor given = operand(c, 0);
    struct shape shape = given.shape;
    struct numbers order;
    int64_t strides[MAX_RANK] = {0};
    if (!read_numbers(c, 1, "perm", &order) || !check_axes(c, &order, shape.rank, &(unsigned){0})) return false;
    if (order.count != shape.rank && (order.count > 0 || is_tflite(c)))
        return REFUSE(c->error, "its order must have each axis once");
    if (shape.rank == 0) return convert_identity(c);
    for (int i = 0; i < shape.rank; i++) {
        if (order.count == 0) order.at[i] = shape.rank - 1 - i;
        shape.sizes[i] = given.shape.sizes[order.at[i]];
        strides[i] = shape_stride(&given.shape, (int)order.at[i]);
    }
    return given.values ? fold_strided(c, shape, 0, strides) : emit(c, transpose_layer(order.at, shape.rank));
}

bool convert_expand(struct conversion *c) {
    struct tensor given = operand(c, 0), result = {.type = given.type};
    struct numbers sizes;
    if (!read_numbers(c, 1, "shape", &sizes) || !shape_from(c, &sizes, &result.shape)) return false;
    if (!broadcast_shapes(&result.shape, &given.shape, &result.shape))
        return REFUSE_SIZES(c, "its input does not broadcast to the shape");
    if (!given.values && shape_count(&result.shape) == shape_count(&given.shape)) return reshape_to(c, result.shape);

    /* A resize repeats the axes of size 1. */
    struct shape padded = result.shape;
    for (int i = 1; i <= padded.rank; i++)
        padded.sizes[padded.rank - i] = i <= given.shape.rank ? given.shape.sizes[given.shape.rank - i] : 1;
    if (!given.values)
        return emit(c, reshape_layer(&padded)) && emit(c, json_pack("{ss so}", "op", "resize", "output_shape",
                                                                    integers_json(result.shape.sizes, padded.rank)));
    int64_t strides[MAX_RANK] = {0};
    for (int i = 0; i < padded.rank; i++) strides[i] = padded.sizes[i] > 1 ? shape_stride(&padded, i) : 0;
    return fold_strided(c, result.shape, 0, strides);
}

bool convert_concat(struct conversion *c) {
    if (has_only_constants(c) && !is_quantised(c)) return fold_concat(c);
    json_t *names = json_array(), *layer = json_pack("{ss sO sI}", "op", "concat", "inputs", names, "axis",
                                                     (json_int_t)integer_attribute(c, "axis", 1));
    bool ok = emit_last(c, layer);
    for (int i = 0; ok && i < input_count(c); i++) {
        struct tensor piece = operand(c, i);
        if (shape_count(&piece.shape) > 0)
            ok = value_name(c, i) && add_to(c->graph, names, json_incref(value_name(c, i)));
    }
    json_decref(names);
    return ok;
}

/* It gives each input a new axis, and joins them along that. */
bool convert_pack(struct conversion *c) {
    struct shape given = operand(c, 0).shape, shape = {0};
    int axis = 0;
    if (has_only_constants(c) && !is_quantised(c)) return fold_concat(c);
    if (!check_rank(c, given.rank + 1) || !check_axis(c, integer_attribute(c, "axis", 0), given.rank + 1, &axis))
        return false;
    for (int next = 0; shape.rank <= given.rank; shape.rank++)
        shape.sizes[shape.rank] = shape.rank == axis ? 1 : given.sizes[next++];
    json_t *names = json_array();
    for (int i = 0; i < input_count(c); i++) {
        struct shape own = operand(c, i).shape;
        (void)go_on(c, same_shape(&own, &given) || REFUSE_SIZES(c, "its inputs differ in shape"));
        names = appended(names, json_pack("s", reshaped(c, input_part(c, i), shape)));
    }
    return emit(c, json_pack("{ss so si}", "op", "concat", "inputs", names, "axis", axis));
}

bool convert_unpack(struct conversion *c) {
    struct shape given = operand(c, 0).shape, shape = {0};
    int axis = 0;
    if (!check_axis(c, integer_attribute(c, "axis", 0), given.rank, &axis)) return false;
    if (given.sizes[axis] != (int64_t)count_at(c->node, "outputs"))
        return REFUSE_SIZES(c, "it has %zu outputs for %s", count_at(c->node, "outputs"), shape_phrase(&given).text);
    for (int i = 0; i < given.rank; i++)
        if (i != axis) shape.sizes[shape.rank++] = given.sizes[i];
    for (int i = 0; i < given.sizes[axis]; i++)
        if (!give_output(c, i, reshaped(c, range_of(c, input_part(c, 0), axis, i, i + 1), shape))) return false;
    return true;
}

/* Between channels and square blocks of pixels. */
bool convert_blocks(struct conversion *c) {
    enum { DCR, CRD, CHANNELS_LAST };
    static const int64_t orders[][6] = {
        [DCR] = {0, 3, 5, 1, 2, 4}, [CRD] = {0, 1, 3, 5, 2, 4}, [CHANNELS_LAST] = {0, 1, 3, 2, 4, 5}};
    int64_t block = integer_attribute(c, "blocksize", 0);
    if (is_variant(c, "pixel_shuffle"))
        return emit(c, json_pack("{ss sI ss}", "op", c->entry->word, "factor", (json_int_t)block, "mode",
                                 has_text(c, "mode", "CRD") ? "crd" : "dcr"));
    struct shape given = operand(c, 0).shape;
    bool last = is_tflite(c);
    int64_t batch = given.sizes[0], height = given.sizes[last ? 1 : 2], width = given.sizes[last ? 2 : 3],
            channels = given.sizes[last ? 3 : 1];
    if (given.rank != 4 || block < 1 || height % block || width % block)
        return REFUSE_SIZES(c, "its blocks do not divide %s", shape_phrase(&given).text);
    struct shape split = last ? (struct shape){6, {batch, height / block, block, width / block, block, channels}}
                              : (struct shape){6, {batch, channels, height / block, block, width / block, block}};
    struct shape joined = last ? (struct shape){4, {batch, height / block, width / block, -1}}
                               : (struct shape){4, {batch, -1, height / block, width / block}};
    return emit(c, reshape_layer(&split)) &&
           emit(c, transpose_layer(orders[last                         ? CHANNELS_LAST
                                          : has_text(c, "mode", "CRD") ? CRD
                                                                       : DCR],
                                   6)) &&
           emit(c, reshape_layer(&joined));
}
