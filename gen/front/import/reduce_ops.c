/* The operators that reduce a tensor along some of its axes. */
#include "front/import/convert.h"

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

static bool check_neighbours(const struct conversion *c, unsigned mask) {
    return !((mask + (mask & -mask)) & mask) || REFUSE(c->error, "supported only over neighbouring axes");
}

/* Where all axes count from the same end, their gaps do not depend on the rank. */
bool check_reduction(const struct conversion *c) {
    struct numbers axes;
    unsigned mask = 0;
    if (!read_numbers(c, 1, "axes", &axes)) return false;
    for (int i = 0; i < axes.count; i++)
        if ((axes.at[i] < 0) != (axes.at[0] < 0)) return true;
    return reduced_axes(c, MAX_RANK, 0, &mask) && check_neighbours(c, mask);
}

/* Any run of neighbouring axes is the one spatial axis of some reshaped tensor. */
static bool reduce(struct conversion *c, unsigned usual_axes) {
    struct shape given = operand(c, 0).shape, seen = {3, {1, 1, 1}};
    unsigned mask = 0, spatial = given.rank >= 3 && given.rank <= MAX_DIMENSIONS ? (1U << (given.rank - 2)) - 1 : 0;
    bool keeps = integer_attribute(c, "keepdims", 1) != 0;
    if (!reduced_axes(c, given.rank, usual_axes, &mask)) return false;
    if (mask == 0)
        return quantization_of(c, OUTPUT) ? emit_last(c, json_pack("{ss}", "op", "none")) : convert_identity(c);
    if (mask == spatial << 1 || mask == spatial << 2)
        return emit_last(c, json_pack("{ss ss sb}", "op", c->entry->word, "layout",
                                      mask & 2 ? "channels_last" : "channels_first", "keep_dims", keeps));
    if (!check_neighbours(c, mask)) return false;
    for (int i = 0; i < given.rank; i++) seen.sizes[mask >> i & 1 ? 1 : mask >> i ? 0 : 2] *= given.sizes[i];
    struct shape result = reduced_shape(c, mask);
    return emit(c, reshape_layer(&seen)) &&
           emit_last(c, json_pack("{ss ss}", "op", c->entry->word, "layout", "channels_last")) &&
           emit(c, reshape_layer(&result));
}

/* Over all axes but the batch and the channels. */
bool convert_global_pool(struct conversion *c) {
    return (operand(c, 0).shape.rank > 2 || REFUSE(c->error, "its input has no spatial axis")) && reduce(c, ~3U);
}

bool convert_reduction(struct conversion *c) {
    return reduce(c, ~0U);
}

static void multiply_into(struct tensor *result, int64_t at, const struct tensor *given, int64_t index) {
    if (is_float_type(result->type))
        set_element(result->values, result->type, at, tensor_at(result, at) * tensor_at(given, index));
    else
        set_bits(result->values, result->type, at,
                 (uint64_t)integer_element_at(result->values, result->type, at) *
                     (uint64_t)integer_element_at(given->values, given->type, index));
}

bool fold_product(struct conversion *c) {
    struct tensor given = operand(c, 0);
    int64_t strides[MAX_RANK] = {0}, count = 1;
    unsigned mask = 0;
    if (is_quantised(c)) return REFUSE(c->error, "quantised constants are not supported");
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
