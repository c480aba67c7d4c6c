/* The operators that cut a tensor or pad it, which may be to crop it. */
#include "base/arith.h"
#include "base/json.h"
#include "expr/quantised.h"
#include "front/import/convert.h"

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
        if (slicing->steps[i] == 0) return REFUSE(c->error, "a step is 0");
        int64_t start = slicing->starts[i],
                length = slice_length(slicing->given.sizes[i], &start, slicing->ends[i], slicing->steps[i]);
        offset += start * shape_stride(&slicing->given, i);
        if (slicing->dropped >> i & 1 && length != 1) return REFUSE_SIZES(c, "an index is out of range");
        if (slicing->dropped >> i & 1) continue;
        strides[shape.rank] = slicing->steps[i] * shape_stride(&slicing->given, i);
        shape.sizes[shape.rank++] = length;
    }
    if (slicing->given.rank == 0) return convert_identity(c);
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
    if (ends.count != starts.count || (axes.count && axes.count != starts.count) ||
        (steps.count && steps.count != starts.count))
        return REFUSE(c->error, "its lists differ in length");
    for (; axes.count < starts.count; axes.count++) axes.at[axes.count] = axes.count;
    if (!check_axes(c, &axes, slicing.given.rank, &(unsigned){0})) return false;
    for (int i = 0; i < starts.count; i++) {
        int64_t axis = axes.at[i];
        slicing.starts[axis] = max64(starts.at[i], -slicing.given.sizes[axis]); /* also backwards, unlike Python */
        slicing.ends[axis] = ends.at[i];
        slicing.steps[axis] = steps.count ? steps.at[i] : 1;
    }
    return slice_to(c, &slicing);
}

bool convert_sized_slice(struct conversion *c) {
    struct slicing slicing = whole_slicing(c);
    struct numbers starts, sizes;
    if (!read_numbers(c, 1, "begin", &starts) || !read_numbers(c, 2, "size", &sizes)) return false;
    if (starts.count != slicing.given.rank || sizes.count != starts.count)
        return REFUSE(c->error, "it needs a start and a size for each axis");
    for (int i = 0; i < starts.count; i++) {
        slicing.starts[i] = starts.at[i];
        if (sizes.at[i] != -1) slicing.ends[i] = starts.at[i] + sizes.at[i];
        if (starts.at[i] < 0 || slicing.ends[i] < starts.at[i] || slicing.ends[i] > slicing.given.sizes[i])
            return REFUSE_SIZES(c, "it reaches outside %s", shape_phrase(&slicing.given).text);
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
    int ellipses = 0;
    for (int i = 0; i < starts.count; i++) ellipses += has_bit(c, "ellipsis_mask", i);
    if (ends.count != starts.count || steps.count != starts.count)
        return REFUSE(c->error, "its lists differ in length");
    if (ellipses > 1 || starts.count - ellipses > slicing.given.rank)
        return REFUSE(c->error, "it has more than one ellipsis, or more indices than axes");
    for (int i = 0, axis = 0; i < starts.count; i++, axis++) {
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

bool check_gather(const struct conversion *c) {
    struct tensor index = operand(c, 1);
    return !is_computed(c, 0) || !index.values || (index.shape.rank <= 1 && shape_count(&index.shape) == 1) ||
           REFUSE(c->error, "on a computed tensor, only a single index is supported");
}

bool convert_gather(struct conversion *c) {
    struct slicing slicing = whole_slicing(c);
    struct tensor index = operand(c, 1);
    if (has_only_constants(c)) return fold_gather(c);
    struct numbers indices;
    int axis = 0;
    if (!read_numbers(c, 1, "indices", &indices) ||
        !check_axis(c, integer_attribute(c, "axis", 0), slicing.given.rank, &axis))
        return false;
    take_index(&slicing, axis, indices.at[0]);
    slicing.dropped = (unsigned)(index.shape.rank == 0) << axis;
    return slice_to(c, &slicing);
}

/* All starts, and then all ends. */
static bool read_pads(const struct conversion *c, int rank, int64_t *pads) {
    struct numbers given, axes;
    if (!read_numbers(c, 1, "pads", &given) || !read_numbers(c, 3, "axes", &axes) ||
        !check_axes(c, &axes, rank, &(unsigned){0}))
        return false;
    int count = has_input(c, 3) ? axes.count : rank;
    if (given.count != 2 * count) return REFUSE(c->error, "it needs two pads for each of %d axes", count);
    for (int i = 0; i < count; i++) {
        int64_t axis = axes.count ? axes.at[i] : i;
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
    struct tensor given = operand(c, 2);
    double real = real_attribute(c, "value", 0);
    if (given.values && shape_count(&given.shape) > 0 && !read_real(c, 2, &real)) return false;
    set_element(value, TYPE_FLOAT32, 0, real);
    if (held_type(operand(c, 0).type) == TYPE_INT32 && (*value != real || !fits_type(TYPE_INT32, real)))
        return REFUSE(c->error, "padding integers with so large a value is not supported");
    const struct element_type *stored = stored_type_of(c, 0);
    if (stored) *value = (*value - (float)stored->zero_point) * scale_of(stored);
    return true;
}

/* Negative pads move to `crop`. False if there are none. */
static bool take_crops(int64_t *pads, struct slicing *crop) {
    int rank = crop->given.rank;
    bool crops = false;
    for (int axis = 0; axis < rank; axis++) {
        crops |= pads[axis] < 0 || pads[rank + axis] < 0;
        crop->starts[axis] -= min64(pads[axis], 0);
        crop->ends[axis] = max64(crop->ends[axis] + min64(pads[rank + axis], 0), 0);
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
    if (rank == 0) return convert_identity(c);
    if (quantization_of(c, 0) && !quantization_of(c, OUTPUT))
        return REFUSE(c->error, "its output has no zero point to pad with");
    if (take_crops(pads, &crop) && !emit(c, slice_layer(&crop))) return false;
    const char *mode = padding_mode(c, pads, 2 * rank);
    if (!mode) return REFUSE(c->error, "symmetric padding by more than 1 is not supported");
    return emit(c, json_pack("{ss so ss so*}", "op", "pad", "pads", integers_json(pads, 2 * rank), "padding_mode", mode,
                             "value", value != 0 ? real_json(value) : NULL));
}
