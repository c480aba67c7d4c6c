/* Picks the schedule that the cost model likes best. */
#include "base/arith.h"
#include "plan/derive.h"

#include <inttypes.h>

#define MAX_MULTIPLY_ADDS ((int64_t)1 << 44)

/* An output that no tap reaches still takes a line of code. */
static int64_t unrolled_size(const struct geometry *geometry) {
    return max64(multiply_adds(geometry), shape_count(&geometry->output_shape));
}

static struct schedule blank_schedule(const struct stencil *stencil, const struct options *options) {
    struct schedule schedule = {.stencil = stencil, .target = options->target};
    schedule.loopless = options->full_unroll || unrolled_size(stencil->geometry) <= AUTO_UNROLL_LIMIT;
    schedule.drops_zeros = options->full_unroll && stencil->geometry->baked_weights;
    if (schedule.loopless && options->target->loopless) schedule.target = options->target->loopless;
    return schedule;
}

static void each_tile(struct schedule blank, schedule_visitor *visit, void *context) {
    int registers = blank.target->registers;
    for (int channels = 1; channels < registers; channels++) {
        for (int pixels = 1; channels * pixels < registers; pixels++) {
            struct schedule schedule = blank;
            schedule.choice.channel_vectors = channels;
            schedule.choice.pixel_vectors = pixels;
            if (derive_schedule(&schedule)) visit(&schedule, context);
        }
    }
}

void each_schedule(const struct stencil *stencil, const struct options *options, schedule_visitor *visit,
                   void *context) {
    struct schedule blank = blank_schedule(stencil, options);
    for (int inner = stencil->walk_count - 1; inner >= 0; inner--) {
        for (enum lanes lanes = 0; lanes < LANES_COUNT; lanes++) {
            for (int staged = 0; staged <= 1; staged++) {
                blank.choice = (struct choice){.lanes = lanes, .inner = inner, .stages_input = staged};
                each_tile(blank, visit, context);
            }
        }
    }
}

struct search {
    struct schedule *best;
    double cycles;
    bool found;
};

static void keep_cheapest(const struct schedule *schedule, void *context) {
    struct search *search = context;
    double cycles = estimate_cycles(schedule);
    if (search->found && cycles >= search->cycles) return;
    *search->best = *schedule;
    search->cycles = cycles;
    search->found = true;
}

static bool check_work(const struct geometry *geometry, const struct options *options, convgen_error *error) {
    int64_t work = multiply_adds(geometry);
    if (work > MAX_MULTIPLY_ADDS) return REFUSE(error, "the layer has more than 2^44 multiply-adds");
    if (!options->full_unroll || unrolled_size(geometry) <= FULL_UNROLL_LIMIT) return true;
    return REFUSE(error, "--unroll full: the layer has %" PRId64 " %s, and the limit is %d; use --unroll auto",
                  unrolled_size(geometry), work == unrolled_size(geometry) ? "multiply-adds" : "outputs",
                  FULL_UNROLL_LIMIT);
}

bool plan_schedule(const struct stencil *stencil, const struct options *options, struct schedule *schedule,
                   convgen_error *error) {
    if (!check_work(stencil->geometry, options, error)) return false;
    if (options->forced) {
        *schedule = blank_schedule(stencil, options);
        schedule->choice = *options->forced;
        return derive_schedule(schedule) || REFUSE(error, "the schedule does not fit this layer");
    }
    struct search search = {.best = schedule};
    each_schedule(stencil, options, keep_cheapest, &search);
    return search.found ||
           REFUSE(error, "the packed weights or the scratch would have more than %" PRId64 " elements", MAX_ELEMENTS);
}

const char *lanes_name(enum lanes lanes) {
    static const char *const names[] = {"output channels", "pixels", "input channels", "taps"};
    return names[lanes];
}
