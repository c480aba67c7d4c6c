/* What the algorithm by patches costs. */
#include "base/arith.h"
#include "plan/cost.h"

double K[64] = {12, 1.5, 26, 9, 4, 0.6, 7, 2, 2, 4, 15, 0.3, 8, 1, 0.75, 0.5, 3, 0.3, 1, 5, 1, 0.1, 0.4, 1.2, 5, 1.25, 6, 0.25, 26, 26, 7, 2.5, 26, 11, 1.1, 8, 0.75, 0.3, 1.5, 26, 3, 32, 16, 48, 0.5, 1.2, 12, 8, 0.3, 1};

static const struct geometry *geometry_of(const struct schedule *schedule) {
    return schedule->stencil->geometry;
}

static double vectors_for(const struct schedule *schedule, int64_t floats) {
    return (double)ceil_div(floats, schedule->target->lanes);
}

static double bytes_of(int64_t floats) {
    return (double)floats * sizeof(float);
}

/* A last, narrower chunk counts for less. */
static double chunks_per_bundle(const struct schedule *schedule) {
    const struct bundling *bundling = &schedule->bundling;
    return (double)bundling->outer_phases * vectors_for(schedule, geometry_of(schedule)->group_outputs) /
           vectors_for(schedule, bundling->chunk);
}

/* One point of one chunk, with everything in L2. */
static double product_cycles(const struct schedule *schedule, int64_t patches) {
    const struct bundling *bundling = &schedule->bundling;
    double tiles = (double)ceil_div(patches, schedule->tile.pixels), depth = (double)bundling->depth;
    double blocks = (double)ceil_div(bundling->width, schedule->block);
    double pixels = (double)patches / tiles, vectors = vectors_for(schedule, bundling->width) / blocks;
    double sums = pixels * vectors, loads = pixels + vectors;
    double step = both(both(sums / 2, LATENCY), K[45] * larger(loads / 2, (sums + loads + 1) / ISSUE_WIDTH));

    double inputs = bytes_of(patches * bundling->depth), panel = bytes_of(schedule->packing.panel);
    double l1 = (double)schedule->target->l1_bytes, tile_inputs = inputs / tiles;
    double traffic = K[49] * bytes_of(patches * bundling->width) + inputs * (1 + (blocks - 1) * lost_share(inputs + panel, K[14] * l1)) +
                     blocks * panel * (1 + (tiles - 1) * lost_share(panel + 2 * tile_inputs, K[15] * l1));
    return both(K[13] * tiles * blocks * (depth * step + K[1] * sums + K[0]), traffic / K[2]);
}

/* What one bundle's products bring from beyond L2. */
static double product_traffic(const struct schedule *schedule, int64_t patches) {
    const struct bundling *bundling = &schedule->bundling;
    double l2 = (double)schedule->target->l2_bytes, chunks = chunks_per_bundle(schedule);
    double weights = bytes_of(bundling->points * point_floats(schedule));
    double points = bytes_of(bundling->points * patches * bundling->depth);
    double products = bytes_of(bundling->points * patches * bundling->width);
    double all_weights = bytes_of(schedule->packing.floats);
    double bandwidth = K[3] + (K[4] - K[3]) * smaller(1, all_weights / (32 * l2));
    return chunks * (weights * lost_share(chunks * weights + points + products, K[5] * l2) / bandwidth +
                     (points + K[18] * products) * lost_share(weights + points + products, K[5] * l2) / K[6]);
}

/* Lines of channels, each with a load and a store for every point. A partial vector is stored in pieces. */
static double pass_cycles(const struct schedule *schedule, double lines, int64_t channels, int points, double each) {
    double vectors = vectors_for(schedule, channels) + (channels < schedule->target->lanes ? K[17] : channels % schedule->target->lanes ? K[48] : 0);
    return lines * (vectors * each * points + K[9]);
}

static double calls_per_row(const struct schedule *schedule) {
    const struct patching *columns = &schedule->bundling.axes[COLUMNS];
    return K[10] * (double)(columns->cell > 1 ? ceil_div(schedule->bundling.extents[COLUMNS], columns->cell) + 1 : 2);
}

/* One row of a bundle's patches. */
static double gather_cycles(const struct schedule *schedule) {
    const struct bundling *bundling = &schedule->bundling;
    const struct patching *rows = &bundling->axes[ROWS], *columns = &bundling->axes[COLUMNS];
    const struct buffer *buffer = &bundling->input_rows;
    int64_t channels = geometry_of(schedule)->group_inputs;
    int64_t pixels = min64(buffer->line / max64(1, buffer->item), columns->walk.axis.input);
    double lines = (double)(rows->points * bundling->extents[COLUMNS]);
    double cycles = (double)columns->pieces * (pass_cycles(schedule, lines, channels, columns->points, K[7]) + calls_per_row(schedule));
    if (rows->points > 1) cycles += pass_cycles(schedule, 1, pixels * channels, rows->points, K[7]);
    if (geometry_of(schedule)->input.channel != 1) {
        bool gathers = channels < schedule->target->lanes || pixels < QUAD;
        cycles += rows->points * (K[11] * (double)(pixels * channels) * (gathers ? K[16] : 1) + K[20] * (double)channels);
    }
    return cycles * ratio(bundling->pieces, columns->pieces);
}

/* One row of one chunk. */
static double scatter_cycles(const struct schedule *schedule) {
    const struct geometry *geometry = geometry_of(schedule);
    const struct bundling *bundling = &schedule->bundling;
    const struct patching *rows = &bundling->axes[ROWS], *columns = &bundling->axes[COLUMNS];
    int64_t patches = bundling->extents[COLUMNS], channels = bundling->chunk;
    int64_t pixels = min64(patches * columns->form.outputs * columns->phases, columns->walk.axis.output);
    double lines = (double)(rows->points * patches);
    double cycles = (double)columns->phases * (pass_cycles(schedule, lines, channels, columns->points, K[8]) + calls_per_row(schedule));
    if (rows->points > 1) cycles += pass_cycles(schedule, (double)pixels, channels, rows->points, K[8]);

    /* Each run of outputs that a large tensor gets in one go starts with a miss. */
    double missed = lost_share(bytes_of(shape_count(&geometry->output_shape)), (double)schedule->target->l2_bytes);
    if (geometry->output.channel == 1)
        return cycles + (bundling->chunks > 1 ? K[12] * missed * (double)(rows->form.outputs * pixels) : 0);
    return cycles + rows->form.outputs * (double)channels * (K[11] * (double)round_up(pixels, schedule->target->lanes) + K[19] * missed);
}

static double bundle_cycles(const struct schedule *schedule, int64_t patches) {
    const struct bundling *bundling = &schedule->bundling;
    double chunks = chunks_per_bundle(schedule), rows = ratio(patches, bundling->extents[COLUMNS]);
    double products = chunks * (double)bundling->points * product_cycles(schedule, patches);
    return both(products, product_traffic(schedule, patches)) + K[21] * product_traffic(schedule, patches) +
           rows * (gather_cycles(schedule) + chunks * scatter_cycles(schedule));
}

static double all_patches(const struct schedule *schedule) {
    double patches = (double)geometry_of(schedule)->groups;
    for (int level = 0; level < ROLE_COUNT; level++) patches *= (double)schedule->bundling.axes[level].count;
    return patches;
}

/* Bundles are cut from one axis, whose last may be smaller. */
double patches_cycles(const struct schedule *schedule) {
    const struct bundling *bundling = &schedule->bundling;
    int level = COLUMNS;
    while (level > 0 && bundling->extents[level] == bundling->axes[level].count) level--;
    int64_t extent = bundling->extents[level], count = bundling->axes[level].count;
    int64_t slice = bundling->patches / extent, whole = count / extent, rest = count % extent;
    double cycles = (double)whole * bundle_cycles(schedule, bundling->patches) + (rest ? bundle_cycles(schedule, rest * slice) : 0);
    return cycles * all_patches(schedule) / (double)(count * slice);
}

double least_patches_cycles(const struct schedule *schedule) {
    const struct geometry *geometry = geometry_of(schedule);
    const struct bundling *bundling = &schedule->bundling;
    double inputs = (double)bundling->pieces * vectors_for(schedule, geometry->group_inputs);
    double outputs = (double)bundling->outer_phases * vectors_for(schedule, bundling->axes[COLUMNS].phases * geometry->group_outputs);
    return all_patches(schedule) * (double)bundling->points * (K[13] * outputs * ((double)bundling->depth * 0.6 + K[1] + K[8]) + K[7] * inputs);
}
