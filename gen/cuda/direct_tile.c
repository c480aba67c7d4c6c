/* What follows from the choice of a direct tile: its threads, its terms and its loops. */
#include "cuda/plan.h"

enum { UNROLLED_TERMS = 512, UNROLLED_LOADS = 48 };

int64_t tile_length(const struct cuda_plan *plan) {
    return plan->pixels / plan->stencil.axes[plan->tile_axis].phases;
}

static void add_channel_digits(const struct cuda_plan *plan, struct digits *digits) {
    const struct geometry *geometry = plan->stencil.geometry;
    digits->list[digits->count++] =
        (struct digit){DIGIT_CHANNEL, NO_AXIS, ceil_div(geometry->group_outputs, plan->channels)};
    digits->list[digits->count++] = (struct digit){DIGIT_GROUP, NO_AXIS, geometry->groups};
}

/* They are in the order of the output, so that the threads of a warp write side by side. */
struct digits direct_digits(const struct cuda_plan *plan) {
    struct digits digits = {{{DIGIT_LANE, NO_AXIS, plan->lanes}}, 1};
    bool has_channels = false;
    for (int index = plan->stencil.axis_count - 1; index >= 0; index--) {
        const struct stencil_axis *axis = &plan->stencil.axes[index];
        if (!has_channels && axis->output_stride >= plan->stencil.geometry->output.channel) {
            add_channel_digits(plan, &digits);
            has_channels = true;
        }
        int64_t count = index == plan->tile_axis ? ceil_div(axis_length(axis), tile_length(plan)) : axis->sizes.output;
        digits.list[digits.count++] = (struct digit){DIGIT_AXIS, index, count};
    }
    if (!has_channels) add_channel_digits(plan, &digits);
    return digits;
}

int64_t direct_threads(const struct cuda_plan *plan) {
    struct digits digits = direct_digits(plan);
    int64_t threads = 1;
    for (int i = 0; i < digits.count; i++) threads *= digits.list[i].count;
    return threads;
}

static void add_term(struct tile_terms *terms, int pixel, int64_t tap, int64_t position) {
    int input = 0;
    while (input < terms->inputs && terms->positions[input] != position) input++;
    if (input == terms->inputs) terms->positions[terms->inputs++] = position;
    terms->taps += terms->count == 0 || terms->list[terms->count - 1].tap != tap;
    terms->list[terms->count++] = (struct tile_term){pixel, input, tap};
}

/* A tile has every phase of its axis, so its pixels lie side by side, and each tap serves just one of the phases. */
void list_tile_terms(const struct cuda_plan *plan, struct tile_terms *terms) {
    terms->count = terms->inputs = terms->taps = 0;
    if (plan->tile_axis == NO_AXIS) {
        add_term(terms, 0, 0, 0);
        return;
    }
    const struct stencil_axis *axis = &plan->stencil.axes[plan->tile_axis];
    for (int64_t tap = 0; tap < axis->sizes.kernel; tap++) {
        for (int pixel = 0; pixel < plan->pixels; pixel++) {
            struct phase phase = axis_phase(axis, pixel % axis->phases);
            if (phase.taps > 0 && tap % axis->tap_step == phase.first_tap)
                add_term(terms, pixel, tap, axis_position(axis, &phase, pixel / axis->phases, tap / axis->tap_step));
        }
    }
}

/* Loops are unrolled from the inside out, so that many loads are under way at once, but not more than registers hold.
 */
struct tile_loops list_tile_loops(const struct cuda_plan *plan, const struct tile_terms *terms) {
    struct tile_loops loops = {0};
    for (int axis = 0; axis < plan->stencil.axis_count; axis++)
        if (axis != plan->tile_axis)
            loops.list[loops.count++] = (struct tile_loop){axis, axis_taps(&plan->stencil.axes[axis]), 1};
    loops.list[loops.count++] = (struct tile_loop){NO_AXIS, plan->stencil.geometry->group_inputs, 1};
    int64_t loads = terms->inputs + (multiplies(plan) ? terms->taps * plan->channels : 0);
    int64_t room =
        min64(UNROLLED_TERMS / max64(1, (int64_t)terms->count * plan->channels), UNROLLED_LOADS / max64(1, loads));
    for (struct tile_loop *loop = loops.list + loops.count; loop-- > loops.list;) {
        if (loop->axis == plan->lane_axis) loop->trips = ceil_div(loop->trips, plan->lanes);
        loop->unrolled = clamp64(room, 1, loop->trips);
        room = loop->unrolled < loop->trips ? 1 : room / loop->trips;
    }
    return loops;
}
