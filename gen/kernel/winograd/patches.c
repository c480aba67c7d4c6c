#include "kernel/winograd/patches.h"

#include "base/arith.h"

#include <assert.h>

bool allows_patches(const struct stencil_axis *axis) {
    return axis->output_step == 1 || axis->sizes.dilation == 1;
}

/* All phases are lined up on their last tap, so that a step's outputs are neighbours. */
static void line_up_phases(struct patching *patching) {
    const struct axis *axis = &patching->whole.sizes;
    int64_t first = floor_div(axis->before, axis->stride);
    patching->steps = floor_div(axis->output - 1 + axis->before, axis->stride) - first + 1;
    patching->first_output = first * axis->stride - axis->before;
    patching->origin = first - (patching->taps - 1);
}

struct patching cut_patches(const struct stencil_axis *axis, struct winograd_variant variant) {
    struct patching cut = {.whole = *axis,
                           .variant = variant,
                           .points = variant_points(variant),
                           .steps = axis->sizes.output,
                           .phases = axis->output_step,
                           .taps = axis_taps(axis),
                           .origin = axis_phase(axis, 0).origin};
    if (cut.phases > 1) line_up_phases(&cut);
    int64_t common = gcd64(axis->input_step, axis->spacing);
    cut.cell = cut.points > 1 ? axis->spacing / common : 1;
    cut.tap_gap = cut.points > 1 ? axis->input_step / common : 1;
    int64_t cell_steps = cut.cell * variant.outputs, round_taps = cut.tap_gap * variant.taps;
    assert(cell_steps > 0 && round_taps > 0);
    cut.count = cut.steps / cell_steps * cut.cell + min64(cut.cell, cut.steps % cell_steps);
    cut.pieces = cut.taps / round_taps * cut.tap_gap + min64(cut.tap_gap, cut.taps % round_taps);
    return cut;
}

int64_t patch_step(const struct patching *axis, int64_t patch) {
    return patch / axis->cell * axis->cell * axis->variant.outputs + patch % axis->cell;
}

/* Among the taps of one phase. */
static int64_t nth_tap(const struct patching *axis, int64_t piece, int index) {
    return piece % axis->tap_gap + (piece / axis->tap_gap * axis->variant.taps + index) * axis->tap_gap;
}

int64_t patch_position(const struct patching *axis, int64_t patch, int64_t piece, int point) {
    const struct stencil_axis *whole = &axis->whole;
    return axis->origin + patch_step(axis, patch) * whole->input_step + nth_tap(axis, piece, point) * whole->spacing;
}

int64_t patch_source(const struct patching *axis, int64_t position) {
    const struct stencil_axis *whole = &axis->whole;
    bool past_padding = position >= whole->sizes.input + max64(whole->sizes.after, 0);
    return past_padding ? -1 : axis_source(whole, position);
}

static int64_t any_output(const struct patching *axis, int64_t patch, int64_t phase, int index) {
    return axis->first_output + (patch_step(axis, patch) + index * axis->cell) * axis->phases + phase;
}

int64_t patch_output(const struct patching *axis, int64_t patch, int64_t phase, int index) {
    int64_t output = any_output(axis, patch, phase, index);
    return output >= 0 && output < axis->whole.sizes.output ? output : -1;
}

int64_t piece_tap(const struct patching *axis, int64_t phase, int64_t piece, int index) {
    int64_t tap = nth_tap(axis, piece, index), from_end = (axis->taps - 1 - tap) * axis->phases + phase;
    return tap < axis->taps && from_end < axis->whole.sizes.kernel ? axis->whole.sizes.kernel - 1 - from_end : -1;
}

static int64_t steps_to_edge(int64_t at, int64_t size, int64_t step) {
    return at >= size ? INT32_MAX : ceil_div((at < 0 ? 0 : size) - at, step);
}

int64_t steady_steps(const struct patching *axis, int64_t patch) {
    const struct stencil_axis *whole = &axis->whole;
    int64_t steps = INT32_MAX;
    for (int64_t piece = 0; piece < axis->pieces; piece++) {
        for (int point = 0; point < axis->points; point++) {
            int64_t position = patch_position(axis, patch, piece, point);
            if (has_filled_padding(whole) && patch_source(axis, position) != position) return 1;
            steps = min64(steps, steps_to_edge(position, whole->sizes.input, whole->input_step));
        }
    }
    for (int64_t phase = 0; phase < axis->phases; phase++)
        for (int index = 0; index < axis->variant.outputs; index++)
            steps =
                min64(steps, steps_to_edge(any_output(axis, patch, phase, index), whole->sizes.output, axis->phases));
    return steps;
}
