/* A stream's state, and the entry points that only streams have. */
#include "module/writer.h"
#include "templates.h"

#include <inttypes.h>

static void fill_stream(const struct module_writer *writer, struct text *out, const char *skeleton,
                        const struct hole *more) {
    struct framing framing = graph_framing(writer->program->graph);
    int64_t block = framing.block.sizes[framing.dimension], width = shape_stride(&framing.block, framing.dimension);
    int64_t lines = shape_count(&framing.block) / (block * width), outputs = shape_count(&framing.output);
    int64_t output_width = shape_stride(&framing.output, framing.dimension);
    int64_t output_line = framing.output.sizes[framing.dimension] * output_width;
    const struct hole holes[] = {{"packed", .string = takes_packed(writer->program, writer->options) ? "packed, " : ""},
                                 {"lines", .number = lines},
                                 {"width", .number = width},
                                 {"block", .number = block},
                                 {"block_line", .number = block * width},
                                 {"block_count", .number = lines * block * width},
                                 {"state_bytes", .number = program_state_bytes(writer->program)},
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

static struct text history_resets(const struct module_writer *writer) {
    const struct program *program = writer->program;
    int64_t first = program_state_bytes(program) - program->history_bytes;
    struct text out = {0};
    for (const struct buffer *buffer = program->buffers; buffer < program->buffers + program->buffer_count; buffer++)
        if (buffer->kind == BUFFER_STATE)
            text_printf(&out, "%s_MEMSET((char *)state + %" PRId64 ", %" PRId32 ", %" PRId64 ");\n",
                        writer->unit.macro_name.text, first + buffer->start,
                        program->graph->values[buffer->index].element_type.zero_point, buffer->bytes);
    return out;
}

void write_stream_state(struct module_writer *writer, struct text *prototypes) {
    struct text resets = history_resets(writer);
    fill_stream(writer, prototypes, template_state_prototype, NULL);
    fill_stream(writer, &writer->sections.extras, template_stream_state,
                (struct hole[]){{"resets", .text = &resets}, {0}});
}

void write_stream_push(struct module_writer *writer, struct text *prototypes) {
    fill_stream(writer, prototypes, template_push_prototype, NULL);
    fill_stream(writer, &writer->sections.extras, template_stream_push, NULL);
}
