/* Turns a geometry into as few and as long axes as it allows. */
#include "kernel/stencil.h"

#include "base/arith.h"

static struct stencil_axis forward_axis(enum role role, struct axis sizes) {
    return (struct stencil_axis){.role = role,
                                 .sizes = sizes,
                                 .phases = 1,
                                 .output_step = 1,
                                 .input_step = sizes.stride,
                                 .tap_step = 1,
                                 .spacing = sizes.dilation,
                                 .reach = {-sizes.before, dilated_size(&sizes)}};
}

static int64_t modular_inverse(int64_t value, int64_t modulus) {
    int64_t inverse = 0;
    while ((inverse * value - 1) % modulus != 0) inverse++;
    return inverse;
}

static struct range reach_of_phases(const struct stencil_axis *axis) {
    int64_t start = INT64_MAX, end = INT64_MIN;
    for (int64_t index = 0; index < axis->phases; index++) {
        struct phase phase = axis_phase(axis, index);
        if (phase.taps == 0) continue;
        start = min64(start, phase.origin);
        end = max64(end, axis_position(axis, &phase, 0, phase.taps - 1) + 1);
    }
    return start < end ? (struct range){start, end - start} : (struct range){0, 0};
}

static void transpose(struct stencil_axis *axis) {
    const struct axis *sizes = &axis->sizes;
    int64_t common = gcd64(sizes->stride, sizes->dilation);
    axis->transposed = true;
    axis->phases = min64(sizes->stride, sizes->output);
    axis->output_step = sizes->stride;
    axis->input_step = 1;
    axis->tap_step = sizes->stride / common;
    axis->spacing = sizes->dilation / common;
    axis->weights_stride = -axis->weights_stride;
    axis->inverse_spacing = modular_inverse(axis->spacing, axis->tap_step);
    axis->reach = reach_of_phases(axis);
}

static struct stencil_axis batch_axis(const struct geometry *geometry) {
    struct axis sizes = {.input = geometry->batch, .output = geometry->batch, .kernel = 1, .stride = 1, .dilation = 1};
    struct stencil_axis axis = forward_axis(ROLE_IMAGE, sizes);
    axis.input_stride = geometry->input.batch;
    axis.output_stride = geometry->output.batch;
    return axis;
}

static struct stencil_axis spatial_axis(const struct geometry *geometry, int index) {
    struct stencil_axis axis = forward_axis((enum role)(ROLE_COUNT - geometry->rank + index), geometry->axes[index]);
    axis.border = geometry->border;
    axis.counts_padding = geometry->counts_padding;
    axis.input_stride = geometry->input.spatial[index];
    axis.output_stride = geometry->output.spatial[index];
    axis.weights_stride = geometry->weights.spatial[index];
    if (geometry->transposed) transpose(&axis);
    return axis;
}

/* Each output reads the input of the same index, and nothing else. */
static bool is_pointwise(const struct stencil_axis *axis) {
    const struct axis *sizes = &axis->sizes;
    return sizes->kernel == 1 && sizes->before == 0 && sizes->input == sizes->output &&
           (sizes->stride == 1 || sizes->output == 1);
}

static bool can_merge(const struct stencil_axis *outer, const struct stencil_axis *inner) {
    return is_pointwise(outer) && is_pointwise(inner) &&
           outer->input_stride == inner->sizes.input * inner->input_stride &&
           outer->output_stride == inner->sizes.output * inner->output_stride;
}

static void add_axis(struct stencil *stencil, struct stencil_axis axis) {
    if (is_pointwise(&axis) && axis.sizes.output == 1) return;
    if (stencil->axis_count > 0 && can_merge(&stencil->axes[stencil->axis_count - 1], &axis))
        axis.sizes.input = axis.sizes.output = axis.sizes.output * stencil->axes[--stencil->axis_count].sizes.output;
    stencil->axes[stencil->axis_count++] = axis;
}

struct stencil make_stencil(const struct geometry *geometry) {
    struct stencil stencil = {.geometry = geometry};
    add_axis(&stencil, batch_axis(geometry));
    for (int index = 0; index < geometry->rank; index++) {
        add_axis(&stencil, spatial_axis(geometry, index));
        if (geometry->transposed)
            stencil.weights_origin += (geometry->axes[index].kernel - 1) * geometry->weights.spatial[index];
    }
    if (stencil.axis_count == 0) stencil.axes[stencil.axis_count++] = spatial_axis(geometry, geometry->rank - 1);
    return stencil;
}

const char *role_name(enum role role) {
    static const char *const names[] = {"image", "plane", "row", "column"};
    return names[role];
}
