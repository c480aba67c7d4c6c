/* The phases and runs of one axis. */
#include "base/arith.h"
#include "kernel/stencil.h"

struct phase axis_phase(const struct stencil_axis *axis, int64_t index) {
    const struct axis *sizes = &axis->sizes;
    if (!axis->transposed)
        return (struct phase){.outputs = sizes->output, .taps = sizes->kernel, .origin = -sizes->before};

    /* Taps count from the kernel's end, so that the inputs rise with them. A phase may have none. */
    struct phase phase = {.first_output = index, .outputs = ceil_div(sizes->output - index, sizes->stride)};
    int64_t common = sizes->stride / axis->tap_step, shifted = index + sizes->before;
    if (shifted % common != 0) return phase;
    int64_t tap = floor_mod(sizes->kernel - 1 - shifted / common * axis->inverse_spacing, axis->tap_step);
    if (tap >= sizes->kernel) return phase;
    phase.first_tap = tap;
    phase.taps = ceil_div(sizes->kernel - tap, axis->tap_step);
    phase.origin = (shifted - (sizes->kernel - 1 - tap) * sizes->dilation) / sizes->stride;
    return phase;
}

int64_t axis_length(const struct stencil_axis *axis) {
    return ceil_div(axis->sizes.output, axis->output_step);
}

int64_t axis_taps(const struct stencil_axis *axis) {
    return ceil_div(axis->sizes.kernel, axis->tap_step);
}

int64_t axis_position(const struct stencil_axis *axis, const struct phase *phase, int64_t output, int64_t tap) {
    return phase->origin + output * axis->input_step + tap * axis->spacing;
}

struct range span_inputs(const struct stencil_axis *axis, int64_t first, int64_t count) {
    if (axis->reach.length == 0) return axis->reach;
    return (struct range){axis->reach.start + first * axis->input_step,
                          axis->reach.length + (count - 1) * axis->input_step};
}

/* Positions rise with the tap, so only the last output that has not yet passed the input can be next. */
int64_t next_real_tap(const struct stencil_axis *axis, const struct phase *phase, struct range outputs, int64_t tap) {
    while (tap < phase->taps) {
        int64_t first = axis_position(axis, phase, outputs.start, tap);
        if (first >= axis->sizes.input) break;
        int64_t last =
            first + min64(outputs.length - 1, (axis->sizes.input - 1 - first) / axis->input_step) * axis->input_step;
        if (last >= 0) return tap;
        tap += ceil_div(-last, axis->spacing);
    }
    return phase->taps;
}

bool has_filled_padding(const struct stencil_axis *axis) {
    return axis->border != BORDER_ZEROS && (axis->sizes.before > 0 || axis->sizes.after > 0);
}

int64_t axis_source(const struct stencil_axis *axis, int64_t position) {
    return border_source(axis->border, position, axis->sizes.input);
}

struct segment axis_segment(const struct stencil_axis *axis, int64_t position, int64_t step, int64_t most) {
    int64_t boundary = position < 0 ? 0 : axis->sizes.input;
    int64_t count = position < axis->sizes.input ? min64(most, ceil_div(boundary - position, step)) : most;
    int64_t source = axis_source(axis, position);
    return (struct segment){count, source, count > 1 ? axis_source(axis, position + step) - source : 1};
}

/* How many of an output's taps lie before `position`. It never rises with the output. */
static int64_t taps_before(const struct stencil_axis *axis, const struct phase *phase, int64_t output,
                           int64_t position) {
    return clamp64(ceil_div(position - axis_position(axis, phase, output, 0), axis->spacing), 0, phase->taps);
}

/* The first output from `output` on with fewer taps before `position` than it has. */
static int64_t next_change(const struct stencil_axis *axis, const struct phase *phase, int64_t output,
                           int64_t position) {
    int64_t taps = taps_before(axis, phase, output, position);
    if (taps == 0) return phase->outputs;
    return min64(phase->outputs, ceil_div(position - axis_position(axis, phase, 0, taps - 1), axis->input_step));
}

struct run axis_run(const struct stencil_axis *axis, const struct phase *phase, int64_t output) {
    const struct axis *sizes = &axis->sizes;
    struct run run = {.skipped = taps_before(axis, phase, output, 0)};
    run.divisor = run.taps = taps_before(axis, phase, output, sizes->input) - run.skipped;
    int64_t end = min64(next_change(axis, phase, output, 0), next_change(axis, phase, output, sizes->input));
    if (axis->counts_padding) {
        run.divisor = taps_before(axis, phase, output, sizes->input + sizes->after);
        end = min64(end, next_change(axis, phase, output, sizes->input + sizes->after));
    }
    run.length = end - output;

    /* Filled padding has every tap, but its inputs do not move in step with the others. */
    if (axis->border != BORDER_ZEROS && run.taps < phase->taps) return (struct run){1, 0, phase->taps, phase->taps};
    return run;
}

int64_t axis_edge_outputs(const struct stencil_axis *axis, const struct phase *phase) {
    if (phase->taps == 0) return 0;
    int64_t first = ceil_div(-phase->origin, axis->input_step);
    int64_t end = ceil_div(axis->sizes.input - axis_position(axis, phase, 0, phase->taps - 1), axis->input_step);
    return phase->outputs - max64(0, min64(end, phase->outputs) - max64(first, 0));
}
