/* Reports on a layer or a network, as `convgen explain` gives them. */
#include "gpu_layer.h"
#include "handles.h"
#include "tools/report/report.h"

static struct text report_planned(const struct planned_layer *planned, const struct options *options,
                                  convgen_format format) {
    if (format == CONVGEN_JSON) return print_json(layer_json(planned, options));
    return (format == CONVGEN_SVG ? report_layer_svg : report_layer)(planned, options);
}

static struct text report_program(const convgen_layer *layer, const struct program *program,
                                  const struct options *options, convgen_format format) {
    if (is_network(layer) && format == CONVGEN_JSON)
        return print_json(network_json(program, options, &layer->network.warnings));
    if (is_network(layer)) return (format == CONVGEN_SVG ? report_network_svg : report_network)(program, options);
    struct planned_layer planned = planned_layer(program);
    return report_planned(&planned, options, format);
}

bool plan_for_report(const convgen_layer *layer, struct options *options, struct program *program,
                     convgen_error *error) {
    *program = (struct program){0};
    if ((!options->picks_path || choose_widest_path(graph_of(layer), options, error)) &&
        build_program(graph_of(layer), options, program, error))
        return true;
    error_locate(error, text_string(&layer->origin));
    return false;
}

bool explain_layer(const convgen_layer *layer, struct options options, convgen_format format, struct text *out,
                   convgen_error *error) {
    if (options.gpu) {
        struct cuda_plan plan;
        struct planned_layer planned = plan_gpu_layer(&layer->layer, &layer->geometry, &options, &plan);
        *out = report_planned(&planned, &options, format);
        return !out->failed || OUT_OF_MEMORY(error);
    }
    struct program program;
    bool ok = plan_for_report(layer, &options, &program, error);
    if (ok) *out = report_program(layer, &program, &options, format);
    program_free(&program);
    return ok && (!out->failed || OUT_OF_MEMORY(error));
}

char *convgen_layer_explain(const convgen_layer *layer, const convgen_options *given, convgen_format format,
                            convgen_error *error) {
    convgen_error ignored;
    if (!error) error = &ignored;
    struct options options;
    struct text out = {0};
    if (((unsigned)format <= CONVGEN_SVG || REFUSE(error, "format: %d is no convgen_format", (int)format)) &&
        resolve_options(layer, given, "native", &options, error) && explain_layer(layer, options, format, &out, error))
        return out.bytes;
    text_free(&out);
    return NULL;
}
