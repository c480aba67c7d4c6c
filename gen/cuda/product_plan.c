/* The tiles of a product. Its costs are cycles by the GPU's published rates; none is fitted to a measurement. */
#include "cuda/plan.h"

enum {
    MOST_SPLITS = 32,
    LEAST_STEPS = 2,
    LAUNCH_CYCLES = 3000,
    L2_BYTES_PER_CYCLE = 24,
    STEP_INSTRUCTIONS = 60,
    OTHER_REGISTERS = 56
};

/* A block's pixels and channels, and then a thread's. */
static const int shapes[][4] = {{128, 128, 8, 8}, {128, 64, 8, 8}, {64, 128, 8, 8}, {256, 32, 8, 8}, {64, 64, 8, 4},
                                {128, 32, 8, 4},  {256, 16, 8, 4}, {64, 64, 4, 4},  {32, 64, 4, 4},  {64, 32, 4, 4},
                                {128, 16, 4, 4},  {32, 32, 4, 4},  {16, 64, 4, 4}};

static void set_shape(struct cuda_plan *plan, const int shape[4], int step_inputs) {
    const struct geometry *geometry = plan->stencil.geometry;
    plan->block_pixels = shape[0];
    plan->block_channels = shape[1];
    plan->pixels = shape[2];
    plan->channels = shape[3];
    plan->threads = shape[0] / shape[2] * (shape[1] / shape[3]);
    plan->step_inputs = step_inputs;
    plan->padded_inputs = round_up(geometry->group_inputs, step_inputs);
    plan->padded_outputs = round_up(geometry->group_outputs, plan->block_channels);
    plan->blocks =
        ceil_div(phase_pixels(&plan->stencil), plan->block_pixels) * (weights_row(plan) / plan->block_channels);
    for (int axis = 0; axis < plan->stencil.axis_count; axis++) plan->blocks *= plan->stencil.axes[axis].phases;
}

/* In the mean over the phases. */
static double count_steps(const struct cuda_plan *plan) {
    double steps = (double)plan->padded_inputs / plan->step_inputs;
    for (int axis = 0; axis < plan->stencil.axis_count; axis++)
        steps *= (double)plan->stencil.axes[axis].sizes.kernel / (double)plan->stencil.axes[axis].output_step;
    return steps;
}

/* A step takes as long as the busiest of the arithmetic, shared memory and the L2 cache. With few blocks it takes as
 * long as one warp's instructions, or as the load that they should hide. */
static double product_cycles(const struct cuda_plan *plan) {
    const struct gpu *gpu = plan->gpu;
    int sums = plan->pixels * plan->channels, warps = plan->threads / WARP,
        reads = plan->step_inputs * (plan->pixels + plan->channels) / CUDA_QUAD;
    double instructions = plan->step_inputs * sums + reads + STEP_INSTRUCTIONS;
    double traffic =
        (double)sizeof(float) * plan->step_inputs * (plan->block_pixels + plan->block_channels) / L2_BYTES_PER_CYCLE;
    double arithmetic = warps * instructions / gpu->warps_per_cycle, moving = larger(2.0 * warps * reads, traffic);
    double busy = larger(arithmetic, moving) + smaller(arithmetic, moving) / 3;
    int64_t blocks = ceil_div(plan->blocks * plan->splits, gpu->multiprocessors);
    int64_t resident =
        min64(gpu->resident_warps / warps, REGISTERS_PER_MULTIPROCESSOR / (plan->threads * (sums + OTHER_REGISTERS)));
    double waiting = (double)ceil_div(blocks, resident) * larger(MEMORY_LATENCY, 1.5 * instructions);
    double cycles = (count_steps(plan) / plan->splits + 1) * larger((double)blocks * busy, waiting);
    if (plan->splits == 1) return cycles;
    double written = (double)cuda_scratch_bytes(plan) / L2_BYTES_PER_CYCLE;
    return cycles + LAUNCH_CYCLES + written / gpu->multiprocessors +
           written / (double)min64(plan->blocks, gpu->multiprocessors);
}

void plan_cuda_product(struct cuda_plan *plan, int64_t max_scratch) {
    struct cuda_plan each = *plan;
    double least = -1;
    for (int shape = 0; shape < COUNT_OF(shapes); shape++) {
        /* Large tiles have no registers for the loads of a long step. */
        for (int inputs = 8; inputs <= (shapes[shape][2] * shapes[shape][3] > 32 || shapes[shape][0] > 128 ? 8 : 16);
             inputs *= 2) {
            set_shape(&each, shapes[shape], inputs);
            for (each.splits = 1; each.splits <= MOST_SPLITS; each.splits++) {
                if (each.splits > 1 &&
                    (count_steps(&each) < each.splits * LEAST_STEPS || cuda_scratch_bytes(&each) > max_scratch))
                    break;
                double cycles = product_cycles(&each);
                if (least >= 0 && cycles >= least) continue;
                least = cycles;
                *plan = each;
            }
        }
    }
}
