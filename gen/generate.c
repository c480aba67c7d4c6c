#include "generate.h"

#include "report/report.h"

bool design_kernel(const struct layer *layer, const struct options *options, struct design *design,
                   convgen_error *error) {
    *design = (struct design){.layer = layer};
    if (!resolve_geometry(layer, &design->geometry, &design->warnings, error)) return false;
    design->joined = joined_geometry(&design->geometry);
    design->stencil = make_stencil(&design->joined);
    return plan_schedule(&design->stencil, options, &design->schedule, error);
}

bool generate_source(const struct design *design, const struct options *options, struct source *source,
                     convgen_error *error) {
    struct text summary = options->target->for_tcc ? (struct text){0} : report_summary(design, options);
    bool ok = emit_source(&design->schedule, options, &summary, source, error);
    text_free(&summary);
    return ok;
}
