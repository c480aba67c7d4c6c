/* What an integer layer adds to a direct schedule: its vector mode, and the form in which tiles get the input.
 *
 * Tiles take the zero point off each input, or the staging has done so, and then padding adds nothing. Only dot
 * products of bytes cannot: their stage is padded with the zero point, and each row of weights has a correction. */
#include "kernel/derive.h"

bool take_dots(struct schedule *schedule) {
    const struct vector_mode *dots = computes_integers(schedule->mode) ? schedule->machine.isa->dots : NULL;
    if (dots && multiplies_bytes(dots) && !has_centred_weights(schedule->geometry))
        dots = schedule->machine.isa->wide_dots;
    if (!dots || !has_weights(schedule) || schedule->loopless) return false;
    schedule->mode = dots;
    return true;
}

static bool has_edges(const struct stencil_axis *axis) {
    for (int64_t index = 0; index < axis->phases; index++) {
        struct phase phase = axis_phase(axis, index);
        if (axis_edge_outputs(axis, &phase) > 0) return true;
    }
    return false;
}

/* A dot product reads a whole step of neighbouring inputs, in the type that it multiplies. */
static bool dots_read_in_place(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    return geometry->quantization.input.type == schedule->mode->multiplier.staged && geometry->input.channel == 1 &&
           geometry->group_inputs % schedule->vector.inputs == 0 && !has_edges(schedule->inner);
}

bool derive_integer_lanes(struct schedule *schedule) {
    const struct choice *choice = &schedule->choice;
    const struct geometry *geometry = schedule->geometry;
    const struct stencil_axis *inner = schedule->inner;
    schedule->joins_taps = choice->lanes == LANES_DOTS && inner->spacing == 1 &&
                           (choice->staging || inner->input_stride == geometry->group_inputs);
    if (choice->staging == STAGE_REDUCED || choice->lanes == LANES_INPUTS) return false;
    if (choice->lanes == LANES_TAPS) return geometry->reduction == REDUCE_AVERAGE;
    return choice->lanes != LANES_DOTS || choice->staging || dots_read_in_place(schedule);
}

void derive_staged_type(struct schedule *schedule) {
    struct tile_view *view = &schedule->input;
    enum type staged = staged_type(schedule);
    if (type_bytes(staged) > 1)
        view->zero_point = 0;
    else
        view->zero_point += type_least(staged) - type_least(view->type);
    view->type = staged;
}
