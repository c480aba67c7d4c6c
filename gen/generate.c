#include "generate.h"

#include "emit/network/file.h"
#include "report/report.h"
#include "tune/file.h"

bool design_geometry(const struct layer *layer, const struct geometry *geometry, const struct options *options,
                     struct design *design, convgen_error *error) {
    *design = (struct design){.layer = layer, .geometry = *geometry, .joined = joined_geometry(geometry)};
    design->stencil = make_stencil(&design->joined);
    return plan_schedule(&design->stencil, options, &design->schedule, error);
}

bool design_kernel(const struct layer *layer, const struct options *options, struct design *design,
                   convgen_error *error) {
    struct geometry geometry;
    struct warnings warnings = {0};
    bool ok = resolve_geometry(layer, &geometry, &warnings, error) &&
              design_geometry(layer, &geometry, options, design, error);
    design->warnings = warnings;
    return ok;
}

bool design_network(const struct network *network, const struct options *options, struct program *program,
                    convgen_error *error) {
    return begin_program(network, options->target, program, error) &&
           (!options->schedule_file || load_network_schedule(options->schedule_file, program, error)) &&
           plan_program(program, options, error);
}

bool generate_network(const struct program *program, const struct options *options, struct source *source,
                      convgen_error *error) {
    struct text summary = report_network_summary(program, options);
    bool ok = emit_network(program, options, &summary, source, error);
    text_free(&summary);
    return ok;
}

bool generate_source(const struct design *design, const struct options *options, struct source *source,
                     convgen_error *error) {
    struct text summary = options->target->for_tcc ? (struct text){0} : report_summary(design, options);
    bool ok = emit_source(&design->schedule, options, &summary, source, error);
    text_free(&summary);
    return ok;
}
