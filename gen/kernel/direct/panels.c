#include "kernel/direct/panels.h"

#include "base/arith.h"
#include "kernel/derive.h"
#include "kernel/direct/scaling.h"

#include <string.h>

static int64_t run_size(const struct schedule *schedule, int64_t taps) {
    const struct packing *packing = &schedule->packing;
    int64_t inputs = row_inputs(schedule, 1), step = schedule->vector.inputs;
    int64_t length = schedule->joins_taps ? round_up(taps * inputs, step) : taps * round_up(inputs, step);
    return packing->correction + min64(saturating_mul(length, packing->width), MAX_ELEMENTS + 1);
}

/* The first few phases have one tap more than the others. */
int64_t phase_weights(const struct schedule *schedule, int64_t first_tap) {
    if (!computes_integers(schedule->mode)) return first_tap * schedule->packing.tap;
    const struct stencil_axis *inner = schedule->inner;
    int64_t taps = inner->sizes.kernel / inner->tap_step,
            longer = min64(first_tap, inner->sizes.kernel % inner->tap_step);
    return longer * run_size(schedule, taps + 1) + (first_tap - longer) * run_size(schedule, taps);
}

static int32_t weights_shift(const struct element_type *given, enum type packed) {
    if (packed != TYPE_INT8) return given->zero_point;
    return given->type == TYPE_UINT8 ? 128 : 0;
}

bool has_centred_weights(const struct geometry *geometry) {
    const struct element_type *given = &geometry->quantization.weights;
    return given->zero_point == weights_shift(given, TYPE_INT8);
}

static void derive_runs(struct schedule *schedule) {
    struct packing *packing = &schedule->packing;
    const struct stencil_axis *inner = schedule->inner;
    packing->corrects_bias = multiplies_bytes(schedule->mode) && outer_taps(schedule) == stacked_rows(schedule) &&
                             !schedule->geometry->transposed;
    packing->correction =
        multiplies_bytes(schedule->mode) && !packing->corrects_bias ? packing->width * (int64_t)sizeof(int32_t) : 0;
    packing->channel = schedule->vector.inputs;
    packing->input = packing->width;
    packing->next_tap = round_up(schedule->geometry->group_inputs, schedule->vector.inputs) * packing->width;
    packing->panel = min64(phase_weights(schedule, min64(inner->tap_step, inner->sizes.kernel)), MAX_ELEMENTS + 1);
    for (int i = schedule->outer_count - 1; i >= 0; i--)
        packing->outer[i] =
            stacked_rows(schedule) > 1 ? 0 : next_stride(&packing->panel, schedule->outer[i]->sizes.kernel);
}

/* A block's last vector may start at any channel, and its idle lanes must not meet the next row's large numbers. */
static int64_t row_words(const struct schedule *schedule) {
    const struct extent *tile = &schedule->tile, *vector = &schedule->vector;
    int64_t last = (ceil_div(tile->groups, vector->groups) - 1) * vector->groups * tile->outputs +
                   (ceil_div(tile->outputs, vector->outputs) - 1) * vector->outputs;
    return max64(schedule->packing.width, lanes_hold_channels(schedule) ? last + schedule->mode->lanes : 0);
}

/* A depthwise or a narrow pointwise tile uses each input so few times that taking the zero point off is a good share of
 * its work. The sums may wrap round on the way, which plain C does not allow. */
static bool reads_raw_inputs(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    return schedule->machine.cpu->is_small && schedule->mode->dialect && schedule->choice.lanes == LANES_CHANNELS &&
           !schedule->choice.staging && !schedule->loopless && !schedule->saves_code &&
           (geometry->group_inputs == 1 || axis_taps(schedule->inner) * outer_taps(schedule) == 1) &&
           !geometry->transposed && geometry->border == BORDER_ZEROS && input_zero_point(geometry) != 0 &&
           schedule->packing.zero_point == 0 && axis_taps(schedule->inner) <= SQUARE &&
           (outer_taps(schedule) == 1 || should_unroll_rows(schedule));
}

void derive_integer_packing(struct schedule *schedule, int64_t blocks) {
    const struct geometry *geometry = schedule->geometry;
    const struct element_type *given = &geometry->quantization.weights;
    struct packing *packing = &schedule->packing;
    int64_t lanes = schedule->mode->lanes;
    packing->type = schedule->saves_memory ? TYPE_INT8 : schedule->mode->multiplier.weights;
    packing->zero_point = given->zero_point - weights_shift(given, packing->type);
    derive_runs(schedule);
    packing->row = row_words(schedule);
    packing->rows = packing->row * (1 + channel_scaling(geometry, 0).count);
    packing->corrected_bias = reads_raw_inputs(schedule) ? packing->rows : 0;
    packing->corrects_bias |= packing->corrected_bias > 0;
    if (packing->corrected_bias) packing->rows += packing->row;
    packing->first_panel = round_up(blocks * packing->rows, lanes);
    int64_t elements = min64(blocks * packing->panel + lanes - 1, 4 * MAX_ELEMENTS + 1);
    packing->words = packing->first_panel + ceil_div(elements * type_bytes(packing->type), sizeof(int32_t));
    if (packing->panel > MAX_ELEMENTS) packing->words = INT64_MAX;
}

struct panels make_panels(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    const struct stencil_axis *inner = schedule->inner;
    struct panels panels = {.packing = schedule->packing,
                            .lanes = schedule->mode->lanes,
                            .step = schedule->vector.inputs,
                            .depth = schedule->mode->multiplier.depth,
                            .block = schedule->tile.groups * schedule->tile.outputs,
                            .joins_groups = schedule->units_are_groups,
                            .given = geometry->quantization.weights.type,
                            .shift = weights_shift(&geometry->quantization.weights, schedule->packing.type),
                            .groups = geometry->groups,
                            .outputs = geometry->group_outputs,
                            .inputs = geometry->group_inputs,
                            .strides = geometry->weights,
                            .origin = schedule->stencil->weights_origin,
                            .tap_step = inner->tap_step,
                            .outer = {{1, 0}, {1, 0}, {1, 0}},
                            .stack = {1, 0},
                            .inner = {inner->sizes.kernel, inner->weights_stride},
                            .tap_rounding = schedule->joins_taps ? 1 : schedule->vector.inputs,
                            .input_zero_point = schedule->input.zero_point};
    for (int i = 0; i < schedule->outer_count; i++)
        panels.outer[i] = (struct tap_axis){schedule->outer[i]->sizes.kernel, schedule->outer[i]->weights_stride};
    if (stacked_rows(schedule) == 1) return panels;
    panels.stack = panels.outer[schedule->outer_count - 1];
    panels.outer[schedule->outer_count - 1].count = 1;
    return panels;
}

struct slot {
    int64_t block, lane;
};

static struct slot slot_of(const struct panels *panels, int64_t channel) {
    int64_t group = panels->joins_groups ? 0 : channel / panels->outputs, within = channel - group * panels->outputs;
    return (struct slot){group * ceil_div(panels->outputs, panels->block) + within / panels->block,
                         within % panels->block};
}

void pack_scalings(const struct panels *panels, const struct geometry *geometry, int32_t *words) {
    for (int64_t channel = 0; channel < panels->groups * panels->outputs; channel++) {
        struct slot slot = slot_of(panels, channel);
        struct scaling scaling = channel_scaling(geometry, channel);
        for (int i = 0; i < scaling.count; i++)
            words[slot.block * panels->packing.rows + (i + 1) * panels->packing.row + slot.lane] =
                scaling.steps[i].parameter;
    }
}

/* Where a lane's `k`-th weight lies in a run. */
static int64_t place_in_run(const struct panels *panels, int64_t lane, int64_t k) {
    int64_t in_step = k & (panels->step - 1), in_depth = k & (panels->depth - 1),
            in_vector = lane & (panels->lanes - 1);
    return panels->packing.correction + (k - in_step) * panels->packing.width + (lane - in_vector) * panels->step +
           (in_step - in_depth) * panels->lanes + in_vector * panels->depth + in_depth;
}

struct filter_packer {
    const struct panels *panels;
    const void *weights;
    void *packed;
    int64_t lane, run;   /* the latter is where the next run starts */
    uint32_t correction; /* of all runs so far */
};

/* One tap's weights, from the run's `k`-th on. Gives their sum. */
static int64_t pack_inputs(const struct filter_packer *filter, int64_t from, int64_t k) {
    const struct panels *panels = filter->panels;
    enum type type = panels->packing.type;
    int64_t sum = 0;
    for (int64_t c = 0; c < panels->inputs; c++) {
        int32_t weight =
            (int32_t)element_at(filter->weights, panels->given, from + c * panels->strides.input) - panels->shift;
        sum += weight;
        set_element(filter->packed, type, filter->run + place_in_run(panels, filter->lane, k + c),
                    type == TYPE_INT32 ? (uint16_t)weight : weight);
    }
    return sum;
}

static void pack_run(struct filter_packer *filter, int64_t row, int64_t first_tap) {
    const struct panels *panels = filter->panels;
    const struct packing *packing = &panels->packing;
    int64_t k = 0, sum = 0;
    for (int64_t tap = first_tap; tap < panels->inner.count; tap += panels->tap_step) {
        for (int64_t level = 0; level < panels->stack.count; level++, k += panels->inputs)
            sum += pack_inputs(filter, row + tap * panels->inner.stride + level * panels->stack.stride, k);
        k = round_up(k, panels->tap_rounding);
    }
    uint32_t correction = (uint32_t)(-panels->input_zero_point * sum);
    for (int byte = 0; byte < 4 && packing->correction; byte++)
        ((uint8_t *)filter->packed)[filter->run + 4 * filter->lane + byte] = (uint8_t)(correction >> 8 * byte);
    filter->correction += correction;
    filter->run += packing->correction + round_up(k, panels->step) * packing->width;
}

static void pack_rows(struct filter_packer *filter, int level, int64_t from) {
    const struct panels *panels = filter->panels;
    if (level == MAX_OUTER_AXES) {
        for (int64_t tap = 0; tap < min64(panels->tap_step, panels->inner.count); tap++) pack_run(filter, from, tap);
        return;
    }
    for (int64_t tap = 0; tap < panels->outer[level].count; tap++)
        pack_rows(filter, level + 1, from + tap * panels->outer[level].stride);
}

void pack_integers(const struct panels *panels, const void *weights, const int32_t *bias, int32_t *words) {
    const struct packing *packing = &panels->packing;
    void *packed = words + packing->first_panel;
    memset(packed, packing->zero_point, (size_t)(packing->words - packing->first_panel) * sizeof *words);
    for (int64_t channel = 0; channel < panels->groups * panels->outputs; channel++) {
        struct slot slot = slot_of(panels, channel);
        struct filter_packer filter = {panels, weights, packed, slot.lane, slot.block * packing->panel, 0};
        pack_rows(&filter, 0,
                  panels->origin + channel / panels->outputs * panels->strides.group +
                      channel % panels->outputs * panels->strides.output);
        int32_t *own = &words[slot.block * packing->rows + slot.lane];
        *own = bias ? bias[channel] : 0;
        if (packing->corrects_bias) own[packing->corrected_bias] = (int32_t)((uint32_t)*own + filter.correction);
    }
}
