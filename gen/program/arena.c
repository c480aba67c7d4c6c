/* Places the buffers: those of the arena as tightly as it can, and the others end to end. */
#include "base/arith.h"
#include "program/loads.h"
#include "program/occupancy.h"
#include "program/passes.h"

#include <stdlib.h>
#include <string.h>

/* A buffer of the arena, while it is placed. */
struct claim {
    struct buffer *buffer;
    int64_t busiest; /* the most that tensors take at any step of its life */
    int64_t priority, start;
};

struct arena {
    struct program *program;
    struct claim *claims;
    int count;
    int64_t size; /* of the best placement so far */
};

/* No one order is best for every network. */
enum strategy { LARGEST_FIRST, BUSIEST_FIRST, LONGEST_FIRST, SCRATCH_LAST, STRATEGIES };

static struct lifetime lifetime_of(const struct buffer *buffer) {
    return (struct lifetime){buffer->first_step, buffer->last_step};
}

/* For each node of the timeline, the most that tensors take at one of its steps. NULL if memory runs out. */
static int64_t *find_node_loads(const struct program *program) {
    size_t steps = (size_t)program->step_count;
    int64_t *of_steps = find_loads(program, false), *loads = of_steps ? calloc(2 * steps, sizeof *loads) : NULL;
    if (loads) memcpy(loads + steps, of_steps, steps * sizeof *loads);
    for (size_t node = steps - 1; loads && node > 0; node--) loads[node] = max64(loads[2 * node], loads[2 * node + 1]);
    free(of_steps);
    return loads;
}

static int64_t busiest_load(const struct program *program, const int64_t *loads, struct lifetime lifetime) {
    struct timeline_nodes nodes = nodes_within(program->step_count, lifetime);
    int64_t busiest = 0;
    for (int i = 0; i < nodes.count; i++) busiest = max64(busiest, loads[nodes.at[i]]);
    return busiest;
}

static bool make_claims(struct arena *arena) {
    struct program *program = arena->program;
    int64_t *loads = find_node_loads(program);
    if (!loads) return false;
    program->live_bytes = busiest_load(program, loads, (struct lifetime){0, program->step_count - 1});
    arena->claims = calloc((size_t)program->buffer_count, sizeof *arena->claims);
    for (int i = 0; arena->claims && i < program->buffer_count; i++) {
        struct buffer *buffer = &program->buffers[i];
        if (lies_in_arena(program, buffer))
            arena->claims[arena->count++] =
                (struct claim){buffer, .busiest = busiest_load(program, loads, lifetime_of(buffer))};
    }
    free(loads);
    return arena->claims != NULL;
}

static int64_t priority(enum strategy strategy, const struct claim *claim) {
    const struct buffer *buffer = claim->buffer;
    if (strategy == BUSIEST_FIRST) return claim->busiest;
    if (strategy == LONGEST_FIRST) return saturating_mul(buffer->bytes, buffer->last_step - buffer->first_step + 1);
    return strategy == SCRATCH_LAST && buffer->is_scratch ? 0 : buffer->bytes;
}

static int by_priority(const void *a, const void *b) {
    const struct claim *first = a, *second = b;
    if (first->priority != second->priority) return first->priority > second->priority ? -1 : 1;
    return (int)(first->buffer - second->buffer);
}

static bool place_in_turn(struct arena *arena, int64_t *size) {
    struct occupancy occupancy;
    bool ok = open_occupancy(&occupancy, arena->program->step_count);
    for (int i = 0; ok && i < arena->count; i++) {
        struct claim *claim = &arena->claims[i];
        int64_t bytes = round_up(claim->buffer->bytes, arena->program->alignment);
        ok = occupy(&occupancy, lifetime_of(claim->buffer), bytes, &claim->start);
        *size = max64(*size, claim->start + bytes);
    }
    close_occupancy(&occupancy);
    return ok;
}

static bool try_strategy(struct arena *arena, enum strategy strategy) {
    int64_t size = 0;
    for (int i = 0; i < arena->count; i++) arena->claims[i].priority = priority(strategy, &arena->claims[i]);
    qsort(arena->claims, (size_t)arena->count, sizeof *arena->claims, by_priority);
    if (!place_in_turn(arena, &size)) return false;
    for (int i = 0; i < arena->count && size < arena->size; i++)
        arena->claims[i].buffer->start = arena->claims[i].start;
    arena->size = min64(arena->size, size);
    return true;
}

static bool place_arena(struct program *program) {
    struct arena arena = {program, .size = INT64_MAX};
    bool ok = make_claims(&arena);
    for (enum strategy strategy = 0; ok && strategy < STRATEGIES; strategy++) ok = try_strategy(&arena, strategy);
    free(arena.claims);
    if (ok && program->is_tight && arena.count <= MAX_TIGHT_BUFFERS) ok = tighten_arena(program, &arena.size);
    if (ok) program->scratch_bytes = arena.size + (arena.size > 0 && realigns_arena(program) ? CACHE_LINE : 0);
    return ok;
}

static void append_buffer(const struct program *program, struct buffer *buffer, int64_t *end) {
    buffer->start = buffer->original == NO_BUFFER ? *end : program->buffers[buffer->original].start;
    if (buffer->original == NO_BUFFER) *end += round_up(buffer->bytes, program->alignment);
}

static void place_end_to_end(struct program *program) {
    program->history_bytes = 0;
    program->weights_bytes = program->graph->is_layer ? 0 : WEIGHTS_HEADER_BYTES;
    for (int i = 0; i < program->buffer_count; i++) {
        struct buffer *buffer = &program->buffers[i];
        if (buffer->kind == BUFFER_STATE) append_buffer(program, buffer, &program->history_bytes);
        if (buffer->kind == BUFFER_CONSTANT || buffer->kind == BUFFER_WEIGHTS)
            append_buffer(program, buffer, &program->weights_bytes);
    }
}

bool find_starts(struct program *program, convgen_error *error) {
    place_end_to_end(program);
    return place_arena(program) || OUT_OF_MEMORY(error);
}

static bool find_peak(struct program *program, convgen_error *error) {
    int64_t *loads = find_loads(program, true);
    if (!loads) return OUT_OF_MEMORY(error);
    for (int i = 0; i < program->step_count; i++)
        if (loads[i] > loads[program->peak_step]) program->peak_step = i;
    free(loads);
    return true;
}

bool place_buffers(struct program *program, const struct options *options, convgen_error *error) {
    (void)options;
    return find_repeated_buffers(program, error) && find_starts(program, error) && find_peak(program, error);
}
