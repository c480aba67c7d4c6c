#include "program/loads.h"

#include <stdlib.h>

int64_t shared_bytes(const struct program *program, int64_t bytes, struct overlap overlap) {
    return clamp64(bytes - max64(0, overlap.lead), 0, program->buffers[overlap.input].bytes);
}

int64_t *find_loads(const struct program *program, bool with_scratch) {
    int64_t *loads = calloc((size_t)program->step_count + 1, sizeof *loads);
    if (!loads) return NULL;
    for (const struct buffer *buffer = program->buffers; buffer < program->buffers + program->buffer_count; buffer++) {
        if (!lies_in_arena(program, buffer) || (buffer->is_scratch && !with_scratch)) continue;
        loads[buffer->first_step] += buffer->bytes;
        loads[buffer->last_step + 1] -= buffer->bytes;
        if (buffer->overlap.input == NO_BUFFER) continue;
        int64_t shared = shared_bytes(program, buffer->bytes, buffer->overlap);
        loads[buffer->first_step] -= shared;
        loads[program->buffers[buffer->overlap.input].last_step + 1] += shared;
    }
    for (int step = 1; step < program->step_count; step++) loads[step] += loads[step - 1];
    return loads;
}
