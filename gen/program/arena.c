/* Gives each store its start. In the arena, stores whose steps do not overlap may share memory. */
#include "base/arith.h"
#include "program/program.h"

#include <stdlib.h>

struct claim {
    int store, first, last;
    int64_t bytes, start, priority;
};

static int by_priority(const void *a, const void *b) {
    const struct claim *first = a, *second = b;
    if (first->priority != second->priority) return first->priority > second->priority ? -1 : 1;
    return first->store - second->store;
}

static bool overlap(const struct claim *a, const struct claim *b) {
    return a->first <= b->last && b->first <= a->last;
}

/* Each claim goes to the lowest gap that holds it. Those that are placed stay sorted by their start. */
static int64_t place_in_turn(struct claim *claims, int count) {
    int64_t size = 0;
    for (int placed = 0; placed < count; placed++) {
        struct claim claim = claims[placed];
        claim.start = 0;
        for (int i = 0; i < placed && claims[i].start < claim.start + claim.bytes; i++)
            if (overlap(&claim, &claims[i])) claim.start = max64(claim.start, claims[i].start + claims[i].bytes);
        int at = placed;
        for (; at > 0 && claims[at - 1].start > claim.start; at--) claims[at] = claims[at - 1];
        claims[at] = claim;
        size = max64(size, claim.start + claim.bytes);
    }
    return size;
}

/* No one order is best for every network. */
enum strategy { LARGEST_FIRST, BUSIEST_FIRST, LONGEST_FIRST, SCRATCH_LAST, STRATEGIES };

static int64_t priority(enum strategy strategy, const struct store *store, const int64_t *loads) {
    int64_t busiest = 0;
    for (int step = store->first_step; step <= store->last_step; step++) busiest = max64(busiest, loads[step]);
    if (strategy == BUSIEST_FIRST) return busiest;
    if (strategy == LONGEST_FIRST) return store->bytes * (store->last_step - store->first_step + 1);
    return strategy == SCRATCH_LAST && store->is_scratch ? 0 : store->bytes;
}

static int64_t place_arena(struct program *program, struct claim *claims, const int64_t *loads) {
    int64_t best = INT64_MAX;
    for (enum strategy strategy = 0; strategy < STRATEGIES; strategy++) {
        int count = 0;
        for (int i = 0; i < program->store_count; i++) {
            const struct store *store = &program->stores[i];
            if (store->kind == STORE_ARENA)
                claims[count++] = (struct claim){i,
                                                 store->first_step,
                                                 store->last_step,
                                                 round_up(store->bytes, program->alignment),
                                                 0,
                                                 priority(strategy, store, loads)};
        }
        qsort(claims, (size_t)count, sizeof *claims, by_priority);
        int64_t size = place_in_turn(claims, count);
        for (int i = 0; i < count && size < best; i++) program->stores[claims[i].store].start = claims[i].start;
        best = min64(best, size);
    }
    return best;
}

static void add_loads(struct program *program, int64_t *loads) {
    for (int i = 0; i < program->store_count; i++) {
        const struct store *store = &program->stores[i];
        for (int step = store->first_step; store->kind == STORE_ARENA && !store->is_scratch && step <= store->last_step;
             step++)
            program->live_bytes = max64(program->live_bytes, loads[step] += store->bytes);
    }
}

static void place_end_to_end(struct program *program) {
    program->history_bytes = 0;
    program->weights_bytes = WEIGHTS_HEADER_BYTES;
    for (int i = 0; i < program->store_count; i++) {
        struct store *store = &program->stores[i];
        if (store->kind < STORE_HISTORY) continue;
        int64_t *end = store->kind == STORE_HISTORY ? &program->history_bytes : &program->weights_bytes;
        store->start = *end;
        *end += round_up(store->bytes, program->alignment);
    }
}

bool place_stores(struct program *program, convgen_error *error) {
    struct claim *claims = calloc((size_t)program->store_count, sizeof *claims);
    int64_t *loads = calloc((size_t)program->step_count, sizeof *loads);
    bool ok = (claims && loads) || OUT_OF_MEMORY(error);
    if (ok) {
        add_loads(program, loads);
        place_end_to_end(program);

        /* Callers align it only as malloc does. */
        int64_t size = place_arena(program, claims, loads);
        program->scratch_bytes = size > 0 && program->alignment == CACHE_LINE ? size + CACHE_LINE : size;
    }
    free(claims);
    free(loads);
    return ok;
}
