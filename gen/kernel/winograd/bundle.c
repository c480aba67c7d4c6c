/* From a choice of variants to the bundles, their buffers and their products. */
#include "base/arith.h"
#include "kernel/derive.h"

enum {
    MAX_PIECES = 32,
    MAX_PHASES = 32,
    MAX_BUNDLE = 4096,
    MAX_EDGE_CODE = 2000, /* lines of calls */
    TRANSFORM_TERMS = 48, /* the transforms round about as much as a sum this long does */
    ERROR_BUDGET = 90000, /* in variances of one term's rounding; it keeps the worst error near 3e-5 of the RMS */
};

const struct stencil_axis *patched_axis(const struct stencil *stencil, int level) {
    static const struct stencil_axis single = {.sizes = {1, 1, 1, 1, 1, 0, 0},
                                               .phases = 1,
                                               .output_step = 1,
                                               .input_step = 1,
                                               .tap_step = 1,
                                               .spacing = 1,
                                               .reach = {0, 1}};
    int index = level - (ROLE_COUNT - stencil->axis_count);
    return index < 0 ? &single : &stencil->axes[index];
}

bool is_transformed(const struct choice *choice) {
    return choice->algorithm == ALGORITHM_PATCHES && (choice->variants[0].taps > 1 || choice->variants[1].taps > 1);
}

/* Each pattern of padding that a patch can meet has calls of its own. */
static int64_t edge_patterns(const struct patching *axis) {
    const struct stencil_axis *whole = &axis->whole;
    if (has_filled_padding(whole))
        return min64(axis->count,
                     2 * axis->cell + 1 + (whole->sizes.before + whole->sizes.after) / axis->variant.outputs);
    return min64(axis->count, 2 * axis->pieces + 1);
}

static bool cut_axes(struct schedule *schedule) {
    struct bundling *bundling = &schedule->bundling;
    int64_t patterns = 1;
    bundling->points = bundling->pieces = bundling->outer_phases = 1;
    for (int level = 0; level < ROLE_COUNT; level++) {
        const struct stencil_axis *whole = patched_axis(schedule->stencil, level);
        struct winograd_variant variant =
            level < ROWS ? (struct winograd_variant){1, 1} : schedule->choice.variants[level - ROWS];
        if (!is_known_variant(variant) || !allows_patches(whole)) return false;
        const struct patching *axis = &bundling->axes[level];
        bundling->axes[level] = cut_patches(whole, variant);
        bundling->points *= axis->points;
        bundling->pieces *= axis->pieces;
        bundling->outer_phases *= level < COLUMNS ? axis->phases : 1;
        patterns = saturating_mul(patterns, edge_patterns(axis));
    }
    int64_t phases = bundling->outer_phases * bundling->axes[COLUMNS].phases;
    bundling->depth = saturating_mul(bundling->pieces, schedule->geometry->group_inputs);
    return bundling->pieces <= MAX_PIECES && phases <= MAX_PHASES &&
           saturating_mul(patterns, bundling->pieces + phases) <= MAX_EDGE_CODE;
}

bool derive_patches(struct schedule *schedule) {
    const struct winograd_variant *variants = schedule->choice.variants;
    if (!has_weights(schedule) || schedule->loopless || !cut_axes(schedule)) return false;
    double variance = (double)(schedule->bundling.depth + TRANSFORM_TERMS);
    if (has_trait(own_activation(schedule->geometry).op, IS_BOUNDED)) variance *= 4;
    return !is_transformed(&schedule->choice) ||
           error_growth(variants[0]) * error_growth(variants[1]) * variance <= ERROR_BUDGET;
}

/* Whether rows of patches pass through a buffer on their way from or to the tensor. */
static bool buffers_rows(const struct bundling *bundling, const struct tensor_strides *tensor) {
    return bundling->axes[ROWS].points > 1 || tensor->channel != 1;
}

/* As near `most` as an even division allows, in whole cells or else within one. */
static int64_t even_extent(const struct patching *axis, int64_t most, bool whole_cells) {
    if (most >= axis->count) return axis->count;
    int64_t unit = whole_cells || most >= axis->cell ? axis->cell : 1;
    int64_t total = unit > 1 || axis->cell == 1 ? ceil_div(axis->count, unit) : min64(axis->cell, axis->count);
    return min64(axis->count, unit * ceil_div(total, ceil_div(total, max64(1, most / unit))));
}

static bool derive_extents(struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    struct bundling *bundling = &schedule->bundling;
    bool buffered = buffers_rows(bundling, &geometry->input) || buffers_rows(bundling, &geometry->output);
    int64_t room = schedule->choice.span;
    bundling->patches = 1;
    for (int level = COLUMNS; level >= 0; level--) {
        const struct patching *axis = &bundling->axes[level];
        bundling->extents[level] = even_extent(axis, room, buffered && level == COLUMNS);
        bundling->patches *= bundling->extents[level];
        room = max64(1, room / axis->count);
    }
    return bundling->patches <= MAX_BUNDLE;
}

int product_pixels(const struct vector_mode *mode, int64_t vectors) {
    int64_t pixels = (mode->registers - ACTIVATION_REGISTERS) / vectors;
    while (pixels > 0 && pixels * vectors + min64(pixels, vectors) >= mode->registers) pixels--;
    return (int)pixels;
}

static bool derive_product_tile(struct schedule *schedule) {
    struct bundling *bundling = &schedule->bundling;
    const struct vector_mode *mode = schedule->mode;
    int64_t outputs = schedule->geometry->group_outputs, vectors = schedule->choice.channel_vectors;
    int64_t pixels = product_pixels(mode, vectors);
    if (pixels < 1) return false;
    schedule->block = schedule->packing.width = vectors * mode->lanes;
    schedule->tile = (struct extent){.groups = 1, .outputs = schedule->block};
    schedule->tile.pixels = ceil_div(bundling->patches, ceil_div(bundling->patches, pixels));
    bundling->chunk = min64(outputs, schedule->choice.chunk * (int64_t)mode->lanes);
    bundling->chunks = ceil_div(outputs, bundling->chunk);
    bundling->width = round_up(bundling->chunk * bundling->axes[COLUMNS].phases, mode->lanes);
    return is_balanced(bundling->width / mode->lanes, vectors);
}

/* Lines start an odd number of cache lines apart, since a transform uses all of them at once. */
static struct point_buffer next_buffer(int64_t *floats, int64_t lines, int64_t items, int64_t item) {
    int64_t line = min64(saturating_mul(items, item), MAX_ELEMENTS);
    struct point_buffer buffer = {*floats, (ceil_div(line, LINE_FLOATS) | 1) * LINE_FLOATS, item};
    *floats += lines * buffer.line;
    return buffer;
}

/* The rows of inputs are done with before any outputs come, so the two share their room. */
static void derive_buffers(struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    struct bundling *bundling = &schedule->bundling;
    const struct patching *columns = &bundling->axes[COLUMNS];
    int64_t floats = 0, last = bundling->extents[COLUMNS] - 1, rows = bundling->axes[ROWS].points;
    bundling->gathered = next_buffer(&floats, bundling->points, bundling->patches, off_power_of_two(bundling->depth));
    int64_t end = floats;
    bundling->products = next_buffer(&end, bundling->points, bundling->patches, bundling->width);
    bundling->input_rows = bundling->output_rows = (struct point_buffer){0};
    if (buffers_rows(bundling, &geometry->input)) {
        int64_t reach = patch_position(columns, last, columns->pieces - 1, columns->points - 1) - columns->origin;
        bundling->input_rows = next_buffer(&floats, rows, reach + 1, geometry->group_inputs);
    }
    if (buffers_rows(bundling, &geometry->output)) {
        int64_t steps = round_up(last + 1, columns->cell) * columns->variant.outputs;
        int64_t pixels = round_up(min64(steps * columns->phases, columns->whole.sizes.output), schedule->mode->lanes);
        bundling->output_rows = next_buffer(&end, rows, pixels, round_up(bundling->chunk, QUAD));
    }
    schedule->staged_inputs = max64(floats, end);
}

static void derive_filters(struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    const struct bundling *bundling = &schedule->bundling;
    struct packing *packing = &schedule->packing;
    int64_t panels = ceil_div(bundling->width, packing->width) * bundling->points;
    panels = saturating_mul(panels * bundling->outer_phases, geometry->groups * bundling->chunks);
    packing->panel = bundling->depth * packing->width;
    packing->first_panel = geometry->has_bias ? round_up(geometry->groups * geometry->group_outputs, LINE_FLOATS) : 0;
    packing->words = packing->first_panel + min64(saturating_mul(panels, packing->panel), MAX_ELEMENTS + 1);
    int64_t tiles = ceil_div(bundling->patches, schedule->tile.pixels);
    prefetch_large_weights(schedule, round_up(PREFETCH_FLOATS, packing->panel), ceil_div(schedule->block, tiles));
}

bool derive_bundles(struct schedule *schedule) {
    const struct choice *choice = &schedule->choice;
    if (choice->span < 1 || choice->chunk < 1 || choice->channel_vectors < 1) return false;
    if (!derive_extents(schedule) || !derive_product_tile(schedule)) return false;
    derive_buffers(schedule);
    derive_filters(schedule);
    return schedule->packing.words <= MAX_ELEMENTS && schedule->staged_inputs <= MAX_ELEMENTS;
}

int64_t point_floats(const struct schedule *schedule) {
    return ceil_div(schedule->bundling.width, schedule->packing.width) * schedule->packing.panel;
}

void plan_product(const struct schedule *schedule, struct product *product) {
    const struct bundling *bundling = &schedule->bundling;
    product->geometry = (struct geometry){.rank = 1,
                                          .axes = {{bundling->patches, bundling->patches, 1, 1, 1, 0, 0}},
                                          .batch = 1,
                                          .groups = 1,
                                          .group_inputs = bundling->depth,
                                          .group_outputs = bundling->width,
                                          .input = {.channel = 1, .spatial = {bundling->gathered.item}},
                                          .output = {.channel = 1, .spatial = {bundling->products.item}}};
    product->stencil = make_stencil(&product->geometry);
    product->schedule = (struct schedule){.geometry = &product->geometry,
                                          .stencil = &product->stencil,
                                          .machine = schedule->machine,
                                          .mode = schedule->mode};
    product->schedule.choice = (struct choice){.channel_vectors = schedule->choice.channel_vectors,
                                               .pixel_vectors = (int)schedule->tile.pixels};

    /* derive_product_tile() has seen to it that this tile fits. */
    (void)(derive_lanes(&product->schedule) && derive_tiles(&product->schedule));
    product->schedule.prefetching = schedule->prefetching;
}
