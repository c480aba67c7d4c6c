/* A network explained: its summary, and a table of its steps. */
#include "tools/explain/field.h"
#include "tools/report/memory.h"
#include "tools/report/report.h"
#include "tools/report/step.h"
#include "tools/report/svg.h"

#include <inttypes.h>
#include <stdlib.h>

static void describe_io(struct text *out, const struct graph *graph, const int *values, int count) {
    for (int i = 0; i < count; i++) {
        const struct value *value = &graph->values[values[i]];
        text_printf(out, "%s%s (%s)", i ? ", " : "", shape_phrase(&value->shape).text,
                    type_name(value->element_type.type));
    }
}

struct text report_network_summary(const struct program *program, const struct options *options) {
    const struct graph *graph = program->graph;
    struct text out = {0};
    text_add(&out, "network ");
    describe_io(&out, graph, graph->inputs, graph->input_count);
    text_add(&out, " -> ");
    describe_io(&out, graph, graph->outputs, graph->output_count);
    text_printf(&out, "\n%s, %s, %s", options->machine.isa->name, counted(program->step_count, "step").text,
                counted(graph_multiply_adds(graph), "multiply-add").text);
    if (options->threads > 1) text_printf(&out, ", %d threads under OpenMP", options->threads);
    text_printf(&out, "\n%" PRId64 " bytes of weights, %s\n", program->weights_bytes - WEIGHTS_HEADER_BYTES,
                options->packs_at_start || options->picks_path ? "packed when the program starts"
                : options->separates_weights                   ? "in a file of their own"
                                                               : "baked in");
    text_printf(&out, "%" PRId64 " bytes of scratch; tensors take at most %" PRId64 " of them at once\n",
                program->scratch_bytes, program->live_bytes);
    if (keeps_state(graph))
        text_printf(&out, "%s %" PRId64 " bytes of state\n",
                    graph->streams ? phrase("a stream along axis %d, with", graph->time_axis).text : "it keeps",
                    program_state_bytes(program));
    describe_memory(&out, program);
    return out;
}

static struct phrase step_algorithm(const struct program *program, int index) {
    const struct step *step = planned_step(program, index);
    struct phrase name = step->kernel ? algorithm_name(&step->kernel->schedule.choice) : phrase("%s", "");
    if (step->group != NO_GROUP)
        phrase_append(&name, "%sstrips in %d", *name.text ? ", " : "", program->groups[step->group].last_step);
    return name;
}

/* A model of one layer is mostly a question about that layer. */
static void describe_ending(struct text *out, struct svg *svg, const struct graph *graph) {
    const struct node *lone = lone_window(graph);
    struct layer layer = lone ? layer_of_node(graph, lone) : (struct layer){0};
    struct geometry geometry;
    text_add(out, "\n");
    if (lone && resolve_geometry(&layer, &geometry, &(struct warnings){0}, &(convgen_error){0}))
        describe_shape(out, svg, &layer, &geometry);
    else
        text_add(out, "--step N works out the shape of one convolution or pool\n");
}

static struct text table_line(const struct program *program, const struct shape *fields, int index) {
    const char *format = "%4s  %-24s %-8s %-17s %-15s  %13s  %-22s %s\n";
    struct text line = {0};
    if (index < 0) {
        text_printf(&line, format, "step", "op", "window", "output", "receptive field", "multiply-adds", "algorithm",
                    "layer");
        return line;
    }
    const struct step *step = &program->steps[index];
    const struct value *value = &program->graph->values[step->value];
    text_printf(&line, format, phrase("%d", index).text, step_op(step).text, step_window(step).text,
                shape_phrase(&value->shape).text, shape_join(&fields[step->value], "x").text,
                phrase("%" PRId64, step_multiply_adds(step)).text, step_algorithm(program, index).text,
                quote_string(value->name).text);
    return line;
}

struct text report_network(const struct program *program, const struct options *options) {
    struct text out = report_network_summary(program, options);
    struct shape *fields = receptive_fields(program->graph);
    text_add(&out, "\n");
    for (int i = -1; fields && i < program->step_count; i++) {
        struct text line = table_line(program, fields, i);
        text_take(&out, &line);
    }
    describe_ending(&out, NULL, program->graph);
    out.failed |= fields == NULL;
    free(fields);
    return out;
}

/* Behind each line of the table, a bar for its multiply-adds. */
struct text report_network_svg(const struct program *program, const struct options *options) {
    enum { LONGEST_BAR = 88 * SVG_LETTER };
    struct svg svg = {0};
    struct text lines = report_network_summary(program, options);
    struct shape *fields = receptive_fields(program->graph);
    int64_t most = 1;
    for (int i = 0; i < program->step_count; i++) most = max64(most, step_multiply_adds(&program->steps[i]));
    svg_lines(&svg, &lines);
    if (program->scratch_bytes > 0) draw_arena(&svg, program);
    text_add(&lines, "\nthe bars show multiply-adds\n\n");
    svg_lines(&svg, &lines);
    for (int i = -1; fields && i < program->step_count; i++) {
        int64_t work = i < 0 ? 0 : step_multiply_adds(&program->steps[i]);
        if (work > 0) svg_box(&svg, 0, (int)(LONGEST_BAR * (double)work / (double)most) + 1, "real");
        lines = table_line(program, fields, i);
        svg_lines(&svg, &lines);
    }
    describe_ending(&lines, &svg, program->graph);
    svg_lines(&svg, &lines);
    svg.body.failed |= fields == NULL;
    free(fields);
    return finish_svg(&svg);
}

static json_t *io_json(const struct graph *graph, const int *values, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) {
        const struct value *value = &graph->values[values[i]];
        const struct element_type *element_type = &value->element_type;
        list = appended(list, json_pack("{ss so ss so* so*}", "name", value->name, "shape", shape_json(&value->shape),
                                        "dtype", type_name(element_type->type), "scale",
                                        element_type->scale > 0 ? json_real(element_type->scale) : NULL, "zero_point",
                                        element_type->scale > 0 ? json_integer(element_type->zero_point) : NULL));
    }
    return list;
}

static json_t *step_json(const struct program *program, const struct step *step, const struct shape *field) {
    const struct value *value = &program->graph->values[step->value];
    const struct kernel *kernel = step->kernel;
    const struct step *planned = planned_step(program, (int)(step - program->steps));
    return json_pack(
        "{ss ss so so so* sI ss* sI so*}", "layer", value->name, "op", step_op(step).text, "output",
        shape_json(&value->shape), "receptive_field", shape_json(field), "axes",
        kernel ? axes_json(&kernel->geometry) : NULL, "multiply_adds", (json_int_t)step_multiply_adds(step),
        "algorithm", kernel ? algorithm_name(&planned->kernel->schedule.choice).text : NULL, "scratch_bytes",
        (json_int_t)(planned->scratch == NO_BUFFER ? 0 : program->buffers[planned->scratch].bytes), "runs_in_step",
        step->group == NO_GROUP ? NULL : json_integer(program->groups[step->group].last_step));
}

static json_t *steps_json(const struct program *program) {
    struct shape *fields = receptive_fields(program->graph);
    json_t *list = fields ? json_array() : NULL;
    for (int i = 0; list && i < program->step_count; i++)
        list = appended(list, step_json(program, &program->steps[i], &fields[program->steps[i].value]));
    free(fields);
    return list;
}

json_t *network_json(const struct program *program, const struct options *options, const struct warnings *warnings) {
    const struct graph *graph = program->graph;
    return json_pack(
        "{so so so so ss sI sI sI sI sI sI si so so}", "input", shape_json(&graph->values[graph->inputs[0]].shape),
        "output", shape_json(&graph->values[graph->outputs[0]].shape), "inputs",
        io_json(graph, graph->inputs, graph->input_count), "outputs",
        io_json(graph, graph->outputs, graph->output_count), "target", options->machine.isa->name, "multiply_adds",
        (json_int_t)graph_multiply_adds(graph), "weights_bytes",
        (json_int_t)program->weights_bytes - WEIGHTS_HEADER_BYTES, "state_bytes",
        (json_int_t)program_state_bytes(program), "scratch_bytes", (json_int_t)program->scratch_bytes, "live_bytes",
        (json_int_t)program->live_bytes, "ram_bytes", (json_int_t)ram_bytes(program), "peak_step", program->peak_step,
        "steps", steps_json(program), "warnings", warnings_json(warnings, options->warnings));
}
