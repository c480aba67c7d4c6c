/* The choice between the two kinds of kernel. */
#include "cuda/plan.h"

/* With fewer, too little of what goes through shared memory is used again. */
enum { LEAST_PRODUCT_INPUTS = 8, LEAST_PRODUCT_OUTPUTS = 16 };

struct cuda_plan plan_cuda(const struct geometry *geometry, const struct gpu *gpu, int64_t max_scratch) {
    struct cuda_plan plan = {.stencil = make_stencil(geometry),
                             .gpu = gpu,
                             .splits = 1,
                             .tile_axis = NO_AXIS,
                             .lane_axis = NO_AXIS,
                             .lanes = 1};
    plan.is_product = multiplies(&plan) && geometry->group_inputs >= LEAST_PRODUCT_INPUTS &&
                      geometry->group_outputs >= LEAST_PRODUCT_OUTPUTS;
    if (plan.is_product)
        plan_cuda_product(&plan, max_scratch);
    else
        plan_cuda_direct(&plan);
    return plan;
}
