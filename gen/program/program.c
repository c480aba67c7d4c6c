#include "program/program.h"

#include "base/array.h"
#include "kernel/packing.h"

struct program empty_program(const struct graph *graph, const struct options *options) {
    bool aligns = aligns_buffers(options->machine.cpu) && !graph->is_layer; /* a layer's kernel aligns its own */
    return (struct program){.graph = graph,
                            .machine = options->machine,
                            .slots = count_parts(options),
                            .alignment = aligns ? CACHE_LINE : MALLOC_ALIGNMENT,
                            .shares_io = options->shares_io,
                            .packs_at_start = options->packs_at_start,
                            .is_tight = options->machine.cpu->is_small || needs_least_ram(options)};
}

void program_free(struct program *program) {
    for (int i = 0; i < all_steps(program); i++) free(program->steps[i].kernel);
    for (int i = 0; i < program->group_count; i++) {
        free(program->groups[i].strips);
        free(program->groups[i].calls);
    }
    free(program->groups);
    free(program->steps);
    free(program->buffers);
    free(program->value_refs);
    free(program->wanted_refs);
    free(program->homes);
    *program = (struct program){0};
}

int add_buffer(struct program *program, struct buffer buffer, convgen_error *error) {
    buffer.first_step = buffer.last_step = NO_STEP;
    buffer.original = buffer.overlap.input = NO_BUFFER;
    if (APPEND(program->buffers, program->buffer_count, buffer)) return program->buffer_count - 1;
    error_set(error, "out of memory");
    return NO_BUFFER;
}

void find_lifetimes(struct program *program) {
    for (int i = 0; i < program->buffer_count; i++)
        program->buffers[i].first_step = program->buffers[i].last_step = NO_STEP;
    for (int i = 0; i < program->step_count; i++) {
        for (int ref = 0; ref < program->steps[i].refs.count; ref++) {
            struct buffer *buffer = &program->buffers[program->steps[i].refs.at[ref].buffer];
            if (buffer->first_step == NO_STEP) buffer->first_step = i;
            buffer->last_step = i;
        }
    }
    for (int i = 0; program->shares_io && i < program->buffer_count; i++) {
        struct buffer *buffer = &program->buffers[i];
        if (buffer->kind == BUFFER_OUTPUT) buffer->last_step = program->step_count - 1;
        if (buffer->kind != BUFFER_INPUT) continue;
        buffer->first_step = 0;
        buffer->last_step = (int)max64(buffer->last_step, 0);
    }
}

struct shape stored_shape(const struct program *program, int value) {
    return at_least_1d(program->graph->values[value].shape);
}

const struct step *planned_step(const struct program *program, int step) {
    const struct step *member = &program->steps[step], *end = program->steps + all_steps(program);
    if (!is_member(program, step) || !member->kernel) return member;
    for (const struct step *portion = program->steps + program->step_count; portion < end; portion++)
        if (portion->kernel && portion->kernel->node == member->kernel->node) return portion;
    return member;
}

const struct kernel *layer_kernel(const struct program *program) {
    return program->steps[program->step_count - 1].kernel;
}

static void pack_kernel(const struct graph *graph, const struct kernel *kernel, void *words) {
    const int *inputs = kernel->node->inputs.at;
    const void *weights = constant_numbers(graph, inputs[WINDOW_WEIGHTS]);
    struct packer packer = make_packer(&kernel->schedule);
    prepare_packed(&packer, &kernel->geometry, words);
    if (weights) run_packer(&packer, weights, constant_numbers(graph, inputs[WINDOW_BIAS]), words);
}

void pack_program(const struct program *program, char *bytes) {
    for (const struct buffer *buffer = program->buffers; buffer < program->buffers + program->buffer_count; buffer++) {
        if (buffer->original != NO_BUFFER) continue;
        if (buffer->kind == BUFFER_CONSTANT)
            memcpy(bytes + buffer->start, constant_numbers(program->graph, buffer->index), (size_t)buffer->bytes);
        if (buffer->kind == BUFFER_WEIGHTS)
            pack_kernel(program->graph, program->steps[buffer->index].kernel, bytes + buffer->start);
    }
}

int64_t program_state_bytes(const struct program *program) {
    if (!program->graph->streams) return program->history_bytes;
    struct framing framing = graph_framing(program->graph);
    return framing_bytes(&framing) + program->history_bytes;
}
