/* A resize, as tables of the source of each index. */
#include "graph/composites.h"

#include <math.h>

/* In float32, as the frameworks have it: that decides which way a coordinate near a whole number goes. */
static float source_coordinate(const struct resizing *how, int axis, int64_t size, int64_t index) {
    int64_t length = how->shape.sizes[axis];
    if (length == 1 && (how->coordinates == PYTORCH_HALF_PIXEL || how->coordinates == ALIGN_CORNERS)) return 0;
    float at = (float)index, last = (float)(size - 1), last_output = (float)(length - 1);
    if (how->coordinates == ALIGN_CORNERS) return how->divides ? at * last / last_output : at * (last / last_output);
    float inverse = how->by_sizes ? (float)size / (float)length : 1 / how->scales[axis];
    if (how->coordinates != ASYMMETRIC) at += 0.5F;
    at = how->divides ? at / how->scales[axis] : at * inverse;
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
            how->scales[axis] == 1 ? NULL : new_index_table(b, how->shape.sizes[axis]);
        for (int64_t i = 0; sources && i < how->shape.sizes[axis]; i++) {
            float at = source_coordinate(how, axis, given.sizes[axis], i);
            const float rounded[] = {ceilf(at - 0.5F), floorf(at + 0.5F), floorf(at), ceilf(at)};
            sources[i] = within(rounded[how->nearest], given.sizes[axis]);
        }
    }
    return build_resample(b, input, tables, how->shape);
}

static int interpolate_axis(struct builder *b, int input, const struct resizing *how, int axis) {
    struct shape shape = value_at(b, input).shape;
    int64_t size = shape.sizes[axis], length = shape.sizes[axis] = how->shape.sizes[axis];
    struct index_tables tables = {.axis = axis};
    int32_t *sources = tables.sources[axis] = new_index_table(b, length);
    tables.next_sources = new_index_table(b, length);
    tables.shares = new_index_table(b, length);
    for (int64_t i = 0; !b->failed && i < length; i++) {
        float at = fminf(fmaxf(source_coordinate(how, axis, size, i), 0), (float)(size - 1));
        sources[i] = within(at, size);
        tables.next_sources[i] = (int32_t)min64(sources[i] + 1, size - 1); /* at + 1 could round up */
        tables.shares[i] = at - floorf(at);
    }
    return build_resample(b, input, tables, shape);
}

/* A linear one takes an axis at a time, in floats. */
int build_resize(struct builder *b, int input, const struct resizing *how) {
    if (!how->is_linear) return resize_to_nearest(b, input, how);
    struct element_type type = value_at(b, input).element_type;
    int result = build_convert(b, input, (struct element_type){.type = TYPE_FLOAT32});
    for (int axis = how->shape.rank - 1; axis >= 0; axis--)
        if (how->scales[axis] != 1) result = interpolate_axis(b, result, how, axis);
    return build_convert(b, result, type);
}
