/* Finds the constants and the packed weights that several steps have in common, so that each is stored once. Layers
 * with the same weights may still need them packed differently: for another bias, scale or schedule. */
#include "base/string_set.h"
#include "kernel/packing_key.h"
#include "program/passes.h"

#include <stdlib.h>

/* Such further packings may take so many bytes in all, and so many for each byte of the first ones. */
enum { REPACKING_BYTES = 256 << 20, REPACKING_FACTOR = 8 };

struct repeats {
    struct program *program;
    struct string_set keys;
    int *buffers;    /* the first buffer with each key */
    bool *is_packed; /* for each of the graph's constants */
    int64_t first_bytes, further_bytes;
};

/* The constant that a buffer of packed weights is made from, or NO_CONSTANT if the caller gives them. */
static int weights_of(const struct program *program, const struct buffer *buffer) {
    const struct value *weights = input_of(program->graph, program->steps[buffer->index].kernel->node, WINDOW_WEIGHTS);
    return weights->kind == VALUE_CONSTANT ? weights->constant : NO_CONSTANT;
}

/* Equal keys mean equal contents. It is empty for a buffer that can have no equal. */
static struct text key_of(const struct program *program, const struct buffer *buffer) {
    const struct graph *graph = program->graph;
    struct text key = {0};
    if (buffer->kind == BUFFER_CONSTANT) text_printf(&key, "constant %d", graph->values[buffer->index].constant);
    if (buffer->kind != BUFFER_WEIGHTS) return key;
    const struct kernel *kernel = program->steps[buffer->index].kernel;
    int weights = weights_of(program, buffer);
    if (weights == NO_CONSTANT || (graph->constants[weights].users == 1 && buffer->index < program->step_count))
        return key;
    text_printf(&key, "weights %d", weights);
    if (program->packs_at_start && kernel->node->inputs.at[WINDOW_BIAS] != NO_VALUE)
        text_printf(&key, " bias %d", input_of(graph, kernel->node, WINDOW_BIAS)->constant);
    add_packing_key(&key, &kernel->schedule, constant_numbers(graph, kernel->node->inputs.at[WINDOW_BIAS]));
    return key;
}

/* False if memory runs out. */
static bool find_original(struct repeats *repeats, int index) {
    struct buffer *buffer = &repeats->program->buffers[index];
    struct text key = key_of(repeats->program, buffer);
    if (key.length == 0) return !key.failed;
    int known = key.failed ? NOT_LISTED : string_set_find(&repeats->keys, &key);
    if (known == NOT_LISTED) {
        repeats->buffers[repeats->keys.count] = index;
        return string_set_add(&repeats->keys, &key);
    }
    buffer->original = repeats->buffers[known];
    text_free(&key);
    return true;
}

static void count_packing(struct repeats *repeats, const struct buffer *buffer) {
    if (buffer->kind != BUFFER_WEIGHTS || buffer->original != NO_BUFFER ||
        weights_of(repeats->program, buffer) == NO_CONSTANT)
        return;
    bool *is_packed = &repeats->is_packed[weights_of(repeats->program, buffer)];
    *(*is_packed ? &repeats->further_bytes : &repeats->first_bytes) += buffer->bytes;
    *is_packed = true;
}

bool find_repeated_buffers(struct program *program, convgen_error *error) {
    struct repeats repeats = {program, .buffers = calloc((size_t)program->buffer_count, sizeof(int)),
                              .is_packed = calloc((size_t)program->graph->constant_count + 1, sizeof(bool))};
    bool ok = repeats.buffers && repeats.is_packed;
    for (int i = 0; ok && i < program->buffer_count; i++) {
        ok = find_original(&repeats, i);
        count_packing(&repeats, &program->buffers[i]);
    }
    string_set_free(&repeats.keys);
    free(repeats.buffers);
    free(repeats.is_packed);
    if (!ok) return OUT_OF_MEMORY(error);
    return repeats.further_bytes <= REPACKING_BYTES + REPACKING_FACTOR * repeats.first_bytes ||
           REFUSE(error,
                  "layers that share their weights differ in bias, scale or schedule, so that %d MB would be stored "
                  "again; the limit is %d MB and %d times the other weights",
                  (int)(repeats.further_bytes >> 20), REPACKING_BYTES >> 20, REPACKING_FACTOR);
}
