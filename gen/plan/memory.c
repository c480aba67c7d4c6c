/* Where things lie: the packed weights, the staging buffers, and the tensors as tiles see them. */
#include "base/arith.h"
#include "plan/derive.h"

/* Strides are handed out from the innermost outwards. */
static int64_t next_stride(int64_t *size, int64_t count) {
    int64_t stride = *size;
    *size = min64(saturating_mul(stride, count), MAX_ELEMENTS + 1);
    return stride;
}

/* Whatever the lanes hold lies side by side, in whole vectors; the rest follows in the order of the tile's loops. */
static void derive_panel(struct schedule *schedule) {
    struct packing *packing = &schedule->packing;
    int64_t inputs = round_up(schedule->stencil->geometry->group_inputs, schedule->vector.inputs);
    int64_t taps = round_up(schedule->inner->axis.kernel, schedule->vector.taps), size = 1;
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
        packing->outer[i] = next_stride(&size, schedule->outer[i]->axis.kernel);
    packing->panel = size;
}

void derive_packing(struct schedule *schedule) {
    const struct geometry *geometry = schedule->stencil->geometry;
    struct packing *packing = &schedule->packing;
    int64_t lanes = schedule->target->lanes;
    packing->width =
        round_up(schedule->tile.groups * schedule->tile.outputs, schedule->choice.lanes == LANES_CHANNELS ? lanes : 1);
    if (!has_weights(schedule)) return;
    derive_panel(schedule);
    int64_t blocks = ceil_div(schedule->units, schedule->block) * (schedule->units_are_groups ? 1 : geometry->groups);
    packing->first_panel = geometry->has_bias ? round_up(blocks * packing->width, lanes) : 0;

    /* The last vector may start at any channel, and is always loaded whole. */
    packing->floats = packing->first_panel + blocks * packing->panel + lanes - 1;
}

struct window span_window(const struct walk *walk, int64_t first, int64_t count) {
    int64_t start = INT64_MAX, end = INT64_MIN;
    for (int64_t index = 0; index < walk->phases; index++) {
        struct phase phase = walk_phase(walk, index);
        if (phase.taps == 0) continue;
        start = min64(start, walk_position(walk, &phase, first, 0));
        end = max64(end, walk_position(walk, &phase, first + count - 1, phase.taps - 1) + 1);
    }
    return start < end ? (struct window){start, end - start} : (struct window){0, 0};
}

static bool stages_planes(const struct schedule *schedule) {
    enum lanes lanes = schedule->choice.lanes;
    if (lanes == LANES_PIXELS || lanes == LANES_TAPS) return true;
    bool broadcasts = lanes == LANES_CHANNELS && schedule->vector.groups == 1;
    return broadcasts && schedule->inner->input_stride == 1;
}

int64_t off_power_of_two(int64_t floats) {
    return floats % ((int64_t)8 * LINE_FLOATS) == 0 ? floats + LINE_FLOATS : floats;
}

bool walks_stage(const struct schedule *schedule, int level) {
    return schedule->choice.staging == STAGE_PLANE && level == schedule->outer_count - 1;
}

int64_t outer_input_stride(const struct schedule *schedule, int level) {
    return walks_stage(schedule, level) ? schedule->input.row : schedule->outer[level]->input_stride;
}

static void derive_staged_input(struct schedule *schedule) {
    struct view *view = &schedule->input;
    int64_t lanes = schedule->target->lanes, channels = chunk_inputs(schedule), size = 1;
    int64_t length = max64(1, span_window(schedule->inner, 0, schedule->span).length);
    if (stages_planes(schedule)) {
        view->residues = schedule->choice.lanes == LANES_PIXELS ? schedule->inner->input_step : 1;
        view->pixel = next_stride(&size, round_up(ceil_div(length, view->residues), lanes));
        view->residue = next_stride(&size, view->residues);
        size = off_power_of_two(size);
        view->channel = next_stride(&size, channels);
    } else {
        view->channel = next_stride(&size, off_power_of_two(channels > lanes ? round_up(channels, lanes) : channels));
        view->pixel = next_stride(&size, length);
    }
    view->row = size;
    for (int i = schedule->outer_count - 1; i >= 0 && schedule->choice.staging != STAGE_REDUCED; i--) {
        const struct walk *walk = schedule->outer[i];
        view->outer[i] = walks_stage(schedule, i) ? walk->spacing * next_stride(&size, walk->axis.input)
                                                  : next_stride(&size, walk_taps(walk));
    }

    /* With a vector to spare, the last pixels need no masked load. */
    schedule->staged_inputs = round_up(size + lanes, LINE_FLOATS);
}

void derive_views(struct schedule *schedule) {
    const struct geometry *geometry = schedule->stencil->geometry;
    const struct walk *inner = schedule->inner;
    schedule->staged_inputs = schedule->staged_outputs = 0;
    schedule->input = (struct view){.channel = geometry->input.channel, .pixel = inner->input_stride, .residues = 1};
    for (int i = 0; i < schedule->outer_count; i++)
        schedule->input.outer[i] = schedule->outer[i]->spacing * schedule->outer[i]->input_stride;
    if (schedule->choice.staging) derive_staged_input(schedule);

    schedule->output = (struct view){.channel = geometry->output.channel, .pixel = inner->output_stride, .residues = 1};
    if (!schedule->stages_output) return;
    schedule->output.channel = 1;
    schedule->output.pixel = schedule->packing.width;
    schedule->staged_outputs =
        round_up(schedule->span * inner->output_step, schedule->target->lanes) * schedule->packing.width;
}

/* Callers align buffers only as malloc does, so each has room to start its contents on a cache line. */
static int64_t aligned_bytes(int64_t floats) {
    return floats > 0 ? round_up(floats * (int64_t)sizeof(float), CACHE_LINE) + CACHE_LINE : 0;
}

int64_t packed_bytes(const struct schedule *schedule) {
    return schedule->stencil->geometry->baked_weights ? 0 : aligned_bytes(schedule->packing.floats);
}

int64_t part_scratch_bytes(const struct schedule *schedule) {
    return aligned_bytes(schedule->staged_inputs + schedule->staged_outputs);
}

int64_t scratch_bytes(const struct schedule *schedule, const struct options *options) {
    return options->threads * part_scratch_bytes(schedule);
}
