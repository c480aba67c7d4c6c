#include "kernel/direct/workload.h"

#include "base/arith.h"

double mean_taps(const struct stencil_axis *axis) {
    return ratio(axis->sizes.kernel, axis->output_step);
}

double mean_outer_taps(const struct schedule *schedule) {
    double taps = 1;
    for (int i = 0; i < schedule->outer_count; i++) taps *= mean_taps(schedule->outer[i]);
    return taps;
}

int64_t spans_per_row(const struct schedule *schedule) {
    return ceil_div(axis_length(schedule->inner), schedule->span);
}

/* An edge output has half of its taps on average, or fewer. */
double real_share(const struct stencil_axis *axis) {
    struct phase phase = axis_phase(axis, 0);
    if (axis->border != BORDER_ZEROS || phase.taps == 0) return 1;
    int64_t real = 0, samples = min64(phase.taps, 8);
    for (int64_t sample = 0; sample < samples; sample++) {
        struct phase one_tap = phase;
        one_tap.origin = axis_position(axis, &phase, 0, (2 * sample + 1) * phase.taps / (2 * samples));
        one_tap.taps = 1;
        real += phase.outputs - axis_edge_outputs(axis, &one_tap);
    }
    return larger(0.05, ratio(real, samples * phase.outputs));
}

double inputs_per_step(const struct schedule *schedule, const struct tile_shape *shape, double steps) {
    int64_t apart = schedule->vector.pixels * schedule->inner->input_step;
    int64_t spacing = schedule->vector.taps * schedule->inner->spacing, common = gcd64(apart, spacing);
    double batch = larger(1, steps / (double)ceil_div((int64_t)steps + (steps < 1), shape->batch));
    double distinct = (shape->pixels - 1) * ratio(apart, common) + (batch - 1) * ratio(spacing, common) + 1;
    return shape->groups * smaller(shape->pixels * batch, distinct) / batch;
}

int64_t edge_tiles(const struct schedule *schedule) {
    const struct stencil_axis *inner = schedule->inner;
    struct phase phase = axis_phase(inner, 0);
    int64_t edges = schedule->choice.staging ? 0 : axis_edge_outputs(inner, &phase);
    int64_t tiles = ceil_div(edges, schedule->tile.pixels) + (edges > 0);
    return inner->border == BORDER_ZEROS ? min64(tiles, 4 * phase.taps) : tiles;
}

double partial_vectors(const struct schedule *schedule) {
    struct phase phase = axis_phase(schedule->inner, 0);
    int64_t lanes = schedule->mode->lanes;
    double edges = (double)min64(axis_edge_outputs(schedule->inner, &phase), 2) / 2 + (phase.outputs % lanes != 0);
    return smaller(1, edges / (double)ceil_div(phase.outputs, lanes));
}

static double block_of_tiles(const struct schedule *schedule, int64_t units, tile_price *price) {
    int64_t groups = schedule->units_are_groups ? units : 1;
    int64_t outputs = schedule->units_are_groups ? schedule->tile.outputs : units;
    double cycles = 0;
    for (int64_t left = axis_length(schedule->inner); left > 0;) {
        struct tiling tiling = next_tiles(schedule, left);
        struct tile_shape shape = shape_tile(schedule, groups, outputs, tiling.pixels);
        cycles += (double)tiling.count * price(schedule, &shape);
        left -= tiling.count * tiling.pixels;
    }
    return cycles * (double)schedule->inner->phases;
}

double row_of_tiles(const struct schedule *schedule, tile_price *price) {
    int64_t blocks = schedule->units / schedule->block, rest = schedule->units % schedule->block;
    return (double)blocks * block_of_tiles(schedule, schedule->block, price) +
           (rest ? block_of_tiles(schedule, rest, price) : 0);
}

double all_rows(const struct schedule *schedule, double row) {
    double all = row * (double)(schedule->units_are_groups ? 1 : schedule->geometry->groups);
    for (int i = 0; i < schedule->outer_count; i++)
        all *= (double)schedule->outer[i]->sizes.output *
               (stacked_rows(schedule) > 1 ? 1 : real_share(schedule->outer[i]));
    return all;
}
