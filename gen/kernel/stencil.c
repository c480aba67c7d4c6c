/* Turns a geometry into as few and as long axes as it allows. */
#include "kernel/stencil.h"

#include "base/arith.h"

static struct walk forward_walk(enum role role, struct axis axis) {
    return (struct walk){.role = role,
                         .axis = axis,
                         .phases = 1,
                         .output_step = 1,
                         .input_step = axis.stride,
                         .tap_step = 1,
                         .spacing = axis.dilation,
                         .reach = {-axis.before, axis_span(&axis)}};
}

static int64_t modular_inverse(int64_t value, int64_t modulus) {
    int64_t inverse = 0;
    while ((inverse * value - 1) % modulus != 0) inverse++;
    return inverse;
}

static struct window reach_of_phases(const struct walk *walk) {
    int64_t start = INT64_MAX, end = INT64_MIN;
    for (int64_t index = 0; index < walk->phases; index++) {
        struct phase phase = walk_phase(walk, index);
        if (phase.taps == 0) continue;
        start = min64(start, phase.origin);
        end = max64(end, walk_position(walk, &phase, 0, phase.taps - 1) + 1);
    }
    return start < end ? (struct window){start, end - start} : (struct window){0, 0};
}

static void transpose(struct walk *walk) {
    const struct axis *axis = &walk->axis;
    int64_t common = gcd64(axis->stride, axis->dilation);
    walk->transposed = true;
    walk->phases = min64(axis->stride, axis->output);
    walk->output_step = axis->stride;
    walk->input_step = 1;
    walk->tap_step = axis->stride / common;
    walk->spacing = axis->dilation / common;
    walk->weights_stride = -walk->weights_stride;
    walk->inverse_spacing = modular_inverse(walk->spacing, walk->tap_step);
    walk->reach = reach_of_phases(walk);
}

static struct walk batch_walk(const struct geometry *geometry) {
    struct axis axis = {.input = geometry->batch, .output = geometry->batch, .kernel = 1, .stride = 1, .dilation = 1};
    struct walk walk = forward_walk(ROLE_IMAGE, axis);
    walk.input_stride = geometry->input.batch;
    walk.output_stride = geometry->output.batch;
    return walk;
}

static struct walk spatial_walk(const struct geometry *geometry, int index) {
    struct walk walk = forward_walk((enum role)(ROLE_COUNT - geometry->rank + index), geometry->axes[index]);
    walk.border = geometry->border;
    walk.counts_padding = geometry->counts_padding;
    walk.input_stride = geometry->input.spatial[index];
    walk.output_stride = geometry->output.spatial[index];
    walk.weights_stride = geometry->weights.spatial[index];
    if (geometry->transposed) transpose(&walk);
    return walk;
}

/* Each output reads the input of the same index, and nothing else. */
static bool is_pointwise(const struct walk *walk) {
    const struct axis *axis = &walk->axis;
    return axis->kernel == 1 && axis->before == 0 && axis->input == axis->output &&
           (axis->stride == 1 || axis->output == 1);
}

static bool can_merge(const struct walk *outer, const struct walk *inner) {
    return is_pointwise(outer) && is_pointwise(inner) &&
           outer->input_stride == inner->axis.input * inner->input_stride &&
           outer->output_stride == inner->axis.output * inner->output_stride;
}

static void add_walk(struct stencil *stencil, struct walk walk) {
    if (is_pointwise(&walk) && walk.axis.output == 1) return;
    if (stencil->walk_count > 0 && can_merge(&stencil->walks[stencil->walk_count - 1], &walk))
        walk.axis.input = walk.axis.output = walk.axis.output * stencil->walks[--stencil->walk_count].axis.output;
    stencil->walks[stencil->walk_count++] = walk;
}

struct stencil make_stencil(const struct geometry *geometry) {
    struct stencil stencil = {.geometry = geometry};
    add_walk(&stencil, batch_walk(geometry));
    for (int index = 0; index < geometry->rank; index++) {
        add_walk(&stencil, spatial_walk(geometry, index));
        if (geometry->transposed)
            stencil.weights_origin += (geometry->axes[index].kernel - 1) * geometry->weights.spatial[index];
    }
    if (stencil.walk_count == 0) stencil.walks[stencil.walk_count++] = spatial_walk(geometry, geometry->rank - 1);
    return stencil;
}

const char *role_name(enum role role) {
    static const char *const names[] = {"image", "plane", "row", "column"};
    return names[role];
}
