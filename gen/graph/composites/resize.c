/* A resize, as tables of the source of each index. */
#include "graph/composites/layers.h"
#include "graph/composites/maths.h"

#include <math.h>

static bool is_resized(const struct resizing *how, int axis) {
    return how->scales[axis] != 1 || (how->coordinates == CROPPED && (how->starts[axis] != 0 || how->ends[axis] != 1));
}

static float cropped_coordinate(const struct resizing *how, int axis, float last, int64_t index) {
    float start = how->starts[axis], end = how->ends[axis], last_output = (float)(how->shape.sizes[axis] - 1);
    return last_output > 0 ? start * last + (float)index * (end - start) * last / last_output
                           : (start + end) / 2 * last;
}

/* In float32, as the frameworks have it: that decides which way a coordinate near a whole number goes. */
static float source_coordinate(const struct resizing *how, int axis, int64_t size, int64_t index) {
    int64_t length = how->shape.sizes[axis];
    if (length == 1 && (how->coordinates == PYTORCH_HALF_PIXEL || how->coordinates == ALIGN_CORNERS)) return 0;
    float at = (float)index, last = (float)(size - 1), last_output = (float)(length - 1);
    if (how->coordinates == ALIGN_CORNERS) return how->divides ? at * last / last_output : at * (last / last_output);
    if (how->coordinates == CROPPED) return cropped_coordinate(how, axis, last, index);
    float inverse = how->by_sizes ? (float)size / (float)length : 1 / how->scales[axis];
    if (how->coordinates != ASYMMETRIC) at += 0.5F;
    at = how->divides ? at / how->scales[axis] : at * inverse;
    if (how->coordinates == SYMMETRIC) at += ((float)size - (float)length / how->scales[axis]) / 2;
    return how->coordinates == ASYMMETRIC || how->coordinates == CENTRES ? at : at - 0.5F;
}

static int32_t within(float index, int64_t size) {
    return (int32_t)min64((int64_t)fminf(fmaxf(index, 0), 0x1p31F), size - 1);
}

static int resize_to_nearest(struct builder *b, int input, const struct resizing *how) {
    struct shape given = value_at(b, input).shape;
    struct index_tables tables = {0};
    for (int axis = 0; axis < given.rank; axis++) {
        int32_t *sources = tables.sources[axis] =
            is_resized(how, axis) ? new_index_table(b, how->shape.sizes[axis]) : NULL;
        for (int64_t i = 0; sources && i < how->shape.sizes[axis]; i++) {
            float at = source_coordinate(how, axis, given.sizes[axis], i);
            const float rounded[] = {ceilf(at - 0.5F), floorf(at + 0.5F), floorf(at), ceilf(at)};
            sources[i] = within(rounded[how->nearest], given.sizes[axis]);
        }
    }
    return build_resample(b, input, tables, how->shape);
}

/* For the result, which has `length` along the axis. */
static struct index_tables new_blend_tables(struct builder *b, int axis, int64_t length) {
    struct index_tables tables = {.axis = axis};
    tables.sources[axis] = new_index_table(b, length);
    tables.next_sources = new_index_table(b, length);
    tables.shares = new_index_table(b, length);
    return tables;
}

static int interpolate_axis(struct builder *b, int input, const struct resizing *how, int axis) {
    struct value result = value_at(b, input);
    struct expr blend = expr_of_op(SCALAR_INTERPOLATE);
    int64_t size = result.shape.sizes[axis], length = result.shape.sizes[axis] = how->shape.sizes[axis];
    struct index_tables tables = new_blend_tables(b, axis, length);
    for (int64_t i = 0; !b->failed && i < length; i++) {
        float at = fminf(fmaxf(source_coordinate(how, axis, size, i), 0), (float)(size - 1));
        int32_t source = tables.sources[axis][i] = within(at, size);
        tables.next_sources[i] = (int32_t)min64(source + 1, size - 1); /* at + 1 could round up */
        ((float *)tables.shares)[i] = at - floorf(at);
    }
    return build_blend(b, input, tables, &blend, result);
}

/* ---- TFLite's bilinear resize of int8, whose coordinates have 10 bits of fraction ---- */

enum { FRACTION_BITS = 10, WHOLE = 1 << FRACTION_BITS };

static int64_t fixed_coordinate(const struct resizing *how, int64_t size, int64_t length, int64_t index) {
    if (how->coordinates == ALIGN_CORNERS && length > 1)
        return index * ((WHOLE * (size - 1) + (length - 1) / 2) / (length - 1));
    int64_t step = (WHOLE * size + length / 2) / length;
    return index * step + (how->coordinates == HALF_PIXEL ? step / 2 - WHOLE / 2 : 0);
}

/* The first axis leaves int32, and the second rounds both fractions away. */
static int interpolate_fixed(struct builder *b, int input, const struct resizing *how, int axis,
                             struct element_type type) {
    struct value result = {.shape = value_at(b, input).shape, .element_type = type};
    struct expr e = integer_expr(STORED_VALUES);
    int64_t size = result.shape.sizes[axis], length = result.shape.sizes[axis] = how->shape.sizes[axis];
    int rise = binary(&e, SCALAR_MUL, binary(&e, SCALAR_SUB, 1, 0), 2);
    int sum = binary(&e, SCALAR_ADD, with_integer(&e, SCALAR_MUL, 0, WHOLE), rise);
    if (type.type != TYPE_INT32) with_integer(&e, SCALAR_SHIFT_TIES_AWAY, sum, 2 * FRACTION_BITS - 1);
    struct index_tables tables = new_blend_tables(b, axis, length);
    for (int64_t i = 0; !b->failed && i < length; i++) {
        int64_t at = clamp64(fixed_coordinate(how, size, length, i), 0, WHOLE * (size - 1));
        tables.sources[axis][i] = (int32_t)(at / WHOLE);
        tables.next_sources[i] = (int32_t)ceil_div(at, WHOLE);
        ((int32_t *)tables.shares)[i] = (int32_t)(at % WHOLE);
    }
    return build_blend(b, input, tables, &e, result);
}

static bool is_tflites_bilinear(const struct builder *b, enum type type, const struct resizing *how) {
    bool has_coordinates =
        how->coordinates == HALF_PIXEL || how->coordinates == ALIGN_CORNERS || how->coordinates == ASYMMETRIC;
    return b->rounding != ROUNDING_EVEN && type == TYPE_INT8 && how->interpolation == LINEAR && has_coordinates &&
           !how->antialiases && how->shape.rank == 4 && !is_resized(how, 0) && !is_resized(how, 3);
}

/* ---- Filters of more than two taps ---- */

struct filter {
    const struct resizing *how;
    int axis;
    int64_t size;
    double squeeze; /* of its distances; below 1 where it antialiases */
    int reach;      /* its taps on each side */
};

static double filter_value(const struct filter *filter, double distance) {
    double x = fabs(distance) * filter->squeeze, a = filter->how->cubic_factor;
    if (filter->how->interpolation == LINEAR) return larger(0, 1 - x);
    return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

/* Gives the tap's weight for one output, before those are made to add up to 1. */
static double tap_weight(const struct filter *filter, int64_t output, int tap, int32_t *source) {
    float at = source_coordinate(filter->how, filter->axis, filter->size, output);
    float place = floorf(at) + (float)(tap + 1 - filter->reach);
    *source = within(place, filter->size);
    return filter->how->excludes_outside && (float)*source != place ? 0 : filter_value(filter, place - at);
}

/* A constant with one number for each output along the axis. */
static int build_along(struct builder *b, const struct resizing *how, int axis, float **numbers) {
    struct shape shape = {how->shape.rank - axis, {how->shape.sizes[axis], 1, 1, 1, 1, 1, 1, 1}};
    void *memory = NULL;
    int value = build_from_shapes(b, shape, TYPE_FLOAT32, &memory);
    *numbers = memory;
    return value;
}

static int add_tap(struct builder *b, int input, const struct filter *filter, int tap, int sum) {
    struct shape shape = value_at(b, input).shape;
    struct index_tables tables = {0};
    struct expr fma = expr_of_op(SCALAR_FMA);
    float *shares = NULL;
    int weights = build_along(b, filter->how, filter->axis, &shares);
    int64_t length = shape.sizes[filter->axis] = filter->how->shape.sizes[filter->axis];
    int32_t *sources = tables.sources[filter->axis] = new_index_table(b, length);
    for (int64_t i = 0; !b->failed && i < length; i++) {
        double total = 0;
        for (int each = 0; each < 2 * filter->reach; each++) total += tap_weight(filter, i, each, &sources[i]);
        shares[i] = (float)(tap_weight(filter, i, tap, &sources[i]) / (total != 0 ? total : 1));
    }
    int taken = build_resample(b, input, tables, shape);
    if (tap == 0) return build_op(b, SCALAR_MUL, taken, weights);
    return build_expression(b, &fma, (struct ids){3, (int[]){taken, weights, sum}}, plain_type(TYPE_FLOAT32));
}

static int filter_axis(struct builder *b, int input, const struct resizing *how, int axis) {
    enum { LONGEST_REACH = 64 };
    struct filter filter = {how, axis, value_at(b, input).shape.sizes[axis],
                            how->antialiases ? smaller(1, how->scales[axis]) : 1, 0};
    double reach = ceil((how->interpolation == CUBIC ? 2 : 1) / filter.squeeze);
    int sum = NO_VALUE;
    if (reach > LONGEST_REACH) return refuse_build(b, "its filter would have more than %d taps", 2 * LONGEST_REACH);
    filter.reach = (int)reach;
    for (int tap = 0; tap < 2 * filter.reach; tap++) sum = add_tap(b, input, &filter, tap, sum);
    return sum;
}

static int fill_outside(struct builder *b, int resized, const struct resizing *how, int axis, int64_t size) {
    float *is_inside = NULL;
    int mask = build_along(b, how, axis, &is_inside);
    for (int64_t i = 0; is_inside && i < how->shape.sizes[axis]; i++) {
        float at = source_coordinate(how, axis, size, i);
        is_inside[i] = at >= 0 && at <= (float)(size - 1) ? 1 : 0;
    }
    return build_where(b, mask, resized, build_number(b, how->filling, TYPE_FLOAT32));
}

/* But for the nearest pixel, it takes an axis at a time. */
int build_resize(struct builder *b, int input, const struct resizing *how) {
    struct value given = value_at(b, input);
    if (how->interpolation == NEAREST && how->coordinates != CROPPED) return resize_to_nearest(b, input, how);
    if (is_tflites_bilinear(b, given.element_type.type, how))
        return interpolate_fixed(b, interpolate_fixed(b, input, how, 2, plain_type(TYPE_INT32)), how, 1,
                                 given.element_type);
    int result = build_floats(b, input);
    if (how->interpolation == NEAREST) result = resize_to_nearest(b, result, how);
    for (int axis = how->shape.rank - 1; axis >= 0 && how->interpolation != NEAREST; axis--) {
        bool has_two_taps = how->interpolation == LINEAR && !(how->antialiases && how->scales[axis] < 1);
        if (is_resized(how, axis)) result = (has_two_taps ? interpolate_axis : filter_axis)(b, result, how, axis);
    }
    for (int axis = 0; axis < how->shape.rank && how->coordinates == CROPPED; axis++)
        if (is_resized(how, axis)) result = fill_outside(b, result, how, axis, given.shape.sizes[axis]);
    return build_convert(b, result, given.element_type);
}
