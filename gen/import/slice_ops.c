/* The operators that cut a tensor or pad it, which may be to crop it. */
#include "base/arith.h"
#include "base/json.h"
#include "import/convert.h"
#include "network/rounding.h"

struct slicing {
    struct shape given;
    int64_t starts[MAX_RANK], ends[MAX_RANK], steps[MAX_RANK];
    unsigned dropped; /* a bit for each axis that then goes */
};

static struct slicing whole_slicing(const struct conversion *c) {
    struct slicing slicing = {.given = operand(c, 0).shape};
    for (int i = 0; i < slicing.given.rank; i++) {
        slicing.ends[i] = slicing.given.sizes[i];
        slicing.steps[i] = 1;
    }
    return slicing;
}

static json_t *slice_layer(const struct slicing *slicing) {
    int rank = slicing->given.rank;
    return json_pack("{ss so so so}", "op", "slice", "starts", integers_json(slicing->starts, rank), "ends",
                     integers_json(slicing->ends, rank), "steps", integers_json(slicing->steps, rank));
}

static bool slice_to(struct conversion *c, const struct slicing *slicing) {
    struct shape shape = {0};
    int64_t strides[MAX_RANK] = {0}, offset = 0;
    for (int i = 0; i < slicing->given.rank; i++) {
        int64_t start = slicing->starts[i],
                length = slice_length(slicing->given.sizes[i], &start, slicing->ends[i], slicing->steps[i]);
        offset += start * shape_stride(&slicing->given, i);
        if (slicing->dropped >> i & 1 && length != 1) return REFUSE(c->error, "an index is out of range");
        if (slicing->dropped >> i & 1) continue;
        strides[shape.rank] = slicing->steps[i] * shape_stride(&slicing->given, i);
        shape.sizes[shape.rank++] = length;
    }
    if (operand(c, 0).values) return fold_strided(c, shape, offset, strides);
    return emit(c, slice_layer(slicing)) && (!slicing->dropped || emit(c, reshape_layer(&shape)));
}

static void take_index(struct slicing *slicing, int axis, int64_t index) {
    slicing->starts[axis] = index;
    slicing->ends[axis] = index == -1 ? INT32_MAX : min64(index + 1, INT32_MAX);
    slicing->steps[axis] = 1;
}

bool convert_slice(struct conversion *c) {
    struct slicing slicing = whole_slicing(c);
    struct numbers starts, ends, axes, steps;
    if (!read_numbers(c, 1, "starts", &starts) || !read_numbers(c, 2, "ends", &ends) ||
        !read_numbers(c, 3, "axes", &axes) || !read_numbers(c, 4, "steps", &steps))
        return false;
    for (int i = 0; i < starts.count; i++) {
        int axis = 0;
        if (!check_axis(c, axes.count ? axes.at[i] : i, slicing.given.rank, &axis)) return false;
        slicing.starts[axis] = starts.at[i];
        slicing.ends[axis] = ends.at[i];
        slicing.steps[axis] = steps.count ? steps.at[i] : 1;
    }
    return slice_to(c, &slicing);
}

bool convert_sized_slice(struct conversion *c) {
    struct slicing slicing = whole_slicing(c);
    struct numbers starts, sizes;
    if (!read_numbers(c, 1, "begin", &starts) || !read_numbers(c, 2, "size", &sizes)) return false;
    for (int i = 0; i < starts.count && i < slicing.given.rank; i++) {
        slicing.starts[i] = starts.at[i];
        if (sizes.at[i] >= 0) slicing.ends[i] = starts.at[i] + sizes.at[i];
    }
    return slice_to(c, &slicing);
}

static bool has_bit(const struct conversion *c, const char *mask, int bit) {
    return (uint64_t)integer_attribute(c, mask, 0) >> bit & 1;
}

bool convert_strided_slice(struct conversion *c) {
    struct slicing slicing = whole_slicing(c);
    struct numbers starts, ends, steps;
    if (!read_numbers(c, 1, "begin", &starts) || !read_numbers(c, 2, "end", &ends) ||
        !read_numbers(c, 3, "strides", &steps))
        return false;
    if (integer_attribute(c, "new_axis_mask", 0) || integer_attribute(c, "offset", 0))
        return REFUSE(c->error, "new axes and offsets are not supported");
    for (int i = 0, axis = 0; i < starts.count && axis >= 0 && axis < slicing.given.rank; i++, axis++) {
        if (has_bit(c, "ellipsis_mask", i)) {
            axis = slicing.given.rank - (starts.count - i);
            continue;
        }
        slicing.steps[axis] = steps.at[i];
        slicing.starts[axis] = !has_bit(c, "begin_mask", i) ? starts.at[i] : steps.at[i] < 0 ? -1 : 0;
        slicing.ends[axis] = !has_bit(c, "end_mask", i) ? ends.at[i] : steps.at[i] < 0 ? INT32_MIN : INT32_MAX;
        if (!has_bit(c, "shrink_mask", i)) continue;
        take_index(&slicing, axis, slicing.starts[axis]);
        slicing.dropped |= 1U << axis;
    }
    return slice_to(c, &slicing);
}

bool convert_gather(struct conversion *c) {
    if (integer_attribute(c, "batch_dims", 0)) return REFUSE(c->error, "batch_dims is not supported");
    struct slicing slicing = whole_slicing(c);
    struct tensor index = operand(c, 1);
    if (has_only_constants(c) || !index.values || index.shape.rank > 1 || shape_count(&index.shape) != 1)
        return fold_gather(c);
    struct numbers indices;
    int axis = 0;
    if (!read_numbers(c, 1, "indices", &indices) ||
        !check_axis(c, integer_attribute(c, "axis", 0), slicing.given.rank, &axis))
        return false;
    take_index(&slicing, axis, indices.at[0]);
    slicing.dropped = (unsigned)(index.shape.rank == 0) << axis;
    return slice_to(c, &slicing);
}

/* Equal pieces, of which the last may be smaller; or the sizes as given, where one may be -1. */
static json_t *piece_sizes(const struct conversion *c, int index, int64_t total) {
    struct tensor given = operand(c, index);
    int64_t count = (int64_t)count_at(c->node, "outputs"), left = total;
    if (!given.values && attribute(c, "split")) return json_incref(attribute(c, "split"));
    if (given.values) count = min64(shape_count(&given.shape), MAX_ENDS + 1);
    for (int64_t i = 0; given.values && given.type == TYPE_INT32 && i < count; i++)
        left -= max64(0, ((const int32_t *)given.values)[i]);
    json_t *sizes = json_array();
    for (int64_t i = 0; i < count; i++) {
        double size = given.values ? tensor_at(&given, i)
                                   : (double)min64(ceil_div(total, count), total - i * ceil_div(total, count));
        sizes = appended(sizes, json_integer(size >= 0 && size <= INT32_MAX ? (json_int_t)size : left));
    }
    return sizes;
}

/* The arguments say which of the node's inputs are the tensor, the pieces' sizes and the axis. */
static bool split_input(struct conversion *c, int input, int sizes, int axis_input) {
    int axis = 0;
    struct shape shape = operand(c, input).shape;
    struct numbers given;
    if ((has_input(c, sizes) && !need_constant(c, sizes, &(struct tensor){0})) ||
        !read_numbers(c, axis_input, "", &given) ||
        !check_axis(c, given.count ? given.at[0] : integer_attribute(c, "axis", 0), shape.rank, &axis) ||
        !value_name(c, input))
        return false;
    return emit(c, json_pack("{ss s[O] si so sO}", "op", "split", "inputs", value_name(c, input), "axis", axis, "sizes",
                             piece_sizes(c, sizes, shape.sizes[axis]), "outputs", json_object_get(c->node, "outputs")));
}

bool convert_split(struct conversion *c) {
    return split_input(c, 0, 1, 2);
}

bool convert_even_split(struct conversion *c) {
    return split_input(c, 1, 2, 0);
}

/* All starts, and then all ends. */
static bool read_pads(const struct conversion *c, int rank, int64_t *pads) {
    struct numbers given, axes;
    if (!read_numbers(c, 1, "pads", &given) || !read_numbers(c, 3, "axes", &axes)) return false;
    int count = axes.count ? axes.count : rank;
    if (given.count != 2 * count) return REFUSE(c->error, "it needs two pads for each of %d axes", count);
    for (int i = 0; i < count; i++) {
        int axis = i;
        if (axes.count && !check_axis(c, axes.at[i], rank, &axis)) return false;
        pads[axis] = given.at[is_tflite(c) ? 2 * i : i];
        pads[rank + axis] = given.at[is_tflite(c) ? 2 * i + 1 : count + i];
    }
    return true;
}

/* NULL for a mirror that repeats the edge, unless it goes no further than that. */
static const char *padding_mode(const struct conversion *c, const int64_t *pads, int count) {
    for (int i = 0; i < count && integer_attribute(c, "symmetric", 0); i++)
        if (pads[i] > 1) return NULL;
    if (has_text(c, "mode", "edge") || integer_attribute(c, "symmetric", 0)) return "replicate";
    if (has_text(c, "mode", "reflect") || attribute(c, "symmetric")) return "reflect";
    return has_text(c, "mode", "wrap") ? "circular" : "zeros";
}

/* As a real number, which is how a spec has it. */
static bool read_filling(const struct conversion *c, float *value) {
    struct tensor given = {0};
    double real = real_attribute(c, "value", 0);
    if (has_input(c, 2) && !need_constant(c, 2, &given)) return false;
    if (given.values && shape_count(&given.shape) == 1 && !read_real(c, 2, &real)) return false;
    const struct coding *stored = stored_coding(c, 0);
    *value = stored ? ((float)real - (float)stored->zero_point) * scale_of(stored) : (float)real;
    return true;
}

/* Negative pads move to `crop`. False if there are none. */
static bool take_crops(int64_t *pads, struct slicing *crop) {
    int rank = crop->given.rank;
    bool crops = false;
    for (int axis = 0; axis < rank; axis++) {
        crops |= pads[axis] < 0 || pads[rank + axis] < 0;
        crop->starts[axis] -= min64(pads[axis], 0);
        crop->ends[axis] += min64(pads[rank + axis], 0);
    }
    for (int i = 0; i < 2 * rank; i++) pads[i] = max64(pads[i], 0);
    return crops;
}

bool convert_pad(struct conversion *c) {
    struct slicing crop = whole_slicing(c);
    int rank = crop.given.rank;
    int64_t pads[2 * MAX_RANK] = {0};
    float value = 0;
    if (!read_pads(c, rank, pads) || !read_filling(c, &value)) return false;
    if (take_crops(pads, &crop) && !emit(c, slice_layer(&crop))) return false;
    const char *mode = padding_mode(c, pads, 2 * rank);
    if (!mode) return REFUSE(c->error, "symmetric padding by more than 1 is not supported");
    return emit(c, json_pack("{ss so ss so*}", "op", "pad", "pads", integers_json(pads, 2 * rank), "padding_mode", mode,
                             "value", value != 0 ? real_json(value) : NULL));
}
