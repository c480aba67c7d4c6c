/* What follows directly from a schedule's fields. */
#include "base/arith.h"
#include "kernel/derive.h"

bool has_weights(const struct schedule *schedule) {
    return schedule->geometry->reduction == REDUCE_PRODUCTS;
}

bool counts_instructions(const struct schedule *schedule) {
    return schedule->machine.cpu->is_small || computes_integers(schedule->mode);
}

bool lanes_hold_channels(const struct schedule *schedule) {
    return schedule->choice.lanes == LANES_CHANNELS || schedule->choice.lanes == LANES_DOTS;
}

bool reduces_lanes(const struct schedule *schedule) {
    enum lanes lanes = schedule->choice.lanes;
    return lanes == LANES_INPUTS || lanes == LANES_TAPS || lanes == LANES_PAIRS;
}

int64_t stacked_rows(const struct schedule *schedule) {
    return schedule->choice.staging == STAGE_STACKED ? outer_taps(schedule) : 1;
}

int64_t row_inputs(const struct schedule *schedule, int64_t taps) {
    return schedule->geometry->group_inputs * stacked_rows(schedule) * (schedule->joins_taps ? taps : 1);
}

int64_t outer_taps(const struct schedule *schedule) {
    int64_t taps = 1;
    for (int i = 0; i < schedule->outer_count; i++) taps *= axis_taps(schedule->outer[i]);
    return taps;
}

int64_t chunk_inputs(const struct schedule *schedule) {
    return schedule->geometry->group_inputs * (schedule->units_are_groups ? schedule->chunk : 1);
}

int64_t next_stride(int64_t *size, int64_t count) {
    int64_t stride = *size;
    *size = min64(saturating_mul(stride, count), MAX_ELEMENTS + 1);
    return stride;
}

bool multiplies_bytes(const struct vector_mode *mode) {
    return mode->multiplier.step > 1 && type_bytes(mode->multiplier.staged) == 1;
}

/* A maximum is taken of signed bytes. An average is of the stored values, and counted padding holds the zero point. */
int32_t input_zero_point(const struct geometry *geometry) {
    const struct element_type *input = &geometry->quantization.input;
    if (geometry->reduction == REDUCE_MAX) return input->type == TYPE_UINT8 ? 128 : 0;
    return geometry->reduction == REDUCE_PRODUCTS || geometry->counts_padding ? input->zero_point : 0;
}

enum type staged_type(const struct schedule *schedule) {
    return schedule->choice.staging == STAGE_WORDS ? TYPE_INT32 : schedule->mode->multiplier.staged;
}

/* Where instructions count, the loop over a few short rows of taps is a good share of them. */
bool should_unroll_rows(const struct schedule *schedule) {
    enum { FEW_TAPS = 3, FEW_EDGES = 2 };
    if (!counts_instructions(schedule) || schedule->saves_code || row_inputs(schedule, 1) > 1) return false;
    for (int i = 0; i < schedule->outer_count; i++) {
        const struct stencil_axis *axis = schedule->outer[i];
        struct phase phase = axis_phase(axis, 0);
        if (axis->phases > 1 || has_filled_padding(axis) || axis_edge_outputs(axis, &phase) > FEW_EDGES) return false;
    }
    return outer_taps(schedule) > 1 && outer_taps(schedule) <= FEW_TAPS && axis_taps(schedule->inner) <= FEW_TAPS;
}
