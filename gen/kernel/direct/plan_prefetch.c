/* Where tiles should ask the cache for data ahead of its use. */
#include "base/arith.h"
#include "kernel/derive.h"

enum {
    FEW_TILES = 12, /* with more to each weight, the first one's wait costs less than the instructions would */
};

static bool exceeds(const struct schedule *schedule, int64_t floats, int64_t l2_halves) {
    return floats * (int64_t)sizeof(float) > schedule->machine.cpu->l2_bytes / 2 * l2_halves;
}

void prefetch_large_weights(struct schedule *schedule, int64_t distance, int64_t share) {
    if (!schedule->mode->has_prefetch || !exceeds(schedule, schedule->packing.words, 4)) return;
    schedule->prefetching.weights = distance;
    schedule->prefetching.share = share;
    schedule->packing.words += 2 * distance; /* what the last block points at has to exist */
}

static void prefetch_weights(struct schedule *schedule) {
    int64_t pixels = 1;
    for (int i = 0; i < schedule->stencil->axis_count; i++) pixels *= axis_length(&schedule->stencil->axes[i]);

    /* A single pixel does nothing but read the weights in order, which the CPU foresees well enough. */
    if (schedule->choice.lanes == LANES_CHANNELS && pixels > 1 && pixels <= FEW_TILES * schedule->tile.pixels)
        prefetch_large_weights(schedule, PREFETCH_FLOATS / 2, schedule->packing.input);
}

/* With more than one row of taps, there is arithmetic enough to hide the misses. */
static void prefetch_inputs(struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    const struct stencil_axis *inner = schedule->inner;
    if (schedule->choice.staging || outer_taps(schedule) > 1 || inner->input_step > axis_taps(inner) ||
        !exceeds(schedule, shape_count(&geometry->input_shape), 1))
        return;
    schedule->prefetching.next_tile = geometry->input.channel == 1 && inner->input_stride == geometry->group_inputs;

    /* One hint for each step of a tile is all that there is room for. */
    schedule->prefetching.next_line = schedule->vector.pixels > 1 && inner->input_stride == 1 &&
                                      schedule->tile.pixels * inner->input_step == LINE_FLOATS &&
                                      exceeds(schedule, shape_count(&geometry->input_shape), 4);
}

static void prefetch_outputs(struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    const struct stencil_axis *inner = schedule->inner;
    int64_t floats = shape_count(&geometry->output_shape);
    schedule->prefetching.output_planes = schedule->stages_output && exceeds(schedule, floats, 1);
    if (inner->phases > 1 && geometry->output.channel == 1 && schedule->vector.pixels == 1 &&
        exceeds(schedule, floats, 8))
        schedule->prefetching.output =
            round_up(PREFETCH_FLOATS / 2, schedule->tile.pixels * inner->output_step * inner->output_stride);
}

void derive_prefetching(struct schedule *schedule) {
    schedule->prefetching = (struct prefetching){0};
    if (schedule->loopless || !schedule->mode->has_prefetch) return;
    prefetch_weights(schedule);
    prefetch_inputs(schedule);
    prefetch_outputs(schedule);
}
