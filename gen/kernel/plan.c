/* Picks the schedule that the cost model likes best. */
#include "base/arith.h"
#include "kernel/cost.h"

#include <float.h>
#include <inttypes.h>

const struct word lanes_words[] = {{"output channels", LANES_CHANNELS},
                                   {"pixels", LANES_PIXELS},
                                   {"input channels", LANES_INPUTS},
                                   {"taps", LANES_TAPS},
                                   {"dot products", LANES_DOTS},
                                   {"pairs of channels", LANES_PAIRS},
                                   {NULL, 0}};

#define MAX_MULTIPLY_ADDS ((int64_t)1 << 44)

/* 1 within the allowance, and steeply more past it. */
static double excess(int64_t bytes, int64_t allowance) {
    double factor = larger(1, ratio(bytes, allowance));
    return factor * factor;
}

/* Idle lanes and steps fill the packed weights with zeros. */
static double memory_penalty(const struct schedule *schedule) {
    enum { CHANNEL_BYTES = 16, FREE_BYTES = 512 };
    const struct geometry *geometry = schedule->geometry;
    int64_t given = shape_count(&geometry->weights_shape) * type_bytes(geometry->quantization.weights.type);
    int64_t allowance = given + given / 8 + CHANNEL_BYTES * geometry->groups * geometry->group_outputs + FREE_BYTES;
    double penalty = excess(schedule->packing.words * (int64_t)sizeof(int32_t), allowance);
    bool hoards = schedule->machine.cpu->is_small && !schedule->limits_scratch && stage_bytes(schedule) > SMALL_SCRATCH;
    return penalty * penalty * (hoards ? 100 * excess(stage_bytes(schedule), SMALL_SCRATCH) : 1);
}

double estimate_time(const struct schedule *schedule) {
    if (schedule->choice.algorithm == ALGORITHM_PATCHES) return patches_cycles(schedule);
    return counts_instructions(schedule) ? counted_cycles(schedule) : direct_cycles(schedule);
}

/* Pixels or channels that are left over get tiles of their own. Where each tile takes the compiler long, a schedule
 * with more of them must be faster by so much for each. */
static double compile_penalty(const struct schedule *schedule) {
    static const double EACH_TILE = 0.1;
    if (!schedule->mode->is_slow_to_compile || schedule->loopless) return 1;
    if (schedule->choice.algorithm == ALGORITHM_PATCHES) return 1 + 2 * EACH_TILE;
    int lengths = 1 + (axis_length(schedule->inner) % schedule->tile.pixels != 0);
    return 1 + EACH_TILE * (lengths * (1 + (schedule->units % schedule->block != 0)) - 1);
}

double estimate_cycles(const struct schedule *schedule) {
    double cycles = estimate_time(schedule);
    if (schedule->choice.algorithm == ALGORITHM_PATCHES) return cycles;
    if (counts_instructions(schedule)) cycles *= length_penalty(schedule);
    if (schedule->saves_memory) cycles *= memory_penalty(schedule);
    if (!schedule->saves_code) return cycles;

    /* Code that is a tenth longer has to be a fifth faster. Every kernel counts as a little longer than it is, so that
     * a few hundred bytes cannot be worth several times the time. */
    enum { UNNOTICED_INSTRUCTIONS = 250 };
    double text = UNNOTICED_INSTRUCTIONS + text_instructions(schedule);
    return cycles * text * text;
}

struct cheapest {
    struct schedule *schedule;
    double cycles;
    const struct options *options;
};

static bool packs_alike(const struct schedule *a, const struct schedule *b) {
    return a->choice.algorithm == b->choice.algorithm && a->choice.lanes == b->choice.lanes && a->block == b->block &&
           a->packing.words == b->packing.words && a->joins_taps == b->joins_taps &&
           (a->choice.algorithm == ALGORITHM_PATCHES || a->inner->weights_stride == b->inner->weights_stride ||
            axis_taps(a->inner) * outer_taps(a) == 1) &&
           (!computes_integers(a->mode) || a->input.zero_point == b->input.zero_point);
}

/* What packing adds to the weights, beyond what nobody would miss. */
static int64_t added_bytes(const struct schedule *schedule) {
    enum { FREE_BYTES = 64 << 10 };
    const struct geometry *geometry = schedule->geometry;
    if (!is_transformed(&schedule->choice)) return 0;
    return max64(0, (schedule->packing.words - shape_count(&geometry->weights_shape)) * 4 - FREE_BYTES);
}

static void keep_cheapest(const struct schedule *schedule, void *context) {
    struct cheapest *cheapest = context;
    double cycles = estimate_cycles(schedule);
    const struct schedule *like = cheapest->options->packed_like;
    if (like && has_weights(schedule) && !packs_alike(schedule, like)) cycles *= 2;
    if (cheapest->options->saves_compile_time) cycles *= compile_penalty(schedule);
    cycles *= 1 + cheapest->options->byte_price * (double)added_bytes(schedule);
    if (cycles >= cheapest->cycles) return;
    *cheapest->schedule = *schedule;
    cheapest->cycles = cycles;
}

static bool check_work(const struct geometry *geometry, const struct options *options, convgen_error *error) {
    int64_t work = multiply_adds(geometry);
    if (work > MAX_MULTIPLY_ADDS) return REFUSE(error, "the layer has more than 2^44 multiply-adds");
    if (!options->full_unroll || unrolled_size(geometry) <= FULL_UNROLL_LIMIT) return true;
    return REFUSE(error, "--unroll full: the layer has %" PRId64 " %s, and the limit is %d; use --unroll auto",
                  unrolled_size(geometry), work == unrolled_size(geometry) ? "multiply-adds" : "outputs",
                  FULL_UNROLL_LIMIT);
}

/* Derives the schedule. If that fails, it gives the keys of a schedule file that do not go together. */
static const char *misfit_keys(struct schedule *schedule) {
    if (schedule->choice.algorithm == ALGORITHM_PATCHES) {
        if (!can_use_patches(schedule)) return "algorithm";
        if (!derive_patches(schedule)) return "patch and piece";
        return derive_bundles(schedule) ? NULL : "bundle, chunk and channel_vectors";
    }
    if (!derive_lanes(schedule)) return "lanes, axis and staging";
    return derive_tiles(schedule) ? NULL : "channel_vectors and pixel_vectors";
}

static bool follow_choice(const struct stencil *stencil, const struct options *options, struct schedule *schedule,
                          convgen_error *error) {
    *schedule = blank_schedule(stencil, options);
    schedule->choice = options->choice;
    const char *keys = misfit_keys(schedule);
    if (keys) return REFUSE(error, "the schedule does not fit this layer and these options: see its %s", keys);
    if (options->exact && is_transformed(&schedule->choice))
        return REFUSE(error, "--exact: the schedule uses %s; tune with --exact too",
                      algorithm_name(&schedule->choice).text);
    return fits_scratch(schedule, options) ||
           REFUSE(error,
                  "--max-scratch: the schedule needs %" PRId64 " bytes, not %" PRId64 "; tune with the same limit",
                  scratch_bytes(schedule, options), options->max_scratch);
}

static void keep_smallest(const struct schedule *schedule, void *context) {
    int64_t *least = context;
    *least = min64(*least, part_scratch_bytes(schedule));
}

static bool refuse_sizes(const struct stencil *stencil, struct options options, convgen_error *error) {
    int64_t least = INT64_MAX;
    options.limits_scratch = false;
    each_schedule(stencil, &(struct search){&options, keep_smallest, &least, .shrinks_every_stage = true});
    if (least == INT64_MAX)
        return REFUSE(error, "the packed weights or the scratch would have more than %" PRId64 " elements",
                      MAX_ELEMENTS);
    return REFUSE(error, "--max-scratch: %" PRId64 " is too little; this layer needs at least %" PRId64 " bytes",
                  options.max_scratch, least * options.threads);
}

bool plan_schedule(const struct stencil *stencil, const struct options *options, struct schedule *schedule,
                   convgen_error *error) {
    if (!check_work(stencil->geometry, options, error)) return false;
    if (options->follows_choice) return follow_choice(stencil, options, schedule, error);
    struct cheapest cheapest = {schedule, DBL_MAX, options};
    each_schedule(stencil, &(struct search){options, keep_cheapest, &cheapest, .ceiling = &cheapest.cycles});
    return cheapest.cycles < DBL_MAX || refuse_sizes(stencil, *options, error);
}

struct phrase algorithm_name(const struct choice *choice) {
    const struct winograd_variant *rows = &choice->variants[0], *columns = &choice->variants[1];
    if (!is_transformed(choice)) return phrase(choice->algorithm == ALGORITHM_DIRECT ? "direct" : "gathered");
    if (rows->taps == 1) return phrase("Winograd F(%d, %d)", columns->outputs, columns->taps);
    return phrase("Winograd F(%dx%d, %dx%d)", rows->outputs, columns->outputs, rows->taps, columns->taps);
}
