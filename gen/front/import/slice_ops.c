/* The operators that cut a tensor or pad it, which may be to crop it. */
#include "base/arith.h"
#include "base/json.h"
#include "expr/quantised.h"
#include "front/import/parts.h"

struct slicing {
    struct shape given;
    int64_t starts[MAX_RANK], ends[MAX_RANK], steps[MAX_RANK];
    unsigned dropped;        /* a bit for each axis that then goes */
    int added[MAX_RANK + 1]; /* the new axes of size 1 before each axis, and after the last */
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

/* It leaves room for `later` more. */
static bool add_new_axes(const struct conversion *c, struct shape *shape, int count, int later) {
    if (shape->rank + count + later > MAX_RANK)
        return REFUSE(c->error, "the result would have more than %d axes", MAX_RANK);
    while (count-- > 0) shape->sizes[shape->rank++] = 1;
    return true;
}

/* An empty result is a constant, whatever it was cut from. */
static bool slice_to(struct conversion *c, const struct slicing *slicing) {
    struct shape shape = {0};
    int64_t strides[MAX_RANK] = {0}, offset = 0;
    for (int i = 0; i < slicing->given.rank; i++) {
        if (!add_new_axes(c, &shape, slicing->added[i], 1)) return false;
        if (slicing->steps[i] == 0) return REFUSE(c->error, "a step is 0");
        int64_t start = slicing->starts[i],
                length = slice_length(slicing->given.sizes[i], &start, slicing->ends[i], slicing->steps[i]);
        offset += start * shape_stride(&slicing->given, i);
        if (slicing->dropped >> i & 1 && length != 1) return REFUSE_SIZES(c, "an index is out of range");
        if (slicing->dropped >> i & 1) continue;
        strides[shape.rank] = slicing->steps[i] * shape_stride(&slicing->given, i);
        shape.sizes[shape.rank++] = length;
    }
    if (!add_new_axes(c, &shape, slicing->added[slicing->given.rank], 0)) return false;
    if (slicing->given.rank == 0) return reshape_to(c, shape);
    if (operand(c, 0).values || shape_count(&shape) == 0) return fold_strided(c, shape, offset, strides);
    return emit(c, slice_layer(slicing)) &&
           ((!slicing->dropped && shape.rank == slicing->given.rank) || emit(c, reshape_layer(&shape)));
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

/* The range is a start, an end and a step. */
static void take_masked_range(const struct conversion *c, struct slicing *slicing, int axis, int bit,
                              const int64_t *range) {
    slicing->steps[axis] = range[2];
    slicing->starts[axis] = !has_bit(c, "begin_mask", bit) ? range[0] : range[2] < 0 ? -1 : 0;
    slicing->ends[axis] = !has_bit(c, "end_mask", bit) ? range[1] : range[2] < 0 ? INT32_MIN : INT32_MAX;
    if (!has_bit(c, "shrink_mask", bit)) return;
    take_index(slicing, axis, slicing->starts[axis]);
    slicing->dropped |= 1U << axis;
}

bool convert_strided_slice(struct conversion *c) {
    struct slicing slicing = whole_slicing(c);
    struct numbers starts, ends, steps;
    if (!read_numbers(c, 1, "begin", &starts) || !read_numbers(c, 2, "end", &ends) ||
        !read_numbers(c, 3, "strides", &steps))
        return false;
    int ellipses = 0, indexed = 0;
    for (int i = 0; i < starts.count; i++) {
        ellipses += has_bit(c, "ellipsis_mask", i);
        indexed += !has_bit(c, "ellipsis_mask", i) && !has_bit(c, "new_axis_mask", i);
    }
    if (ends.count != starts.count || steps.count != starts.count)
        return REFUSE(c->error, "its lists differ in length");
    if (ellipses > 1 || indexed > slicing.given.rank)
        return REFUSE(c->error, "it has more than one ellipsis, or more indices than axes");
    for (int i = 0, axis = 0; i < starts.count; i++) {
        if (has_bit(c, "ellipsis_mask", i))
            axis += slicing.given.rank - indexed;
        else if (has_bit(c, "new_axis_mask", i))
            slicing.added[axis]++;
        else
            take_masked_range(c, &slicing, axis++, i, (const int64_t[]){starts.at[i], ends.at[i], steps.at[i]});
    }
    return slice_to(c, &slicing);
}

bool convert_reversal(struct conversion *c) {
    struct slicing slicing = whole_slicing(c);
    struct numbers axes;
    if (!read_numbers(c, 1, "axes", &axes) || !check_axes(c, &axes, slicing.given.rank, &(unsigned){0})) return false;
    for (int i = 0; i < axes.count; i++) {
        slicing.starts[axes.at[i]] = slicing.steps[axes.at[i]] = -1;
        slicing.ends[axes.at[i]] = INT32_MIN;
    }
    return slice_to(c, &slicing);
}

/* The border is left, top, right and bottom. A "scale" is the height and the width, and then decides the last two. */
bool convert_crop(struct conversion *c) {
    struct slicing slicing = whole_slicing(c);
    struct numbers border, sizes;
    if (!read_numbers(c, 1, "border", &border) || !read_numbers(c, 1, "scale", &sizes)) return false;
    if (slicing.given.rank != 4 || border.count != 4 || (sizes.count != 0 && sizes.count != 2))
        return REFUSE(c->error, "it needs 4 axes, and a border of 4");
    for (int i = 0; i < 2; i++) {
        int64_t start = slicing.starts[2 + i] = border.at[1 - i], size = slicing.given.sizes[2 + i];
        int64_t end = slicing.ends[2 + i] = sizes.count ? start + sizes.at[i] : size - border.at[3 - i];
        if (start < 0 || end <= start || end > size)
            return REFUSE_SIZES(c, "it reaches outside %s", shape_phrase(&slicing.given).text);
    }
    return slice_to(c, &slicing);
}

/* A single constant index makes it a slice. */
bool convert_gather(struct conversion *c) {
    struct slicing slicing = whole_slicing(c);
    struct tensor index = operand(c, 1);
    if (integer_attribute(c, "batch_dims", 0) || !index.values) return convert_indexing(c);
    if (has_only_constants(c)) return fold_gather(c);
    if (index.shape.rank > 1 || shape_count(&index.shape) != 1) return convert_indexing(c);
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

/* NULL for a mirror that repeats the edge, unless it goes no further than that: no mode of a pad does so. */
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
    if (held_type(c->graph, operand(c, 0).type) == TYPE_INT32 && (*value != real || !fits_type(TYPE_INT32, real)))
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

static bool pad_symmetrically(struct conversion *c, const int64_t *pads) {
    struct shape shape = operand(c, 0).shape;
    const char *padded = input_part(c, 0);
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t size = shape.sizes[axis], before = pads[axis], after = pads[shape.rank + axis];
        if (max64(before, after) > size) return REFUSE_SIZES(c, "its padding is wider than axis %d", axis);
        if (before + after == 0) continue;
        struct tensor sources = {{1, {before + size + after}}, TYPE_INT32, NULL};
        json_t *layer = constant_layer(c, &sources);
        for (int64_t i = -before; layer && i < size + after; i++)
            set_integer_element(sources.values, TYPE_INT32, before + i, i < 0 ? -1 - i : min64(i, 2 * size - 1 - i));
        padded = part(c, with_key(binary_layer("gather", padded, part(c, layer)), "axis", json_integer(axis)));
    }
    return give_output(c, 0, padded);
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
    bool crops = take_crops(pads, &crop);
    if (crops && !emit(c, slice_layer(&crop))) return false;
    const char *mode = padding_mode(c, pads, 2 * rank);
    if (!mode) return crops ? REFUSE(c->error, "symmetric padding cannot be negative") : pad_symmetrically(c, pads);
    return emit(c, json_pack("{ss so ss so*}", "op", "pad", "pads", integers_json(pads, 2 * rank), "padding_mode", mode,
                             "value", value != 0 ? real_json(value) : NULL));
}
