/* The state of a stream or of a network's variables, and the entry points that only those have. */
#include "cwriter/array.h"
#include "module/writer.h"
#include "templates.h"

#include <inttypes.h>
#include <string.h>

void fill_stream(const struct module_writer *writer, struct text *out, const char *skeleton, const struct hole *more) {
    struct framing framing = graph_framing(writer->program->graph);
    int64_t block = framing.block.sizes[framing.dimension], width = shape_stride(&framing.block, framing.dimension);
    int64_t lines = shape_count(&framing.block) / (block * width), outputs = shape_count(&framing.output);
    int64_t output_width = shape_stride(&framing.output, framing.output_dimension);
    int64_t output_line = framing.output.sizes[framing.output_dimension] * output_width;
    const struct hole holes[] = {{"packed", .string = takes_packed(writer->program, writer->options) ? "packed, " : ""},
                                 {"lines", .number = lines},
                                 {"width", .number = width},
                                 {"block", .number = block},
                                 {"block_line", .number = block * width},
                                 {"block_count", .number = lines * block * width},
                                 {"state_bytes", .number = writer->sizes.state},
                                 {"latency", .number = framing_latency(&framing)},
                                 {"output_lines", .number = outputs / output_line},
                                 {"output_width", .number = output_width},
                                 {"output_line", .number = output_line},
                                 {"output_count", .number = outputs},
                                 {"frames_in", .number = frames_in(&framing)},
                                 {"frames_out", .number = frames_out(&framing)},
                                 {"input_zero", .number = framing.input_element_type.zero_point},
                                 {"output_zero", .number = framing.output_element_type.zero_point},
                                 {.more = more}};
    fill_module(writer, out, skeleton, holes);
}

static bool is_uniform(const unsigned char *bytes, int64_t count) {
    return memcmp(bytes, bytes + 1, (size_t)count - 1) == 0;
}

/* A state that starts with bytes that differ is copied from a table. */
static void reset_buffer(struct text *out, struct module_writer *writer, const struct buffer *buffer, int64_t start) {
    const struct value *value = &writer->program->graph->values[buffer->index];
    const unsigned char *initial = initial_numbers(writer->program->graph, buffer->index);
    bool has_table = initial && !is_uniform(initial, buffer->bytes);
    struct phrase source = has_table ? phrase("%s_initial%d", writer->unit.name, buffer->index)
                                     : phrase("%" PRId32, initial ? *initial : value->element_type.zero_point);
    if (has_table)
        emit_array(&writer->sections.extras, source.text, initial, value->element_type.type,
                   shape_count(&value->shape));
    text_printf(out, "%s_%s((char *)state + %" PRId64 ", %s, %" PRId64 ");\n", writer->unit.macro_name.text,
                has_table ? "MEMCPY" : "MEMSET", start, source.text, buffer->bytes);
}

static struct text history_resets(struct module_writer *writer) {
    const struct program *program = writer->program;
    int64_t first = program_state_bytes(program) - program->history_bytes;
    struct text out = {0};
    for (const struct buffer *buffer = program->buffers; buffer < program->buffers + program->buffer_count; buffer++)
        if (buffer->kind == BUFFER_STATE) reset_buffer(&out, writer, buffer, first + buffer->start);
    return out;
}

void write_variables(struct module_writer *writer) {
    struct text resets = history_resets(writer);
    fill_module(writer, &writer->sections.extras, template_variables,
                (struct hole[]){{"resets", .text = &resets}, {0}});
}

void write_stream_state(struct module_writer *writer) {
    struct text resets = history_resets(writer);
    fill_stream(writer, &writer->sections.extras, template_stream_state,
                (struct hole[]){{"resets", .text = &resets}, {0}});
}

void write_stream_push(struct module_writer *writer) {
    fill_stream(writer, &writer->sections.extras, template_stream_push, NULL);
}
