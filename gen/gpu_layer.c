#include "gpu_layer.h"

#include "cuda/module.h"

struct planned_layer plan_gpu_layer(const struct layer *layer, const struct geometry *geometry,
                                    const struct options *options, struct cuda_plan *plan) {
    struct planned_layer planned = {.layer = layer, .cuda = plan};
    *plan = plan_cuda(geometry, options->gpu,
                      options->optimizes_ram    ? 0
                      : options->limits_scratch ? options->max_scratch
                                                : INT64_MAX);
    (void)resolve_geometry(layer, &planned.geometry, &planned.warnings, &(convgen_error){0}); /* as it did before */
    return planned;
}

bool generate_gpu_layer(const struct layer *layer, const struct geometry *geometry, const struct options *options,
                        struct source *source, convgen_error *error) {
    struct cuda_plan plan;
    struct planned_layer planned = plan_gpu_layer(layer, geometry, options, &plan);
    struct text summary = {0};
    describe_layer(&summary, layer, geometry);
    describe_kernel(&summary, &planned, options);
    bool ok = write_cuda(&plan, options->name, &summary, source, error);
    text_free(&summary);
    return ok;
}
