/* The choices that a layer allows. */
#include "base/arith.h"
#include "kernel/cost.h"

enum { MAX_VARIANTS = MAX_POINTS * MAX_POINTS };

/* An output that no tap reaches still takes a line of code. */
int64_t unrolled_size(const struct geometry *geometry) {
    return max64(multiply_adds(geometry), shape_count(&geometry->output_shape));
}

static int64_t auto_unroll_limit(const struct options *options) {
    if (options->optimizes_size) return 0;
    return options->machine.cpu->is_small ? SMALL_UNROLL_LIMIT : AUTO_UNROLL_LIMIT;
}

/* A choice of dot products changes it. */
static const struct vector_mode *first_mode(const struct isa *isa, const struct geometry *geometry) {
    if (!is_integer(&geometry->quantization)) return isa->floats;
    return geometry->reduction == REDUCE_MAX && isa->maxima ? isa->maxima : isa->integers;
}

struct schedule blank_schedule(const struct stencil *stencil, const struct options *options) {
    const struct geometry *geometry = stencil->geometry;
    struct schedule schedule = {.geometry = geometry, .stencil = stencil, .machine = options->machine};
    schedule.parts = count_parts(options);
    schedule.loopless = options->full_unroll || unrolled_size(geometry) <= auto_unroll_limit(options);
    schedule.drops_zeros = options->full_unroll && geometry->baked_weights;
    schedule.saves_code = options->optimizes_size;
    schedule.saves_memory = options->optimizes_size || options->machine.cpu->is_small;
    schedule.reserved_scratch = options->reserved_scratch;
    schedule.limits_scratch = options->limits_scratch;
    if (schedule.loopless && schedule.machine.isa->loopless) schedule.machine.isa = schedule.machine.isa->loopless;
    schedule.mode = first_mode(schedule.machine.isa, geometry);
    return schedule;
}

/* Winograd's weights are floats, and several times as many. */
bool can_use_patches(const struct schedule *schedule) {
    return !computes_integers(schedule->mode) && !schedule->saves_memory;
}

bool fits_scratch(const struct schedule *schedule, const struct options *options) {
    return !options->limits_scratch || scratch_bytes(schedule, options) <= options->max_scratch;
}

static void offer(const struct search *search, const struct schedule *schedule) {
    if (fits_scratch(schedule, search->options)) search->visit(schedule, search->context);
}

/* Shorter spans take a smaller stage. So do fewer channels, where each reads only its own inputs. */
static void each_smaller_stage(const struct search *search, struct schedule schedule) {
    int64_t tiles = ceil_div(schedule.span, schedule.tile.pixels), blocks = ceil_div(schedule.chunk, schedule.block);
    bool has_spans = schedule.choice.staging != STAGE_PLANE;
    for (int64_t chunk = blocks; chunk > 0; chunk = schedule.units_are_groups && chunk > 1 ? ceil_div(chunk, 2) : 0) {
        for (int64_t span = tiles; span > 0; span = has_spans && span > 1 ? ceil_div(span, 2) : 0) {
            schedule.choice.chunk = (int)chunk;
            schedule.choice.span = (int)span;
            if (!derive_tiles(&schedule) || !fits_scratch(&schedule, search->options)) continue;
            search->visit(&schedule, search->context);
            if (!search->shrinks_every_stage) break;
        }
    }
}

static void each_tile(const struct search *search, struct schedule schedule) {
    if (!derive_lanes(&schedule)) return;
    int registers = schedule.mode->registers, most_pixels = schedule.mode->has_narrow_tiles ? QUAD : registers;
    for (int channels = 1; channels < registers; channels++) {
        for (int pixels = 1; channels * pixels < registers && pixels <= most_pixels; pixels++) {
            schedule.choice.channel_vectors = channels;
            schedule.choice.pixel_vectors = pixels;
            if (!derive_tiles(&schedule)) continue;
            offer(search, &schedule);
            if (stage_bytes(&schedule) > 0 &&
                (search->shrinks_every_stage || !fits_scratch(&schedule, search->options)))
                each_smaller_stage(search, schedule);
        }
    }
}

static void each_direct(const struct search *search, struct schedule blank) {
    int first = search->options->tiles_last_axis ? blank.stencil->axis_count - 1 : 0;
    for (int inner = blank.stencil->axis_count - 1; inner >= first; inner--) {
        for (enum lanes lanes = 0; lanes < LANES_COUNT; lanes++) {
            for (enum staging staging = 0; staging < STAGING_COUNT; staging++) {
                blank.choice = (struct choice){.lanes = lanes, .inner = inner, .staging = staging};
                each_tile(search, blank);
            }
        }
    }
}

/* Chunks and bundles of about every size, in multiples of the tile. */
static void each_bundle(const struct search *search, struct schedule *schedule, int vectors) {
    static const int tiles[] = {1, 2, 3, 4, 5, 6, 8, 11, 16, 24};
    int64_t total = ceil_div(schedule->geometry->group_outputs, schedule->mode->lanes);
    int64_t unit = vectors / gcd64(vectors, schedule->bundling.axes[COLUMNS].phases), units = ceil_div(total, unit);
    schedule->choice.channel_vectors = vectors;
    for (int64_t most = 1; most < 2 * units; most *= 2) {
        schedule->choice.chunk = (int)(ceil_div(units, ceil_div(units, most)) * unit);
        int64_t last = 0;
        for (int i = 0; i < COUNT_OF(tiles); i++) {
            schedule->choice.span = tiles[i] * product_pixels(schedule->mode, vectors);
            if (!derive_bundles(schedule) || schedule->bundling.patches == last) continue;
            last = schedule->bundling.patches;
            offer(search, schedule);
        }
    }
}

/* Those that save multiplications on this axis, the larger patches first, and last the one that transforms nothing. */
static int list_variants(const struct stencil_axis *axis, bool exact, struct winograd_variant variants[MAX_VARIANTS]) {
    int count = 0;
    for (int points = MAX_POINTS; points > 2 && !exact && allows_patches(axis); points--) {
        int64_t pieces = INT64_MAX;
        for (struct winograd_variant variant = {points - 1, 2}; variant.outputs > 1;
             variant.outputs--, variant.taps++) {
            struct patching cut = cut_patches(axis, variant);
            if (cut.pieces < pieces && cut.count * cut.pieces * points < cut.steps * cut.taps)
                variants[count++] = variant;
            pieces = cut.pieces;
        }
    }
    variants[count++] = (struct winograd_variant){1, 1};
    return count;
}

static void each_patching(const struct search *search, struct schedule schedule) {
    struct winograd_variant rows[MAX_VARIANTS], columns[MAX_VARIANTS];
    int row_count = list_variants(patched_axis(schedule.stencil, ROWS), search->options->exact, rows);
    int column_count = list_variants(patched_axis(schedule.stencil, COLUMNS), search->options->exact, columns);
    for (int i = 0; i < row_count * column_count; i++) {
        schedule.choice = (struct choice){.algorithm = ALGORITHM_PATCHES,
                                          .variants = {rows[i / column_count], columns[i % column_count]}};
        if (!derive_patches(&schedule) || (search->ceiling && least_patches_cycles(&schedule) >= *search->ceiling))
            continue;
        for (int vectors = 1; vectors <= QUAD; vectors++) each_bundle(search, &schedule, vectors);
    }
}

void each_schedule(const struct stencil *stencil, const struct search *search) {
    struct schedule blank = blank_schedule(stencil, search->options);
    each_direct(search, blank);
    const struct geometry *geometry = stencil->geometry;
    bool one_pixel = shape_count(&geometry->output_shape) == geometry->groups * geometry->group_outputs;
    if (has_weights(&blank) && !blank.loopless && !one_pixel && can_use_patches(&blank)) each_patching(search, blank);
}
