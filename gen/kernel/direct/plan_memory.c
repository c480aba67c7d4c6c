/* Where things lie: the packed weights, the staging buffers, and the tensors as tiles see them. */
#include "base/arith.h"
#include "kernel/derive.h"

/* The two inputs of a pair lie side by side, which doubles every stride that is within theirs. */
static void pair_up(struct packing *packing, bool inputs_first) {
    packing->channel *= 2;
    if (!inputs_first) packing->tap *= 2;
}

/* Whatever the lanes hold lies side by side, in whole vectors; the rest follows in the order of the tile's loops. */
static void derive_panel(struct schedule *schedule) {
    struct packing *packing = &schedule->packing;
    int64_t inputs = round_up(schedule->geometry->group_inputs, schedule->vector.inputs);
    int64_t taps = round_up(schedule->inner->sizes.kernel, schedule->vector.taps), size = 1;
    enum lanes lanes = schedule->choice.lanes;

    /* A phase uses only some of the taps, so each tap's weights stay together. */
    bool inputs_first = lanes == LANES_INPUTS || schedule->inner->tap_step > 1;
    if (lanes == LANES_INPUTS) packing->input = next_stride(&size, inputs);
    if (lanes == LANES_TAPS) packing->tap = next_stride(&size, taps);
    packing->channel = next_stride(&size, packing->width);
    if (lanes != LANES_INPUTS && inputs_first) packing->input = next_stride(&size, inputs);
    if (lanes != LANES_TAPS) packing->tap = next_stride(&size, taps);
    if (!inputs_first) packing->input = next_stride(&size, inputs);
    for (int i = schedule->outer_count - 1; i >= 0; i--)
        packing->outer[i] = next_stride(&size, schedule->outer[i]->sizes.kernel);
    packing->panel = size;
    if (lanes == LANES_PAIRS) pair_up(packing, inputs_first);
    packing->next_tap = schedule->inner->tap_step * packing->tap;
}

void derive_packing(struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    struct packing *packing = &schedule->packing;
    int64_t lanes = schedule->mode->lanes;
    int64_t whole = schedule->choice.lanes == LANES_PAIRS ? lanes / 2 : lanes_hold_channels(schedule) ? lanes : 1;
    packing->width = round_up(schedule->tile.groups * schedule->tile.outputs, whole);
    packing->rows = packing->width;
    if (!has_weights(schedule)) return;
    int64_t blocks = ceil_div(schedule->units, schedule->block) * (schedule->units_are_groups ? 1 : geometry->groups);
    if (computes_integers(schedule->mode)) {
        derive_integer_packing(schedule, blocks);
        return;
    }
    derive_panel(schedule);
    packing->first_panel = geometry->has_bias ? round_up(blocks * packing->width, lanes) : 0;

    /* The last vector may start at any channel, and is always loaded whole. */
    packing->words = packing->first_panel + blocks * packing->panel + lanes - 1;
}

static bool stages_planes(const struct schedule *schedule) {
    enum lanes lanes = schedule->choice.lanes;
    if (lanes == LANES_PIXELS || lanes == LANES_TAPS || schedule->choice.staging == STAGE_WORDS) return true;
    bool broadcasts = lanes == LANES_CHANNELS && schedule->vector.groups == 1;
    return broadcasts && schedule->inner->input_stride == 1;
}

int64_t off_power_of_two(int64_t floats) {
    return floats % ((int64_t)8 * LINE_FLOATS) == 0 ? floats + LINE_FLOATS : floats;
}

bool reads_stage(const struct schedule *schedule, int level) {
    return schedule->choice.staging == STAGE_PLANE && level == schedule->outer_count - 1;
}

int64_t outer_input_stride(const struct schedule *schedule, int level) {
    return reads_stage(schedule, level) ? schedule->input.row : schedule->outer[level]->input_stride;
}

int copy_lanes(const struct vector_mode *mode) {
    return computes_integers(mode) ? mode->multiplier.copy_lanes : mode->lanes;
}

int64_t stage_room(const struct schedule *schedule) {
    if (schedule->machine.cpu->is_small) return SMALL_SCRATCH - 2 * CACHE_LINE;
    return schedule->choice.staging == STAGE_PLANE ? schedule->machine.cpu->l2_bytes / 4
                                                   : schedule->machine.cpu->l1_bytes / 2;
}

/* Floats are spread out to suit the cache. A dot product needs its inputs side by side. */
static int64_t spread(const struct schedule *schedule, int64_t elements) {
    if (counts_instructions(schedule)) return elements;
    return off_power_of_two(elements > schedule->mode->lanes ? round_up(elements, schedule->mode->lanes) : elements);
}

static void derive_staged_input(struct schedule *schedule) {
    struct tile_view *view = &schedule->input;
    int64_t lanes = schedule->mode->lanes, channels = chunk_inputs(schedule) * stacked_rows(schedule), size = 1;
    int64_t length = max64(1, span_inputs(schedule->inner, 0, schedule->span).length);
    if (computes_integers(schedule->mode)) derive_staged_type(schedule);
    view->is_planar = stages_planes(schedule);
    if (view->is_planar) {
        view->residues = schedule->choice.lanes == LANES_PIXELS ? schedule->inner->input_step : 1;
        view->pixel = next_stride(&size, round_up(ceil_div(length, view->residues), lanes));
        view->residue = next_stride(&size, view->residues);
        size = spread(schedule, size);
        view->channel = next_stride(&size, channels);
    } else {
        view->channel = next_stride(&size, spread(schedule, channels));
        view->pixel = next_stride(&size, length);
        view->slack =
            schedule->choice.lanes == LANES_DOTS && channels % schedule->vector.inputs ? schedule->vector.inputs : 0;
        size += view->slack;
    }
    view->row = size;
    for (int i = schedule->outer_count - 1;
         i >= 0 && schedule->choice.staging != STAGE_REDUCED && stacked_rows(schedule) == 1; i--) {
        const struct stencil_axis *axis = schedule->outer[i];
        view->outer[i] = reads_stage(schedule, i) ? axis->spacing * next_stride(&size, axis->sizes.input)
                                                  : next_stride(&size, axis_taps(axis));
    }

    /* With a vector to spare, the last pixels need no masked load. */
    schedule->staged_inputs = round_up(size + lanes, LINE_FLOATS);
}

void derive_views(struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    const struct stencil_axis *inner = schedule->inner;
    schedule->staged_inputs = schedule->staged_outputs = 0;
    schedule->input = (struct tile_view){.type = geometry->quantization.input.type,
                                         .zero_point = input_zero_point(geometry),
                                         .channel = geometry->input.channel,
                                         .pixel = inner->input_stride,
                                         .residues = 1};
    for (int i = 0; i < schedule->outer_count; i++)
        schedule->input.outer[i] = schedule->outer[i]->spacing * schedule->outer[i]->input_stride;
    if (schedule->choice.staging) derive_staged_input(schedule);

    schedule->output = (struct tile_view){.type = geometry->quantization.output.type,
                                          .channel = geometry->output.channel,
                                          .pixel = inner->output_stride,
                                          .residues = 1};
    if (!schedule->stages_output) return;
    schedule->output.channel = 1;
    schedule->output.pixel = schedule->packing.width;
    schedule->staged_outputs =
        round_up(schedule->span * inner->output_step, schedule->mode->lanes) * schedule->packing.width;
}
