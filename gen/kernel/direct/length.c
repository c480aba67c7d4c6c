/* Lower bounds on what the edges take. Each must hold for every target, or a layer that fits would be refused. */
#include "kernel/direct/length.h"

#include "base/arith.h"

enum {
    LEAST_SOURCE_BYTES = 3,  /* in a table: `0, ` */
    LEAST_STAGE_BYTES = 170, /* a function's comment, its signature and one statement */
    LEAST_SPAN_BYTES = 140,  /* the same with two calls */
};

/* The shortest that any target writes: four bytes of machine code, `acc0 += x[0];` and `acc0 += x[0] * w[0];`. */
static int64_t least_term_bytes(const struct schedule *schedule) {
    if (prints_machine_code(&schedule->machine)) return 11;
    return has_weights(schedule) ? 24 : 17;
}

static bool reads_input(const struct stencil_axis *axis) {
    for (int64_t index = 0; index < axis->phases; index++) {
        struct phase phase = axis_phase(axis, index);
        if (next_real_tap(axis, &phase, (struct range){0, phase.outputs}, 0) < phase.taps) return true;
    }
    return false;
}

/* The taps of one output from each run at the edges, since outputs with other taps cannot share their code. A pool has
 * no weights to tell its taps apart, so there only their counts do. A long run has whole vectors to itself. */
static int64_t distinct_edge_taps(const struct schedule *schedule, const struct phase *phase) {
    int64_t total = 0, most = 0;
    for (int64_t output = 0; output < phase->outputs;) {
        struct run run = axis_run(schedule->inner, phase, output);
        output += run.length;
        if (run.taps == phase->taps || (!has_weights(schedule) && run.taps <= most)) continue;
        total += run.taps * (run.length >= 2 * schedule->tile.pixels ? schedule->vector.pixels : 1);
        most = run.taps;
    }
    return total;
}

/* The same for filled padding, before the input. The tap at which the inputs start to rise evenly tells outputs apart,
 * but for neighbours. */
static int64_t distinct_filled_taps(const struct schedule *schedule, const struct phase *phase) {
    struct stencil_axis unfilled = *schedule->inner;
    unfilled.border = BORDER_ZEROS;
    int64_t kinds = 0, skipped = 0;
    for (int64_t output = 0; output < phase->outputs;) {
        struct run run = axis_run(&unfilled, phase, output);
        output += run.length;
        if (run.skipped == 0 || run.skipped == skipped || run.taps < 2) continue;
        kinds++;
        skipped = run.skipped;
    }
    return kinds / 2 * phase->taps;
}

/* Phases may share their tiles, so only one counts. Inlined tiles are spread over texts that have a limit each. */
static int64_t least_tile_bytes(const struct schedule *schedule) {
    const struct extent *tile = &schedule->tile, *vector = &schedule->vector;
    struct phase phase = axis_phase(schedule->inner, 0);
    struct tile_shape shape = shape_tile(schedule, tile->groups, tile->outputs, 1);
    if (inlines_tile(schedule, &(struct tile_shape){.accumulators = 1}, phase.taps)) return 0;
    int64_t taps =
        (schedule->inner->border == BORDER_ZEROS ? distinct_edge_taps : distinct_filled_taps)(schedule, &phase);
    int64_t input_steps = max64(1, min64(tile->inputs, schedule->geometry->group_inputs) / vector->inputs);
    return taps / vector->pixels / vector->taps * shape.accumulators * input_steps * least_term_bytes(schedule);
}

/* Of the whole spans, those with positions on both sides of `edge`. */
static int64_t spans_across(const struct schedule *schedule, int64_t edge) {
    struct range window = span_inputs(schedule->inner, 0, schedule->span);
    int64_t step = schedule->span * schedule->inner->input_step, spans = axis_length(schedule->inner) / schedule->span;
    int64_t first = floor_div(edge - window.start - window.length, step) + 1, end = ceil_div(edge - window.start, step);
    return max64(0, min64(end, spans) - max64(first, 0));
}

/* Each span across an edge finds the input at another place in its stage. */
static int64_t least_stage_bytes(const struct schedule *schedule) {
    if (schedule->inner->border != BORDER_ZEROS) return 0;
    int64_t spans = max64(spans_across(schedule, 0), spans_across(schedule, schedule->inner->sizes.input));
    return spans * (LEAST_STAGE_BYTES + (!schedule->machine.compiler->optimises ? 0 : LEAST_SPAN_BYTES));
}

/* With filled padding, each output at an edge has a line with a source for every tap. */
static int64_t least_table_bytes(const struct stencil_axis *axis) {
    struct phase phase = axis_phase(axis, 0);
    return has_filled_padding(axis) ? axis_edge_outputs(axis, &phase) * phase.taps * LEAST_SOURCE_BYTES : 0;
}

bool has_too_long_edges(const struct schedule *schedule) {
    if (schedule->choice.algorithm != ALGORITHM_DIRECT || schedule->loopless) return false;
    bool has_terms = true;
    for (int level = 0; level < schedule->outer_count; level++) {
        if (least_table_bytes(schedule->outer[level]) > MAX_CODE_BYTES) return true;
        has_terms = has_terms && reads_input(schedule->outer[level]);
    }
    return has_terms && (schedule->choice.staging ? least_stage_bytes : least_tile_bytes)(schedule) > MAX_CODE_BYTES;
}
