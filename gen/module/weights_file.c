#include "module/weights_file.h"

#include "cwriter/literals.h"
#include "kernel/write/weights.h"
#include "module/calls.h"
#include "module/checksum.h"

#include <stdlib.h>
#include <string.h>

static uint32_t checksum(const uint32_t *words, int64_t count) {
    uint32_t sum = FIRST_CHECKSUM;
    for (int64_t i = 0; i < count; i++) sum = add_to_checksum(sum, words[i]);
    return sum;
}

static void write_header(uint32_t *words, int64_t bytes) {
    enum { FIRST = WEIGHTS_HEADER_BYTES / sizeof *words };
    const uint32_t facts[] = {WEIGHTS_FORMAT_VERSION, (uint32_t)bytes, (uint32_t)(bytes >> 32),
                              checksum(words + FIRST, bytes / 4 - FIRST)};
    static const char mark[8] = "convgen";
    memcpy(words, mark, sizeof mark);
    memcpy(words + 2, facts, sizeof facts);
}

/* All of the file but its header. */
static struct text packed_buffers(const struct program *program) {
    size_t bytes = (size_t)program->weights_bytes;
    struct text file = {calloc(bytes + 1, 1), bytes, bytes + 1, false};
    if (!file.bytes) return (struct text){.failed = true};
    pack_program(program, file.bytes);
    return file;
}

struct text emit_weights_file(const struct program *program) {
    struct text file = packed_buffers(program);
    if (!file.failed) write_header((uint32_t *)file.bytes, program->weights_bytes);
    return file;
}

static void bake_weights(struct text *out, const struct program *program, const struct options *options,
                         const struct buffer *buffer, const char *packed) {
    struct phrase name = baked_name(options, buffer);
    struct unit unit = begin_unit(options->machine, options->name);
    turn_to_kernel(&unit, &program->steps[buffer->index].kernel->schedule);
    unit.name = name.text;
    unit.packed = packed + buffer->start;
    emit_baked(out, &unit);
    text_add(out, "\n");
}

static void bake_constant(struct text *out, const struct program *program, const struct options *options,
                          const struct buffer *buffer) {
    const struct value *value = &program->graph->values[buffer->index];
    struct unit unit = begin_unit(options->machine, options->name);
    struct tensor tensor = {value->shape, value->element_type.type, constant_numbers(program->graph, buffer->index)};
    emit_baked_array(out, &unit, baked_name(options, buffer).text, &tensor);
}

struct text emit_baked_buffers(const struct program *program, const struct options *options) {
    struct text packed = packed_buffers(program), out = {.failed = packed.failed};
    for (int i = 0; i < program->buffer_count && !out.failed; i++) {
        const struct buffer *buffer = &program->buffers[i];
        if (buffer->original != NO_BUFFER) continue;
        if (buffer->kind == BUFFER_WEIGHTS) bake_weights(&out, program, options, buffer, packed.bytes);
        if (buffer->kind == BUFFER_CONSTANT) bake_constant(&out, program, options, buffer);
    }
    text_free(&packed);
    return out;
}
