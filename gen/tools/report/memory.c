#include "tools/report/memory.h"

#include "tools/report/step.h"

#include <inttypes.h>

enum { PICTURE_WIDTH = 110 * SVG_LETTER, PICTURE_HEIGHT = 15 * SVG_LINE };

static int64_t outer_io_bytes(const struct program *program) {
    int64_t bytes = 0;
    for (const struct buffer *buffer = program->buffers; buffer < program->buffers + program->buffer_count; buffer++)
        if (!program->shares_io && (buffer->kind == BUFFER_INPUT || buffer->kind == BUFFER_OUTPUT))
            bytes += buffer->bytes;
    return bytes;
}

int64_t ram_bytes(const struct program *program) {
    return program->scratch_bytes + program_state_bytes(program) + outer_io_bytes(program);
}

void describe_memory(struct text *out, const struct program *program) {
    const struct step *peak = &program->steps[program->peak_step];
    text_printf(out, "in all: %" PRId64 " bytes of flash beside the code, and %" PRId64 " of RAM, %s\n",
                program->weights_bytes - WEIGHTS_HEADER_BYTES, ram_bytes(program),
                program->shares_io
                    ? "with the inputs and outputs in the scratch"
                    : phrase("of which the inputs and outputs take %" PRId64, outer_io_bytes(program)).text);
    if (program->scratch_bytes == 0) return;
    text_printf(out, "the peak is at step %d, %s", program->peak_step, step_op(peak).text);
    if (peak->group != NO_GROUP)
        text_printf(out, ", in strips of %s", counted(program->groups[peak->group].strip_rows, "row").text);
    text_add(out, "\n");
}

static const char *class_of(const struct buffer *buffer) {
    if (buffer->kind != BUFFER_ARENA) return "outside";
    return buffer->is_scratch ? "unused" : buffer->holds_lines ? "lines" : "real";
}

void draw_arena(struct svg *svg, const struct program *program) {
    double across = (double)PICTURE_WIDTH / program->step_count,
           up = PICTURE_HEIGHT / (double)max64(1, program->scratch_bytes);
    struct text caption = {0};
    text_printf(&caption,
                "\nthe arena: steps 0 to %d across, bytes 0 to %" PRId64 " up; the frame is the peak\n"
                "tensors are blue, line buffers green, kernels' scratch grey, inputs and outputs orange\n",
                program->step_count - 1, program->scratch_bytes);
    svg_lines(svg, &caption);
    svg_area(svg, (struct svg_area){0, 0, PICTURE_WIDTH, PICTURE_HEIGHT}, "", "");
    for (const struct buffer *buffer = program->buffers; buffer < program->buffers + program->buffer_count; buffer++) {
        if (!lies_in_arena(program, buffer)) continue;
        struct svg_area area = {(int)(buffer->first_step * across),
                                PICTURE_HEIGHT - (int)((double)(buffer->start + buffer->bytes) * up),
                                .width = (int)((buffer->last_step - buffer->first_step + 1) * across + 1),
                                .height = (int)((double)buffer->bytes * up + 1)};
        svg_area(svg, area, phrase("%s buffer", class_of(buffer)).text,
                 phrase("%" PRId64 " bytes at %" PRId64 ", steps %d to %d", buffer->bytes, buffer->start,
                        buffer->first_step, buffer->last_step)
                     .text);
    }
    svg_area(svg, (struct svg_area){(int)(program->peak_step * across), 0, (int)(across + 1), PICTURE_HEIGHT}, "peak",
             "");
    svg->top += PICTURE_HEIGHT;
}
