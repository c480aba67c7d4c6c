/* What the algorithm by patches costs. */
#include "kernel/cost.h"
#include "base/arith.h"

/* What must be gained to be worth the rounding, and each further copy's worth of weights. Baked ones cost more, since
 * they are compiled and stored. */
static const double ROUNDING_PRICE = 0.02, WEIGHTS_PRICE = 0.003, BAKED_WEIGHTS_PRICE = 0.04;

static double vectors_for(const struct schedule *schedule, int64_t floats) {
    return (double)ceil_div(floats, schedule->mode->lanes);
}

/* A last, narrower chunk counts for less. */
static double chunks_per_bundle(const struct schedule *schedule) {
    const struct bundling *bundling = &schedule->bundling;
    return (double)bundling->outer_phases * vectors_for(schedule, schedule->geometry->group_outputs) /
           vectors_for(schedule, bundling->chunk);
}

static double tile_cycles(const struct schedule *schedule, double pixels, int64_t vectors) {
    const struct costs *costs = costs_of(schedule);
    double sums = pixels * (double)vectors, loads = pixels + (double)vectors;
    double step = both(costs, both(costs, sums / 2, costs->latency),
                       larger(loads * costs->product_load, (sums + loads + 1) * costs->product_issue));
    return costs->product * (double)schedule->bundling.depth * step + sums + costs->call;
}

/* One point of one chunk, with everything in L2. */
static double product_cycles(const struct schedule *schedule, int64_t patches) {
    const struct costs *costs = costs_of(schedule);
    const struct bundling *bundling = &schedule->bundling;
    double tiles = (double)ceil_div(patches, schedule->tile.pixels), pixels = (double)patches / tiles;
    int64_t vectors = schedule->choice.channel_vectors, whole = bundling->width / schedule->block;
    int64_t rest = bundling->width % schedule->block / schedule->mode->lanes;
    double cycles =
        (double)whole * tile_cycles(schedule, pixels, vectors) + (rest ? tile_cycles(schedule, pixels, rest) : 0);

    double inputs = bytes_of(patches * bundling->depth), panel = bytes_of(schedule->packing.panel);
    double l1 = (double)schedule->machine.cpu->l1_bytes, blocks = (double)(whole + (rest > 0));
    double traffic =
        bytes_of(patches * bundling->width) / 2 +
        inputs * (1 + (blocks - 1) * lost_share(inputs + panel, costs->product_l1_share * l1)) +
        blocks * panel * (1 + (tiles - 1) * lost_share(panel + 2 * inputs / tiles, costs->product_l1_share * l1));
    return both(costs, tiles * cycles, traffic / costs->product_l2_rate);
}

/* What one bundle's products bring from beyond L2. */
static double product_traffic(const struct schedule *schedule, int64_t patches) {
    const struct costs *costs = costs_of(schedule);
    const struct bundling *bundling = &schedule->bundling;
    double l2 = (double)schedule->machine.cpu->l2_bytes, chunks = chunks_per_bundle(schedule);
    double weights = bytes_of(bundling->points * point_floats(schedule));
    double points = bytes_of(bundling->points * patches * bundling->depth);
    double products = bytes_of(bundling->points * patches * bundling->width);
    double all_weights = bytes_of(schedule->packing.words);
    double bandwidth = costs->product_stream_rate +
                       (costs->memory_rate - costs->product_stream_rate) * smaller(1, all_weights / (32 * l2));
    return chunks *
           (weights * lost_share(chunks * weights + points + products, costs->product_l2_share * l2) / bandwidth +
            (points + products) * lost_share(weights + points + products, costs->product_l2_share * l2) /
                costs->product_l3_rate);
}

/* Lines of channels, each with a load and a store for every point. A last, partial vector costs more than a whole. */
static double pass_cycles(const struct schedule *schedule, double lines, int64_t channels, int points,
                          double bandwidth) {
    int64_t lanes = schedule->mode->lanes;
    double vectors = vectors_for(schedule, channels) + (channels % lanes ? 0.3 : 0);
    return lines * points * vectors * bytes_of(lanes) / bandwidth;
}

static double call_cycles(const struct schedule *schedule) {
    const struct costs *costs = costs_of(schedule);
    const struct patching *columns = &schedule->bundling.axes[COLUMNS];
    return costs->pass_call *
           (double)(columns->cell > 1 ? ceil_div(schedule->bundling.extents[COLUMNS], columns->cell) : 1);
}

/* One row of a bundle's patches. */
static double gather_cycles(const struct schedule *schedule) {
    const struct costs *costs = costs_of(schedule);
    const struct bundling *bundling = &schedule->bundling;
    const struct patching *rows = &bundling->axes[ROWS], *columns = &bundling->axes[COLUMNS];
    const struct point_buffer *buffer = &bundling->input_rows;
    int64_t channels = schedule->geometry->group_inputs;
    int64_t pixels = min64(buffer->line / max64(1, buffer->item), columns->whole.sizes.input);
    double lines = (double)(rows->points * bundling->extents[COLUMNS]);
    double cycles =
        (double)columns->pieces *
        (pass_cycles(schedule, lines, channels, columns->points, costs->gather_rate) + call_cycles(schedule));
    if (rows->points > 1) cycles += pass_cycles(schedule, 1, pixels * channels, rows->points, costs->gather_rate);
    if (schedule->geometry->input.channel != 1) {
        bool gathers = channels < schedule->mode->lanes || pixels < QUAD;
        cycles += rows->points * bytes_of((pixels + 2) * channels) / costs->transpose_rate * (gathers ? 2 : 1);
    }
    return cycles * ratio(bundling->pieces, columns->pieces);
}

/* One row of one chunk. */
static double scatter_cycles(const struct schedule *schedule) {
    const struct costs *costs = costs_of(schedule);
    const struct geometry *geometry = schedule->geometry;
    const struct bundling *bundling = &schedule->bundling;
    const struct patching *rows = &bundling->axes[ROWS], *columns = &bundling->axes[COLUMNS];
    int64_t patches = bundling->extents[COLUMNS], channels = bundling->chunk;
    int64_t pixels = min64(patches * columns->variant.outputs * columns->phases, columns->whole.sizes.output);
    double lines = (double)(rows->points * patches);
    double cycles =
        (double)columns->phases *
        (pass_cycles(schedule, lines, channels, columns->points, costs->scatter_rate) + call_cycles(schedule));
    if (rows->points > 1) cycles += pass_cycles(schedule, (double)pixels, channels, rows->points, costs->scatter_rate);

    /* Each run of outputs that a large tensor gets in one go starts with a miss. */
    double missed = lost_share(bytes_of(shape_count(&geometry->output_shape)), (double)schedule->machine.cpu->l2_bytes);
    if (geometry->output.channel == 1)
        return cycles +
               (bundling->chunks > 1 ? costs->output_miss * missed * (double)(rows->variant.outputs * pixels) : 0);
    return cycles +
           rows->variant.outputs * (double)channels *
               (bytes_of(round_up(pixels, schedule->mode->lanes)) / costs->transpose_rate + costs->plane_miss * missed);
}

static double bundle_cycles(const struct schedule *schedule, int64_t patches) {
    const struct costs *costs = costs_of(schedule);
    const struct bundling *bundling = &schedule->bundling;
    double chunks = chunks_per_bundle(schedule), rows = ratio(patches, bundling->extents[COLUMNS]);
    double products = chunks * (double)bundling->points * product_cycles(schedule, patches);
    return both(costs, products, product_traffic(schedule, patches)) +
           rows * (gather_cycles(schedule) + chunks * scatter_cycles(schedule));
}

static double all_patches(const struct schedule *schedule) {
    double patches = (double)schedule->geometry->groups;
    for (int level = 0; level < ROLE_COUNT; level++) patches *= (double)schedule->bundling.axes[level].count;
    return patches;
}

/* How much longer the slowest of some parts takes than an even share would. */
static double imbalance(int64_t shares, int64_t parts) {
    return ratio(round_up(shares, parts), shares);
}

/* A part gets whole chunks, and gathers each bundle that it has any of. Even a kernel that is planned for one thread
 * may be called in parts, which is worth a little. */
static double divided(const struct schedule *schedule, double cycles, int64_t bundles) {
    enum { LIKELY_PARTS = 8 };
    const struct bundling *bundling = &schedule->bundling;
    int64_t shares = bundles * bundling->outer_phases * bundling->chunks;
    if (schedule->parts == 1) return cycles * (1 + (imbalance(shares, LIKELY_PARTS) - 1) / 100);
    double gather = gather_cycles(schedule) * ratio(bundling->patches, bundling->extents[COLUMNS]);
    return cycles * imbalance(shares, schedule->parts) +
           (bundles % schedule->parts ? (schedule->parts - 1) * gather : 0);
}

static double handicap(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    if (!is_transformed(&schedule->choice)) return 1;
    double growth = ratio(schedule->packing.words, shape_count(&geometry->weights_shape));
    return 1 + ROUNDING_PRICE + growth * (geometry->baked_weights ? BAKED_WEIGHTS_PRICE : WEIGHTS_PRICE);
}

/* Bundles are cut from one axis, whose last may be smaller. */
double patches_cycles(const struct schedule *schedule) {
    const struct bundling *bundling = &schedule->bundling;
    int level = COLUMNS;
    while (level > 0 && bundling->extents[level] == bundling->axes[level].count) level--;
    int64_t extent = bundling->extents[level], count = bundling->axes[level].count;
    int64_t inner_slice = bundling->patches / extent, whole = count / extent, rest = count % extent;
    double cycles = (double)whole * bundle_cycles(schedule, bundling->patches) +
                    (rest ? bundle_cycles(schedule, rest * inner_slice) : 0);
    double times = all_patches(schedule) / (double)(count * inner_slice);
    return divided(schedule, handicap(schedule) * cycles * times, (int64_t)times * ceil_div(count, extent));
}

double least_patches_cycles(const struct schedule *schedule) {
    const struct costs *costs = costs_of(schedule);
    const struct geometry *geometry = schedule->geometry;
    const struct bundling *bundling = &schedule->bundling;
    double inputs = (double)bundling->pieces * vectors_for(schedule, geometry->group_inputs);
    double outputs = (double)bundling->outer_phases *
                     vectors_for(schedule, bundling->axes[COLUMNS].phases * geometry->group_outputs);
    double vector = bytes_of(schedule->mode->lanes);
    double sum = 0.55 * costs->product * (double)bundling->depth + 1 + vector / costs->scatter_rate;
    return all_patches(schedule) * (double)bundling->points * (outputs * sum + inputs * vector / costs->gather_rate);
}
