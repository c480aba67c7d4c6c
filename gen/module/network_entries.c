/* A network's C interface: one function for all of its steps, and one for a part of any step. */
#include "module/weights_file.h"
#include "module/writer.h"
#include "templates.h"

#include <inttypes.h>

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

static void write_interface(struct module_writer *writer) {
    const struct program *program = writer->program;
    const struct graph *graph = program->graph;
    bool is_baked = !writer->options->separates_weights;
    struct text macros = {0};
    print_io_macros(&macros, writer, BUFFER_INPUT, graph->inputs, graph->input_count);
    print_io_macros(&macros, writer, BUFFER_OUTPUT, graph->outputs, graph->output_count);
    const struct hole holes[] = {
        {"tensor_macros", .text = &macros},
        {"overlap_rule", .string = program->shares_io ? "Inputs and outputs may lie at their offsets in the scratch. "
                                                        "The call then writes over\n * the inputs"
                                                      : "The buffers must not overlap"},
        {"scratch_bytes", .number = program->scratch_bytes},
        {"packed_bytes", .number = is_baked ? 0 : program->weights_bytes},
        {"baked_bytes", .number = is_baked ? program->weights_bytes - WEIGHTS_HEADER_BYTES : 0},
        {0}};
    fill_module(writer, &writer->sections.interface, template_network_interface, holes);
}

static void write_check(struct module_writer *writer, const struct text *weights) {
    struct text header = {0};
    for (int i = 0; i < WEIGHTS_HEADER_WORDS && !weights->failed; i++)
        text_printf(&header, "%s0x%" PRIx32, i ? ", " : "", ((const uint32_t *)weights->bytes)[i]);
    fill_module(writer, &writer->sections.interface, template_check_prototype, NULL);
    fill_module(writer, &writer->sections.extras, template_check, (struct hole[]){{"header", .text = &header}, {0}});
}

void write_network_entries(struct module_writer *writer, const struct text *weights) {
    const struct options *options = writer->options;
    write_interface(writer);
    fill_caller(writer, &writer->sections.part, template_step, CALL_STEP_PART);
    if (options->threads > 1)
        fill_module(writer, &writer->sections.whole, template_steps_on_threads, NULL);
    else
        fill_caller(writer, &writer->sections.whole, template_all_steps, CALL_ALL);
    if (writer->program->graph->streams) write_stream_state(writer, &writer->sections.interface);
    if (writer->program->graph->has_variables) write_variables(writer);
    if (can_push(writer->program->graph)) write_stream_push(writer, &writer->sections.interface);
    if (options->separates_weights && !options->host_name) write_check(writer, weights);
}
