#include "emit/length.h"

#include "base/arith.h"

/* The shortest that any target writes: four bytes of machine code, `acc0 += x[0];` and `acc0 += x[0] * w[0];`. */
static int64_t least_term_bytes(const struct schedule *schedule) {
    if (prints_machine_code(schedule->target)) return 11;
    return has_weights(schedule) ? 24 : 17;
}

static bool reads_input(const struct walk *walk) {
    for (int64_t index = 0; index < walk->phases; index++) {
        struct phase phase = walk_phase(walk, index);
        if (next_real_tap(walk, &phase, (struct window){0, phase.outputs}, 0) < phase.taps) return true;
    }
    return false;
}

/* The taps of one output from each run at the edges, since outputs with other taps cannot share their code. A pool has
 * no weights to tell its taps apart, so there only their counts do. */
static int64_t distinct_edge_taps(const struct schedule *schedule, const struct phase *phase) {
    int64_t total = 0, most = 0;
    for (int64_t output = 0; output < phase->outputs;) {
        struct run run = walk_run(schedule->inner, phase, output);
        output += run.length;
        if (run.taps == phase->taps || (!has_weights(schedule) && run.taps <= most)) continue;
        total += run.taps;
        most = run.taps;
    }
    return total;
}

bool has_too_many_edge_terms(const struct schedule *schedule) {
    const struct extent *tile = &schedule->tile, *vector = &schedule->vector;
    if (schedule->choice.algorithm != ALGORITHM_DIRECT || schedule->choice.staging || schedule->loopless ||
        schedule->inner->border != BORDER_ZEROS)
        return false;
    for (int level = 0; level < schedule->outer_count; level++)
        if (!reads_input(schedule->outer[level])) return false;

    /* Phases may share their tiles, so only one counts. Inlined tiles are spread over texts with a limit each. */
    struct phase phase = walk_phase(schedule->inner, 0);
    if (inlines_tile(schedule, &(struct tile_shape){.accumulators = 1}, phase.taps)) return false;
    struct tile_shape shape = shape_tile(schedule, tile->groups, tile->outputs, 1);
    int64_t input_steps = min64(tile->inputs, schedule->geometry->group_inputs) / vector->inputs;
    int64_t terms = distinct_edge_taps(schedule, &phase) / vector->pixels / vector->taps * shape.accumulators *
                    max64(1, input_steps);
    return terms * least_term_bytes(schedule) > MAX_CODE_BYTES;
}
