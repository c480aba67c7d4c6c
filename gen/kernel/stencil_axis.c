/* The phases and runs of one axis. */
#include "base/arith.h"
#include "kernel/stencil.h"

struct phase walk_phase(const struct walk *walk, int64_t index) {
    const struct axis *axis = &walk->axis;
    if (!walk->transposed)
        return (struct phase){.outputs = axis->output, .taps = axis->kernel, .origin = -axis->before};

    /* Taps count from the kernel's end, so that the inputs rise with them. A phase may have none. */
    struct phase phase = {.first_output = index, .outputs = ceil_div(axis->output - index, axis->stride)};
    int64_t common = axis->stride / walk->tap_step, shifted = index + axis->before;
    if (shifted % common != 0) return phase;
    int64_t tap = floor_mod(axis->kernel - 1 - shifted / common * walk->inverse_spacing, walk->tap_step);
    if (tap >= axis->kernel) return phase;
    phase.first_tap = tap;
    phase.taps = ceil_div(axis->kernel - tap, walk->tap_step);
    phase.origin = (shifted - (axis->kernel - 1 - tap) * axis->dilation) / axis->stride;
    return phase;
}

int64_t walk_length(const struct walk *walk) {
    return ceil_div(walk->axis.output, walk->output_step);
}

int64_t walk_taps(const struct walk *walk) {
    return ceil_div(walk->axis.kernel, walk->tap_step);
}

int64_t walk_position(const struct walk *walk, const struct phase *phase, int64_t output, int64_t tap) {
    return phase->origin + output * walk->input_step + tap * walk->spacing;
}

struct window span_window(const struct walk *walk, int64_t first, int64_t count) {
    if (walk->reach.length == 0) return walk->reach;
    return (struct window){walk->reach.start + first * walk->input_step,
                           walk->reach.length + (count - 1) * walk->input_step};
}

/* Positions rise with the tap, so only the last output that has not yet passed the input can be next. */
int64_t next_real_tap(const struct walk *walk, const struct phase *phase, struct window outputs, int64_t tap) {
    while (tap < phase->taps) {
        int64_t first = walk_position(walk, phase, outputs.start, tap);
        if (first >= walk->axis.input) break;
        int64_t last =
            first + min64(outputs.length - 1, (walk->axis.input - 1 - first) / walk->input_step) * walk->input_step;
        if (last >= 0) return tap;
        tap += ceil_div(-last, walk->spacing);
    }
    return phase->taps;
}

bool has_filled_padding(const struct walk *walk) {
    return walk->border != BORDER_ZEROS && (walk->axis.before > 0 || walk->axis.after > 0);
}

int64_t walk_source(const struct walk *walk, int64_t position) {
    return border_source(walk->border, position, walk->axis.input);
}

struct segment walk_segment(const struct walk *walk, int64_t position, int64_t step, int64_t most) {
    int64_t boundary = position < 0 ? 0 : walk->axis.input;
    int64_t count = position < walk->axis.input ? min64(most, ceil_div(boundary - position, step)) : most;
    int64_t source = walk_source(walk, position);
    return (struct segment){count, source, count > 1 ? walk_source(walk, position + step) - source : 1};
}

/* How many of an output's taps lie before `position`. It never rises with the output. */
static int64_t taps_before(const struct walk *walk, const struct phase *phase, int64_t output, int64_t position) {
    return clamp64(ceil_div(position - walk_position(walk, phase, output, 0), walk->spacing), 0, phase->taps);
}

/* The first output from `output` on with fewer taps before `position` than it has. */
static int64_t next_change(const struct walk *walk, const struct phase *phase, int64_t output, int64_t position) {
    int64_t taps = taps_before(walk, phase, output, position);
    if (taps == 0) return phase->outputs;
    return min64(phase->outputs, ceil_div(position - walk_position(walk, phase, 0, taps - 1), walk->input_step));
}

struct run walk_run(const struct walk *walk, const struct phase *phase, int64_t output) {
    const struct axis *axis = &walk->axis;
    struct run run = {.skipped = taps_before(walk, phase, output, 0)};
    run.divisor = run.taps = taps_before(walk, phase, output, axis->input) - run.skipped;
    int64_t end = min64(next_change(walk, phase, output, 0), next_change(walk, phase, output, axis->input));
    if (walk->counts_padding) {
        run.divisor = taps_before(walk, phase, output, axis->input + axis->after);
        end = min64(end, next_change(walk, phase, output, axis->input + axis->after));
    }
    run.length = end - output;

    /* Filled padding has every tap, but its inputs do not move in step with the others. */
    if (walk->border != BORDER_ZEROS && run.taps < phase->taps) return (struct run){1, 0, phase->taps, phase->taps};
    return run;
}

int64_t walk_edge_outputs(const struct walk *walk, const struct phase *phase) {
    if (phase->taps == 0) return 0;
    int64_t first = ceil_div(-phase->origin, walk->input_step);
    int64_t end = ceil_div(walk->axis.input - walk_position(walk, phase, 0, phase->taps - 1), walk->input_step);
    return phase->outputs - max64(0, min64(end, phase->outputs) - max64(first, 0));
}
