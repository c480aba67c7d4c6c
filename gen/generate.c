#include "generate.h"

#include "kernel/winograd/causality.h"
#include "module/network.h"
#include "tools/report/report.h"
#include "tools/tune/file.h"

bool design_geometry(const struct layer *layer, const struct geometry *geometry, const struct options *options,
                     struct design *design, convgen_error *error) {
    *design = (struct design){.layer = layer, .geometry = *geometry, .joined = joined_geometry(geometry)};
    design->stencil = make_stencil(&design->joined);
    if (!plan_schedule(&design->stencil, options, &design->schedule, error)) return false;
    if (options->warnings && leaks_later_inputs(&design->schedule, layer->streams || layer->padding == PADDING_CAUSAL))
        warn_of_leak(options->warnings, "this causal layer", &design->schedule);
    return true;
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

/* One warning serves for all the layers, since a stack of them is usual. */
static void warn_of_leaks(const struct program *program, struct warnings *warnings) {
    const struct step *first = NULL;
    int count = 0;
    for (const struct step *step = program->steps; step < program->steps + program->step_count; step++) {
        if (!step->kernel) continue;
        bool is_causal = program->network->streams || step->kernel->layer->padding == PADDING_CAUSAL;
        if (leaks_later_inputs(&step->kernel->schedule, is_causal) && count++ == 0) first = step;
    }
    if (!first) return;
    struct phrase subject = phrase("the causal %s", layer_phrase(program->network->values[first->value].name).text);
    if (count > 1) phrase_append(&subject, " (the first of %d)", count);
    warn_of_leak(warnings, subject.text, &first->kernel->schedule);
}

bool design_network(const struct network *network, const struct options *options, struct program *program,
                    convgen_error *error) {
    bool ok = begin_program(network, options->machine, program, error) &&
              (!options->schedule_file || load_network_schedule(options->schedule_file, program, error)) &&
              plan_program(program, options, error);
    if (ok && options->warnings) warn_of_leaks(program, options->warnings);
    return ok;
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
    struct text summary = !options->machine.compiler->has_headers ? (struct text){0} : report_summary(design, options);
    bool ok = emit_source(&design->schedule, options, &summary, source, error);
    text_free(&summary);
    return ok;
}
