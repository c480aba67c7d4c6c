/* --target cuda. A layer goes from its geometry straight to gen/cuda, past the program and the CPU's planner. */
#ifndef CONVGEN_GPU_LAYER_H
#define CONVGEN_GPU_LAYER_H

#include "cuda/plan.h"
#include "module/source.h"
#include "tools/report/report.h"

/* For reports. The result points at the plan, which points at the geometry. */
struct planned_layer plan_gpu_layer(const struct layer *layer, const struct geometry *geometry,
                                    const struct options *options, struct cuda_plan *plan);

/* Free the source either way. */
bool generate_gpu_layer(const struct layer *layer, const struct geometry *geometry, const struct options *options,
                        struct source *source, convgen_error *error);

#endif
