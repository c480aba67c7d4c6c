/* The macros and the prototypes of a layer or a network. */
#include "cwriter/fill.h"
#include "kernel/write/signature.h"
#include "module/macros.h"
#include "module/unpacking.h"
#include "templates.h"

#include <inttypes.h>

struct interface_sizes find_sizes(const struct program *program, const struct options *options) {
    struct interface_sizes sizes = {
        .scratch = program->scratch_bytes, .state = program_state_bytes(program), .steps = program->step_count};
    if (program->graph->is_layer) {
        const struct schedule *schedule = &layer_kernel(program)->schedule;
        sizes.packed = packed_bytes(schedule);
        sizes.baked = baked_bytes(schedule);
        sizes.scratch = scratch_bytes(schedule, options);
        sizes.part_scratch = part_scratch_bytes(schedule);
    } else if (options->separates_weights) {
        sizes.packed = options->packs_at_start ? unpacked_bytes(program) : program->weights_bytes;
    } else {
        sizes.baked = program->weights_bytes - WEIGHTS_HEADER_BYTES;
    }
    return sizes;
}

static void print_pack_prototype(const struct module_writer *writer, struct text *out,
                                 const struct schedule *schedule) {
    struct phrase bias = about_bias(schedule->geometry);
    struct unit unit = writer->unit;
    turn_to_kernel(&unit, schedule);
    fill_kernel(&unit, out, template_pack_prototype, (struct hole[]){{"about_bias", .string = bias.text}, {0}});
}

static int64_t io_offset(const struct program *program, enum buffer_kind kind, int index) {
    const struct buffer *buffer = program->buffers;
    while (buffer->kind != kind || buffer->index != index) buffer++;
    return buffer->start;
}

static void print_io_macros(struct text *out, const struct module_writer *writer, enum buffer_kind kind,
                            const int *values, int count) {
    for (int i = 0; i < count; i++) {
        const struct value *value = &writer->program->graph->values[values[i]];
        struct phrase name = io_name(kind == BUFFER_INPUT ? "input" : "output", i, count);
        struct phrase macro = phrase("%s_%s", writer->unit.macro_name.text, upper_case(name.text).text);
        text_printf(out, "/* %s: %s */\n", name.text, comment_safe(value->name).text);
        struct shape shape = at_least_1d(value->shape); /* C has no empty initialiser */
        print_tensor_macros(out, macro, &shape, &value->element_type);
        if (writer->program->shares_io)
            text_printf(out, "#define %s_OFFSET %" PRId64 " /* its place in the scratch, in bytes */\n", macro.text,
                        io_offset(writer->program, kind, i));
        text_add(out, "\n");
    }
}

static void write_network_interface(struct module_writer *writer) {
    const struct program *program = writer->program;
    const struct graph *graph = program->graph;
    const struct options *options = writer->options;
    struct text macros = {0}, *out = &writer->sections.interface;
    print_io_macros(&macros, writer, BUFFER_INPUT, graph->inputs, graph->input_count);
    print_io_macros(&macros, writer, BUFFER_OUTPUT, graph->outputs, graph->output_count);
    const struct hole holes[] = {
        {"tensor_macros", .text = &macros},
        {"overlap_rule", .string = program->shares_io ? "Inputs and outputs may lie at their offsets in the scratch. "
                                                        "The call then writes over\n * the inputs"
                                                      : "The buffers must not overlap"},
        {"scratch_bytes", .number = writer->sizes.scratch},
        {"packed_bytes", .number = writer->sizes.packed},
        {"about_packed",
         .string = options->packs_at_start ? "that _pack fills" : "of the weights file, if there is one"},
        {"baked_bytes", .number = writer->sizes.baked},
        {0}};
    fill_module(writer, out, template_network_interface, holes);
    if (graph->streams) fill_stream(writer, out, template_state_prototype, NULL);
    if (graph->has_variables)
        fill_module(writer, out, template_variables_prototype,
                    (struct hole[]){{"state_bytes", .number = writer->sizes.state}, {0}});
    if (can_push(graph)) fill_stream(writer, out, template_push_prototype, NULL);
    if (options->separates_weights && !options->host_name && !options->outer_name)
        fill_module(writer, out, options->packs_at_start ? template_portable_prototype : template_check_prototype,
                    NULL);
}

static void write_layer_interface(struct module_writer *writer) {
    const struct schedule *schedule = &layer_kernel(writer->program)->schedule;
    const struct graph *graph = writer->program->graph;
    struct text tensors = layer_macros(writer->unit.macro_name.text, &graph->values[graph->inputs[0]].shape,
                                       schedule->geometry),
                pack = {0}, prototypes = {0};
    if (takes_packed(writer->program, writer->options)) print_pack_prototype(writer, &pack, schedule);
    if (writer->program->graph->streams) {
        fill_stream(writer, &prototypes, template_state_prototype, NULL);
        fill_module(writer, &prototypes, template_stream_prototypes, NULL);
        fill_stream(writer, &prototypes, template_push_prototype, NULL);
    } else {
        fill_module(writer, &prototypes, template_prototypes, NULL);
    }
    const struct hole holes[] = {{"tensor_macros", .text = &tensors},
                                 {"pack_prototype", .text = &pack},
                                 {"prototypes", .text = &prototypes},
                                 {"packed_bytes", .number = writer->sizes.packed},
                                 {"baked_bytes", .number = writer->sizes.baked},
                                 {"scratch_bytes", .number = writer->sizes.scratch},
                                 {"part_scratch_bytes", .number = writer->sizes.part_scratch},
                                 {0}};
    fill_unit(&writer->unit, &writer->sections.interface, template_interface, holes);
}

void write_interface(struct module_writer *writer) {
    (writer->program->graph->is_layer ? write_layer_interface : write_network_interface)(writer);
}
