/* The operators that reduce a tensor along some of its axes. */
#include "base/json.h"
#include "front/import/parts.h"

/* A bit for each axis. An ONNX node that names none takes those of `usual` that it has. One may be named twice. */
static bool reduced_axes(const struct conversion *c, int rank, unsigned usual, unsigned *mask) {
    struct numbers axes;
    if (!read_numbers(c, 1, "axes", &axes)) return false;
    *mask =
        axes.count || is_tflite(c) || integer_attribute(c, "noop_with_empty_axes", 0) ? 0 : usual & ((1U << rank) - 1);
    for (int i = 0, axis = 0; i < axes.count; i++) {
        if (!check_axis(c, axes.at[i], rank, &axis)) return false;
        *mask |= 1U << axis;
    }
    return true;
}

static struct shape reduced_shape(const struct conversion *c, unsigned mask) {
    struct shape given = operand(c, 0).shape, result = {0};
    for (int i = 0; i < given.rank; i++)
        if (!(mask >> i & 1) || integer_attribute(c, "keepdims", 1))
            result.sizes[result.rank++] = mask >> i & 1 ? 1 : given.sizes[i];
    return result;
}

/* A pool has a kernel that can be tuned, and that takes integers on vectors. It fits any run of neighbouring axes, but
 * TFLite's mean of integers rounds in another way. */
static const char *pool_for(const struct conversion *c, unsigned mask) {
    struct tensor given = operand(c, 0);
    bool averages = is_variant(c, "reduce_mean"), is_float = is_float_type(given.type);
    int64_t count = 1;
    for (int axis = 0; axis < given.shape.rank; axis++) count *= mask >> axis & 1 ? given.shape.sizes[axis] : 1;
    if ((mask + (mask & -mask)) & mask || (!is_float && type_bytes(given.type) > 1) || count > MAX_AVERAGED)
        return NULL;
    if (averages) return is_float || (!is_tflite(c) && quantization_of(c, 0)) ? "global_average_pool" : NULL;
    return is_variant(c, "reduce_max") ? "global_max_pool" : NULL;
}

static bool emit_reduction(struct conversion *c, unsigned mask) {
    json_t *axes = json_array();
    for (int axis = 0; axis < MAX_RANK; axis++)
        if (mask >> axis & 1) axes = appended(axes, json_integer(axis));
    return emit_last(c, json_pack("{ss so sb}", "op", c->entry->word, "axis", axes, "keep_dims",
                                  integer_attribute(c, "keepdims", 1) != 0));
}

static bool has_short_axes(const struct shape *shape, unsigned mask) {
    for (int axis = 0; axis < shape->rank; axis++)
        if (mask >> axis & 1 && shape->sizes[axis] > MAX_KERNEL) return false;
    return true;
}

/* Any run of neighbouring axes is the one spatial axis of some reshaped tensor. */
static bool reduce(struct conversion *c, unsigned usual_axes) {
    struct shape given = operand(c, 0).shape, seen = {3, {1, 1, 1}};
    unsigned mask = 0, spatial = given.rank >= 3 && given.rank <= MAX_DIMENSIONS ? (1U << (given.rank - 2)) - 1 : 0;
    if (!reduced_axes(c, given.rank, usual_axes, &mask)) return false;
    const char *pool = mask && !operand(c, 0).values ? pool_for(c, mask) : NULL;
    if (pool && (mask == spatial << 1 || mask == spatial << 2) && has_short_axes(&given, mask))
        return emit_last(c, json_pack("{ss ss sb}", "op", pool, "layout", mask & 2 ? "channels_last" : "channels_first",
                                      "keep_dims", integer_attribute(c, "keepdims", 1) != 0));
    for (int i = 0; i < given.rank; i++) seen.sizes[mask >> i & 1 ? 1 : mask >> i ? 0 : 2] *= given.sizes[i];
    if (!pool || seen.sizes[1] > MAX_KERNEL) return emit_reduction(c, mask);
    struct shape result = reduced_shape(c, mask);
    return emit(c, reshape_layer(&seen)) && emit_last(c, json_pack("{ss ss}", "op", pool, "layout", "channels_last")) &&
           emit(c, reshape_layer(&result));
}

/* Over all axes but the batch and the channels. */
bool convert_global_pool(struct conversion *c) {
    return (operand(c, 0).shape.rank > 2 || REFUSE(c->error, "its input has no spatial axis")) && reduce(c, ~3U);
}

static void multiply_into(struct tensor *result, int64_t at, const struct tensor *given, int64_t index) {
    if (is_float_type(result->type))
        set_element(result->values, result->type, at, tensor_at(result, at) * tensor_at(given, index));
    else
        set_bits(result->values, result->type, at,
                 (uint64_t)integer_element_at(result->values, result->type, at) *
                     (uint64_t)integer_element_at(given->values, given->type, index));
}

/* In the constant's own type, since it is mostly a count of elements. */
static bool fold_product(struct conversion *c) {
    struct tensor given = operand(c, 0);
    int64_t strides[MAX_RANK] = {0}, count = 1;
    unsigned mask = 0;
    if (!reduced_axes(c, given.shape.rank, ~0U, &mask) || !use_room(c->graph, shape_count(&given.shape))) return false;
    struct tensor result = {reduced_shape(c, mask), given.type, NULL};
    if (!new_result(c, &result)) return false;
    for (int axis = given.shape.rank - 1; axis >= 0; axis--) {
        if (mask >> axis & 1) continue;
        strides[axis] = count;
        count *= given.shape.sizes[axis];
    }
    for (int64_t i = 0; i < count; i++) set_element(result.values, result.type, i, 1);
    for (int64_t i = 0; i < shape_count(&given.shape); i++)
        multiply_into(&result, strided_index(&given.shape, strides, i), &given, i);
    return true;
}

bool convert_reduction(struct conversion *c) {
    return is_variant(c, "reduce_prod") && operand(c, 0).values && !is_quantised(c) ? fold_product(c) : reduce(c, ~0U);
}

/* From the second input if the node has one. */
static bool read_one_axis(const struct conversion *c, int index, int64_t usual, int *axis) {
    struct numbers given;
    return read_numbers(c, index, "", &given) && (given.count <= 1 || REFUSE(c->error, "it takes one axis")) &&
           check_axis(c, given.count ? given.at[0] : integer_attribute(c, "axis", usual), operand(c, 0).shape.rank,
                      axis);
}

static bool note_indices(const struct conversion *c, int output) {
    bool is_narrow = is_tflite(c) && (output > 0 || same_word(declared_type_name(c), "int32"));
    return note_type(c, output_name(c, output), is_narrow ? TYPE_INT32 : TYPE_INT64);
}

bool convert_arg_extreme(struct conversion *c) {
    int axis = 0;
    return read_one_axis(c, 1, 0, &axis) && note_indices(c, 0) &&
           emit(c, json_pack("{ss si sb ss}", "op", c->entry->word, "axis", axis, "keep_dims",
                             integer_attribute(c, "keepdims", !is_tflite(c)) != 0, "mode",
                             integer_attribute(c, "select_last_index", 0) ? "last" : "first"));
}

/* 1 at the first of the largest. */
bool convert_hardmax(struct conversion *c) {
    struct shape given = operand(c, 0).shape, shape = given;
    int axis = 0;
    if (!read_one_axis(c, 1, c->graph->opset < 13 ? 1 : -1, &axis)) return false;
    if (c->graph->opset < 13) shape.sizes[(shape.rank = axis + 1) - 1] = shape_stride(&given, axis - 1);
    const char *input = reshaped(c, input_part(c, 0), shape);
    const char *best =
        part(c, json_pack("{ss s[s] si sb}", "op", "arg_max", "inputs", input, "axis", axis, "keep_dims", true));
    const char *is_best = part(c, binary_layer("equal", best, positions_part(c, shape.sizes[axis], shape.rank - axis)));
    return give_output(c, 0, reshaped(c, part(c, cast_layer(is_best, TYPE_FLOAT32)), given));
}

bool convert_top_k(struct conversion *c) {
    struct numbers count;
    int axis = 0;
    if (!read_numbers(c, 1, "", &count) || !read_one_axis(c, input_count(c), -1, &axis)) return false;
    const char *input = input_part(c, 0);
    json_t *names = json_pack("[oo]", result_name(c, "values"), result_name(c, "indices"));
    return part(c, json_pack("{ss s[s] sI si ss so}", "op", "top_k", "inputs", input, "k",
                             (json_int_t)(count.count ? count.at[0] : integer_attribute(c, "k", 0)), "axis", axis,
                             "mode", integer_attribute(c, "largest", 1) ? "largest" : "smallest", "outputs", names)) &&
           give_output(c, 0, json_string_value(json_array_get(names, 0))) && note_indices(c, 1) &&
           give_output(c, 1, json_string_value(json_array_get(names, 1)));
}

bool convert_cumulative_sum(struct conversion *c) {
    int axis = 0;
    return read_one_axis(c, 1, 0, &axis) &&
           emit_last(c, json_pack("{ss si ss sb}", "op", "cumsum", "axis", axis, "mode",
                                  integer_attribute(c, "exclusive", 0) ? "exclusive" : "inclusive", "reverse",
                                  integer_attribute(c, "reverse", 0) != 0));
}
