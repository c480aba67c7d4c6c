/* The operators that give a tensor another shape or order, or join several. */
#include "base/json.h"
#include "base/words.h"
#include "import/convert.h"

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
    int place = constant_place(c->graph, name_at(c->node, "inputs", 0));
    return place == NO_TENSOR ? reshape_to(c, operand(c, 0).shape)
                              : name_constant(c->graph, name_at(c->node, "outputs", 0), place);
}

bool convert_reshape(struct conversion *c) {
    struct shape given = operand(c, 0).shape, shape;
    struct numbers sizes;
    if (!read_numbers(c, 1, "shape", &sizes) || !shape_from(c, &sizes, &shape)) return false;
    for (int i = 0; i < shape.rank && i < given.rank; i++)
        if (shape.sizes[i] == 0 && !integer_attribute(c, "allowzero", 0)) shape.sizes[i] = given.sizes[i];
    return reshape_to(c, shape);
}

bool convert_flatten(struct conversion *c) {
    struct shape given = operand(c, 0).shape;
    int axis = given.rank;
    return (integer_attribute(c, "axis", 1) == given.rank ||
            check_axis(c, integer_attribute(c, "axis", 1), given.rank, &axis)) &&
           reshape_to(c, (struct shape){2, {-1, shape_stride(&given, axis - 1)}});
}

/* A bit for each of the node's axes, which count among `rank` and `added` more for each of them. */
static bool read_axes(const struct conversion *c, int rank, int added, unsigned *mask, int *count) {
    struct numbers axes;
    if (!read_numbers(c, 1, "axes", &axes)) return false;
    for (*count = 0; *count < axes.count; ++*count) {
        int axis = 0;
        if (!check_axis(c, axes.at[*count], rank + added * axes.count, &axis)) return false;
        if (*mask >> axis & 1) return REFUSE(c->error, "axis %d is there twice", axis);
        *mask |= 1U << axis;
    }
    return true;
}

bool convert_squeeze(struct conversion *c) {
    struct shape given = operand(c, 0).shape, shape = {0};
    unsigned mask = 0;
    int count = 0;
    if (!read_axes(c, given.rank, 0, &mask, &count)) return false;
    for (int i = 0; i < given.rank; i++)
        if (mask ? !(mask >> i & 1) : given.sizes[i] != 1) shape.sizes[shape.rank++] = given.sizes[i];
    return reshape_to(c, shape);
}

bool convert_unsqueeze(struct conversion *c) {
    struct shape given = operand(c, 0).shape, shape = {0};
    unsigned mask = 0;
    int count = 0;
    if (!read_axes(c, given.rank, 1, &mask, &count) || !check_rank(c, given.rank + count)) return false;
    for (int next = 0; shape.rank < given.rank + count; shape.rank++)
        shape.sizes[shape.rank] = mask >> shape.rank & 1 ? 1 : given.sizes[next++];
    return reshape_to(c, shape);
}

static json_t *transpose_layer(const int64_t *order, int rank) {
    return json_pack("{ss so}", "op", "transpose", "order", integers_json(order, rank));
}

bool convert_transpose(struct conversion *c) {
    struct tensor given = operand(c, 0);
    struct shape shape = given.shape;
    struct numbers order;
    int64_t strides[MAX_RANK] = {0};
    unsigned seen = 0;
    if (!read_numbers(c, 1, "perm", &order)) return false;
    for (int i = 0; i < shape.rank; i++) {
        int axis = shape.rank - 1 - i;
        if (order.count && !check_axis(c, order.at[i], shape.rank, &axis)) return false;
        seen |= 1U << axis;
        order.at[i] = axis;
        shape.sizes[i] = given.shape.sizes[axis];
        strides[i] = shape_stride(&given.shape, axis);
    }
    if (seen != (1U << shape.rank) - 1 || order.count > shape.rank)
        return REFUSE(c->error, "its order must have each axis once");
    return given.values ? fold_strided(c, shape, 0, strides) : emit(c, transpose_layer(order.at, shape.rank));
}

bool convert_expand(struct conversion *c) {
    struct tensor given = operand(c, 0), result = {.type = given.type};
    struct numbers sizes;
    if (!read_numbers(c, 1, "shape", &sizes) || !shape_from(c, &sizes, &result.shape)) return false;
    if (!broadcast_shapes(&result.shape, &given.shape, &result.shape))
        return REFUSE(c->error, "its input does not broadcast to the shape");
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
    if (has_only_constants(c)) return fold_concat(c);
    json_t *names = json_array(), *layer = json_pack("{ss sO sI}", "op", "concat", "inputs", names, "axis",
                                                     (json_int_t)integer_attribute(c, "axis", 0));
    bool ok = emit_last(c, layer);
    for (int i = 0; ok && i < input_count(c); i++) {
        struct tensor piece = operand(c, i);
        if (shape_count(&piece.shape) > 0)
            ok = value_name(c, i) && add_to(c->graph, names, json_incref(value_name(c, i)));
    }
    json_decref(names);
    return ok;
}

/* Between channels and square blocks of pixels. */
bool convert_blocks(struct conversion *c) {
    static const int64_t orders[2][6] = {{0, 3, 5, 1, 2, 4}, {0, 1, 3, 2, 4, 5}};
    int64_t block = integer_attribute(c, "blocksize", 0);
    if (same_word(c->word, "pixel_shuffle"))
        return emit(c, json_pack("{ss sI ss}", "op", c->word, "factor", (json_int_t)block, "mode",
                                 has_text(c, "mode", "CRD") ? "crd" : "dcr"));
    struct shape given = operand(c, 0).shape;
    bool last = is_tflite(c);
    int64_t batch = given.sizes[0], height = given.sizes[last ? 1 : 2], width = given.sizes[last ? 2 : 3],
            channels = given.sizes[last ? 3 : 1];
    if (given.rank != 4 || block < 1 || height % block || width % block)
        return REFUSE(c->error, "its blocks do not divide %s", shape_phrase(&given).text);
    struct shape split = last ? (struct shape){6, {batch, height / block, block, width / block, block, channels}}
                              : (struct shape){6, {batch, channels, height / block, block, width / block, block}};
    struct shape joined = last ? (struct shape){4, {batch, height / block, width / block, -1}}
                               : (struct shape){4, {batch, -1, height / block, width / block}};
    return emit(c, reshape_layer(&split)) && emit(c, transpose_layer(orders[last], 6)) &&
           emit(c, reshape_layer(&joined));
}
