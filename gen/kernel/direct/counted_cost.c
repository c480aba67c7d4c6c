/* What a direct schedule costs where that is the count of its instructions: on small cores, which run in order and
 * have no cache to speak of, and for integers, whose sums have no latency to hide. */
#include "base/arith.h"
#include "kernel/direct/workload.h"

#include <float.h>

enum {
    LOOP_INSTRUCTIONS = 4,
    CALL_INSTRUCTIONS = 10,
    CHANNEL_INSTRUCTIONS = 3, /* for a vector of channels' bias and scaling */
    LANE_INSTRUCTIONS = 2,    /* to move one element into or out of a vector */
    SQUARE_INSTRUCTIONS = 40, /* for a V_COPY_SQUARE */
    STAGE_INSTRUCTIONS = 70,  /* in the text, for one kind of span */
    NEST_INSTRUCTIONS = 60,
    SMALL_CODE = 1000, /* instructions in the text that a layer may have for nothing */
    SCALAR_CODE = 2000,
    LARGE_CODE = 8000,
};

static double strided_load(const struct schedule *schedule, int64_t count, int64_t stride) {
    const struct vector_mode *mode = schedule->mode;
    bool subtracts =
        schedule->input.zero_point != 0 && schedule->choice.lanes != LANES_DOTS && !schedule->packing.corrected_bias;
    bool is_whole = count == 1 || (stride == 1 && (count == mode->lanes || schedule->choice.staging));
    if (!is_whole && stride == 1 && mode->has_masks) count = 1;
    if (mode->has_narrow_tiles && schedule->choice.staging != STAGE_WORDS) return mode->costs.input + subtracts + 2;
    return mode->costs.input + subtracts * mode->costs.subtraction + (is_whole ? 0 : LANE_INSTRUCTIONS * (double)count);
}

static double input_load(const struct schedule *schedule) {
    const struct extent *vector = &schedule->vector;
    const struct tile_view *view = &schedule->input;
    const struct stencil_axis *inner = schedule->inner;
    int64_t lanes = schedule->mode->lanes, inputs = schedule->geometry->group_inputs;
    if (vector->pixels > 1)
        return strided_load(schedule, lanes, inner->input_step / view->residues * view->pixel) +
               (schedule->choice.staging
                    ? 0
                    : partial_vectors(schedule) * LANE_INSTRUCTIONS * (schedule->mode->has_masks ? 2 : (double)lanes));
    if (vector->taps > 1) return strided_load(schedule, min64(lanes, axis_taps(inner)), inner->spacing * view->pixel);
    if (schedule->choice.lanes == LANES_INPUTS) return strided_load(schedule, min64(lanes, inputs), view->channel);
    if (vector->groups > 1 && vector->outputs > 1) return strided_load(schedule, vector->groups * vector->outputs, 0);
    return strided_load(schedule, vector->groups, inputs * view->channel);
}

static double sum_finish(const struct schedule *schedule) {
    const struct extent *vector = &schedule->vector;
    int64_t count = vector->groups * vector->outputs * min64(vector->pixels, schedule->tile.pixels);
    int64_t stride =
        vector->pixels > 1 ? schedule->inner->output_step * schedule->output.pixel : schedule->output.channel;
    bool is_whole = count == schedule->mode->lanes && (stride == 1 || count == 1);
    if (stride == 1 && schedule->mode->has_masks) count = 1;
    int across_lanes = reduces_lanes(schedule) ? 4 * LANE_INSTRUCTIONS : 0;
    return schedule->mode->costs.epilogue + across_lanes + (is_whole ? 0 : LANE_INSTRUCTIONS * (double)count);
}

/* A kernel row has `taps` steps for each of its `inputs` steps. */
struct row_steps {
    double taps, inputs;
};

static struct row_steps row_steps(const struct schedule *schedule) {
    const struct stencil_axis *inner = schedule->inner;
    double inputs = (double)ceil_div(row_inputs(schedule, axis_taps(inner)), schedule->vector.inputs);
    if (schedule->joins_taps) return (struct row_steps){1, inputs * mean_taps(inner) / (double)axis_taps(inner)};
    double taps =
        schedule->vector.taps > 1 ? (double)ceil_div(axis_taps(inner), schedule->vector.taps) : mean_taps(inner);
    return (struct row_steps){taps, inputs};
}

/* One step of input channels, along the whole kernel row. */
static double step_instructions(const struct schedule *schedule, const struct tile_shape *shape, double taps) {
    const struct instruction_counts *costs = &schedule->mode->costs;
    double share = schedule->choice.staging || schedule->vector.pixels > 1 ? 1 : real_share(schedule->inner);
    if (schedule->packing.corrected_bias)
        share = 1 + (1 - share) / 2; /* a padded tap then costs more than a real one */
    bool broadcasts = schedule->vector.groups == 1 && !reduces_lanes(schedule);
    double term = !has_weights(schedule) ? 1 : broadcasts ? costs->scalar_term : costs->term;
    double weights =
        has_weights(schedule) ? costs->weights + (schedule->packing.zero_point != 0) * costs->subtraction : 0;
    return taps *
           (shape->groups * shape->outputs * weights +
            share * (shape->accumulators * term + inputs_per_step(schedule, shape, taps) * input_load(schedule)));
}

static double end_instructions(const struct schedule *schedule, const struct tile_shape *shape) {
    return shape->accumulators * sum_finish(schedule) + shape->groups * shape->outputs * CHANNEL_INSTRUCTIONS +
           CALL_INSTRUCTIONS;
}

static double tile_instructions(const struct schedule *schedule, const struct tile_shape *shape) {
    struct row_steps steps = row_steps(schedule);
    double trips = steps.inputs * ratio(schedule->vector.inputs, schedule->tile.inputs);
    double loops = (trips >= 2 ? trips : 0) +
                   (outer_taps(schedule) > stacked_rows(schedule)) * (schedule->unrolls_rows ? 0.25 : 1);
    double row = steps.inputs * step_instructions(schedule, shape, steps.taps) + loops * LOOP_INSTRUCTIONS;
    if (schedule->packing.correction) row += 2 * shape->accumulators;
    return mean_outer_taps(schedule) / (double)stacked_rows(schedule) * row + end_instructions(schedule, shape);
}

/* From lines of pixels to lines of channels, or back. */
static double transpose_instructions(const struct schedule *schedule, int64_t pixels, int64_t channels) {
    if (!schedule->mode->multiplier.copies_squares || min64(pixels, channels) < SQUARE) return DBL_MAX;
    return SQUARE_INSTRUCTIONS * (double)(ceil_div(pixels, SQUARE) * ceil_div(channels, SQUARE));
}

static double unstaging_instructions(const struct schedule *schedule) {
    int64_t pixels = schedule->span * schedule->inner->output_step,
            channels = schedule->tile.groups * schedule->tile.outputs;
    double spans = (double)(spans_per_row(schedule) * ceil_div(schedule->units, schedule->block));
    return spans * (CALL_INSTRUCTIONS +
                    smaller(transpose_instructions(schedule, pixels, channels), 3.0 * (double)(pixels * channels)));
}

/* One input row of one span. */
static double copy_instructions(const struct schedule *schedule) {
    const struct vector_mode *mode = schedule->mode;
    const struct tile_view *view = &schedule->input;
    int64_t length = span_inputs(schedule->inner, 0, schedule->span).length, channels = chunk_inputs(schedule);
    int64_t channel = schedule->geometry->input.channel, pixel = schedule->inner->input_stride;
    int64_t lanes = copy_lanes(mode);
    if (stacked_rows(schedule) > 1)
        return (double)length *
               ((double)(channels * (1 + type_bytes(view->type))) + ratio(LOOP_INSTRUCTIONS, stacked_rows(schedule)));
    bool planar = view->is_planar || channels == 1, flat = !planar && channel == 1 && pixel == channels;
    int64_t along = planar ? ceil_div(length, view->residues) : flat ? length * channels : channels;
    bool is_whole = lanes == 1 || (along >= lanes && (planar ? view->residues * pixel : channel) == 1);
    double line = (double)ceil_div(along, lanes) * mode->costs.copy + (is_whole ? 0 : 3 * (double)along);
    double lines = (line + LOOP_INSTRUCTIONS) * ratio(length * channels, along);
    bool transposes = !is_whole && (planar ? channel : pixel) == 1;
    return transposes ? smaller(lines, transpose_instructions(schedule, length, channels)) : lines;
}

/* One row of outputs of one chunk. */
static double staging_instructions(const struct schedule *schedule) {
    double rows = mean_outer_taps(schedule), spans = (double)spans_per_row(schedule);
    if (schedule->choice.staging != STAGE_PLANE)
        return spans * (rows * copy_instructions(schedule) + 2 * CALL_INSTRUCTIONS);
    const struct axis *axis = &schedule->outer[schedule->outer_count - 1]->sizes;
    double misses = lost_share((double)stage_bytes(schedule), (double)schedule->machine.cpu->l2_bytes / 2);
    return ratio(axis->input, axis->output) * copy_instructions(schedule) *
           (schedule->machine.cpu->is_small ? 1 : 1.5 + misses);
}

double text_instructions(const struct schedule *schedule) {
    const struct extent *tile = &schedule->tile;
    const struct stencil_axis *inner = schedule->inner;
    struct tile_shape shape = shape_tile(schedule, tile->groups, tile->outputs, tile->pixels);
    struct row_steps steps = row_steps(schedule);
    double unrolled = ratio(tile->inputs, schedule->vector.inputs);
    double written =
        steps.inputs < 2 * unrolled ? steps.inputs : unrolled + (double)((int64_t)steps.inputs % (int64_t)unrolled);
    double one = written * step_instructions(schedule, &shape, smaller(steps.taps, LONGEST_UNROLLED_ROW)) +
                 end_instructions(schedule, &shape) + (outer_taps(schedule) > 1) * 2 * LOOP_INSTRUCTIONS;
    int64_t tiles = ceil_div(axis_length(inner), tile->pixels), spans = spans_per_row(schedule);
    double kinds =
        smaller((double)tiles, 1 + (double)edge_tiles(schedule) + 0.7 * (axis_length(inner) % tile->pixels != 0));
    kinds *= (double)min64(inner->phases, 2) * (schedule->units % schedule->block ? 1.7 : 1);

    /* A tile at an edge has no loop over the pieces of a long row. */
    double rest = written * step_instructions(schedule, &shape, larger(0, steps.taps - LONGEST_UNROLLED_ROW));

    /* Without a reach into the padding, all whole spans share their code. */
    int64_t span_kinds = min64(spans, axis_taps(inner) > 1 ? 3 : 1 + (axis_length(inner) % schedule->span != 0));
    return NEST_INSTRUCTIONS + kinds * one + (double)edge_tiles(schedule) * rest +
           (schedule->choice.staging ? STAGE_INSTRUCTIONS * (double)span_kinds : 0);
}

double counted_cycles(const struct schedule *schedule) {
    double row = row_of_tiles(schedule, tile_instructions);
    if (schedule->choice.staging)
        row += staging_instructions(schedule) * (double)ceil_div(schedule->units, schedule->chunk);
    if (schedule->stages_output) row += unstaging_instructions(schedule);
    return all_rows(schedule, row);
}

/* Of two near equals the shorter code wins, and code past the budget must be faster in proportion. Far past it, even a
 * large scratch is the lesser evil. */
double length_penalty(const struct schedule *schedule) {
    if (schedule->loopless) return 1;
    double budget = schedule->mode->has_narrow_tiles  ? SCALAR_CODE
                    : schedule->machine.cpu->is_small ? SMALL_CODE
                                                      : LARGE_CODE;
    double size = text_instructions(schedule) / budget;
    return larger(1 + size / 16, size) * larger(1, size / 8);
}
