/* The sizes that follow from a plan. */
#include "cuda/plan.h"

int64_t tap_stride(const struct cuda_plan *plan, int axis) {
    int64_t stride = plan->padded_inputs * weights_row(plan);
    for (int inner = axis + 1; inner < plan->stencil.axis_count; inner++)
        stride *= plan->stencil.axes[inner].sizes.kernel;
    return stride;
}

int64_t cuda_packed_bytes(const struct cuda_plan *plan) {
    int64_t floats = round_up(weights_row(plan) + tap_stride(plan, NO_AXIS), CUDA_QUAD);
    return multiplies(plan) ? floats * (int64_t)sizeof(float) : 0;
}

int64_t cuda_scratch_bytes(const struct cuda_plan *plan) {
    return plan->splits == 1
               ? 0
               : plan->splits * plan->blocks * plan->block_pixels * plan->block_channels * (int64_t)sizeof(float);
}

int64_t cuda_shared_bytes(const struct cuda_plan *plan) {
    return 2 * (int64_t)plan->step_inputs * (plan->block_pixels + CUDA_QUAD + plan->block_channels) *
           (int64_t)sizeof(float);
}

bool meets_padding(const struct stencil_axis *axis, int64_t outputs) {
    struct range inputs = span_inputs(axis, 0, outputs);
    return inputs.start < 0 || end_of(inputs) > axis->sizes.input;
}

int64_t phase_pixels(const struct stencil *stencil) {
    int64_t pixels = 1;
    for (int axis = 0; axis < stencil->axis_count; axis++) pixels *= axis_length(&stencil->axes[axis]);
    return pixels;
}
