/* What the direct algorithm costs in floats, on a wide core with caches. */
#include "base/arith.h"
#include "kernel/direct/workload.h"

enum {
    PAGE_BYTES = 4096,
    CODE_BUDGET = 3000, /* multiply-adds in the text */
};

/* What it takes to get one vector into a register. */
struct fetch {
    double loads, shuffles;
};

static struct fetch strided_fetch(const struct schedule *schedule, int64_t count, int64_t stride, bool aligned) {
    const struct vector_mode *mode = schedule->mode;
    const struct costs *costs = costs_of(schedule);
    double loads = 1 + bytes_of(mode->lanes) / CACHE_LINE * (aligned ? costs->aligned_load : costs->unaligned_load);
    int64_t reach = (count - 1) * stride + 1;
    if (count == 1) return (struct fetch){1, 0};
    if (stride == 1 && (count == mode->lanes || mode->has_shuffles)) return (struct fetch){loads, 0};
    if (mode->has_shuffles && reach <= mode->lanes) return (struct fetch){loads, 1};
    if (mode->has_shuffles && stride == 2) return (struct fetch){2 * loads, 3};
    return (struct fetch){(double)count, (double)count * 1.5};
}

/* Vectors of pixels that reach into the padding need masks, and a maximum needs more. */
static struct fetch pixels_fetch(const struct schedule *schedule) {
    const struct vector_mode *mode = schedule->mode;
    const struct stencil_axis *inner = schedule->inner;
    int64_t stride = inner->input_step / schedule->input.residues * schedule->input.pixel;
    struct fetch fetch = strided_fetch(schedule, mode->lanes, stride, axis_taps(inner) == 1);
    if (schedule->choice.staging) return fetch;
    double share = partial_vectors(schedule);
    bool permutes = stride > 1 || schedule->geometry->reduction == REDUCE_MAX;
    fetch.loads += share * (mode->has_shuffles ? 1 : mode->lanes);
    fetch.shuffles += share * (mode->has_shuffles ? 2 * permutes : 5 * mode->lanes);
    return fetch;
}

static struct fetch input_fetch(const struct schedule *schedule) {
    const struct vector_mode *mode = schedule->mode;
    const struct extent *vector = &schedule->vector;
    const struct tile_view *view = &schedule->input;
    int64_t inputs = schedule->geometry->group_inputs, taps = axis_taps(schedule->inner);
    bool aligned = view->pixel % mode->lanes == 0;
    if (vector->pixels > 1) return pixels_fetch(schedule);
    if (schedule->choice.lanes == LANES_PAIRS) return (struct fetch){1, 0};
    if (vector->inputs > 1) return strided_fetch(schedule, min64(mode->lanes, inputs), view->channel, aligned);
    if (vector->taps > 1)
        return strided_fetch(schedule, min64(mode->lanes, taps), schedule->inner->spacing * view->pixel, false);
    struct fetch fetch = strided_fetch(schedule, vector->groups, inputs * view->channel, aligned);
    if (vector->groups > 1 && vector->outputs > 1)
        fetch.shuffles = larger(fetch.shuffles, mode->has_shuffles ? 1 : mode->lanes);
    return fetch;
}

/* How many lines of a cache can hold data that lies `stride` elements apart. */
static double usable_lines(int64_t cache_bytes, int64_t stride) {
    int64_t period = gcd64(stride % PAGE_BYTES * (int64_t)sizeof(float), PAGE_BYTES);
    return ratio(cache_bytes, max64(period, CACHE_LINE));
}

static double store_cycles(const struct schedule *schedule) {
    const struct costs *costs = costs_of(schedule);
    const struct extent *vector = &schedule->vector;
    int64_t count = vector->groups * vector->outputs * min64(vector->pixels, schedule->tile.pixels);
    int64_t stride =
        vector->pixels > 1 ? schedule->inner->output_step * schedule->output.pixel : schedule->output.channel;
    if (schedule->choice.lanes == LANES_PAIRS) return costs->pair_sum;
    if (reduces_lanes(schedule)) return schedule->mode->has_shuffles ? costs->lane_sum : 8;
    if (stride != 1 && count > 1) return costs->lane_store * (double)count;

    /* Blocks that share the lines of a large output each have to fetch them. */
    int64_t channels = schedule->tile.groups * schedule->tile.outputs;
    bool crowded =
        2 * (double)schedule->tile.pixels > usable_lines(schedule->machine.cpu->l1_bytes, schedule->output.pixel);
    bool shares_lines = vector->pixels == 1 && !schedule->stages_output && schedule->block < schedule->units &&
                        channels * (int64_t)sizeof(float) < CACHE_LINE;
    return (count < schedule->mode->lanes && count > 1 ? costs->partial_store : costs->store) +
           (shares_lines && (crowded || schedule->span > schedule->tile.pixels) ? costs->shared_line : 0);
}

/* The input that a tile reads in one kernel row and one step of input channels. */
struct footprint {
    double reach, pixels, channels;
};

static double interleaved_traffic(const struct schedule *schedule, const struct footprint *tile) {
    const struct costs *costs = costs_of(schedule);
    double bytes = tile->channels * sizeof(float);

    /* What is left of a line serves the next step or the next block, unless the tile's other pixels evict it. */
    double rivals = tile->pixels * (schedule->units_are_groups ? mean_outer_taps(schedule) + 1 : 1);
    double usable = usable_lines(schedule->machine.cpu->l1_bytes, schedule->input.pixel * schedule->inner->input_step);
    double evicted = larger(schedule->units_are_groups ? 0.2 : 0, 1 - usable / rivals);
    return tile->pixels * (bytes + evicted * larger(0, CACHE_LINE - bytes)) / costs->l2_rate;
}

static double planar_traffic(const struct schedule *schedule, const struct footprint *tile) {
    const struct costs *costs = costs_of(schedule);
    const struct tile_view *view = &schedule->input;
    double planes = (double)(schedule->geometry->group_inputs * schedule->tile.groups);
    if (planes <= usable_lines(schedule->machine.cpu->l1_bytes, view->channel) &&
        planes * mean_outer_taps(schedule) <= 64)
        return 0;
    double lines = smaller(tile->pixels, 0.75 + tile->reach * (double)view->pixel * sizeof(float) / CACHE_LINE);
    double bandwidth =
        2 * planes <= usable_lines(schedule->machine.cpu->l2_bytes, view->channel) ? costs->l2_rate : costs->l3_rate;
    bool aliased = planes > usable_lines(schedule->machine.cpu->l1_bytes, view->channel) && view->channel % 256 == 0;
    bool far_too_many =
        planes > 4 * usable_lines(schedule->machine.cpu->l1_bytes, view->channel) && view->channel % 1024 == 0;
    double factor = aliased ? costs->aliasing * (1 + costs->far_aliasing * far_too_many) : 1;
    return lines * tile->channels * CACHE_LINE / bandwidth * factor;
}

/* Cycles to bring that input into L1. */
static double input_traffic(const struct schedule *schedule, const struct tile_shape *shape) {
    const struct stencil_axis *inner = schedule->inner;
    if (schedule->choice.staging && schedule->staged_inputs * (int64_t)sizeof(float) <= schedule->machine.cpu->l1_bytes)
        return 0;
    struct footprint tile;
    tile.reach =
        (double)((schedule->tile.pixels - 1) * inner->input_step + (axis_taps(inner) - 1) * inner->spacing + 1);
    tile.pixels = smaller(tile.reach, (double)(schedule->tile.pixels * axis_taps(inner)));
    tile.channels = (double)(shape->groups * schedule->vector.groups * schedule->vector.inputs);
    return schedule->input.channel == 1 ? interleaved_traffic(schedule, &tile) : planar_traffic(schedule, &tile);
}

static double weights_traffic(const struct schedule *schedule, const struct tile_shape *shape, double steps) {
    const struct costs *costs = costs_of(schedule);
    int64_t panel = row_panel_bytes(schedule);
    if (ratio(panel, schedule->inner->phases) <= costs->weights_share * (double)schedule->machine.cpu->l1_bytes)
        return 0;
    int64_t lanes = schedule->choice.lanes == LANES_PIXELS ? 1 : schedule->mode->lanes;
    double bytes = steps * (double)(lanes * shape->groups * shape->outputs) * sizeof(float);
    return bytes / (panel <= schedule->machine.cpu->l2_bytes * 3 / 4 ? costs->l2_weights_rate : 2 * costs->stream_rate);
}

/* The input pixels that an output adds to those of the one before it. Along an axis with one output, as a global pool
 * has, that is the whole window. */
static double new_pixels(const struct schedule *schedule) {
    const struct stencil_axis *inner = schedule->inner;
    int64_t pixels = inner->sizes.output == 1 ? axis_taps(inner) : inner->input_step;
    for (int i = 0; i < schedule->outer_count; i++)
        if (schedule->outer[i]->sizes.output == 1) pixels = saturating_mul(pixels, axis_taps(schedule->outer[i]));
    return (double)pixels;
}

/* Where a tile has only some of a pixel's channels, it goes through memory in short runs, which the CPU foresees less
 * well than one long one. */
static double jump_cycles(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    const struct costs *costs = costs_of(schedule);
    const struct cpu *cpu = schedule->machine.cpu;
    double bytes = input_and_output_bytes(geometry);
    double near = lost_share(bytes, (double)cpu->l1_bytes), far = lost_share(bytes, (double)cpu->l2_bytes / 2);
    double pixels = (double)schedule->span * (double)schedule->inner->phases, cycles = 0;
    if (schedule->inner->sizes.output == 1) pixels = new_pixels(schedule);
    double pages = smaller(1, bytes_of(schedule->input.pixel) / PAGE_BYTES);
    if (schedule->block == schedule->units) return 0;
    if (schedule->units_are_groups && geometry->input.channel == 1 && !schedule->choice.staging)
        cycles += new_pixels(schedule) *
                  (near * costs->near_jump + far * costs->far_jump + near * pages * pages * costs->page_jump);
    if (geometry->output.channel == 1) cycles += near * costs->near_store_jump + far * costs->far_store_jump;

    /* It comes back to a line before the CPU has forgotten it only if the span is short. */
    return cycles * pixels / (pixels + 8) * (double)schedule->inner->sizes.output *
           (double)ceil_div(schedule->units, schedule->block);
}

static double tile_cycles(const struct schedule *schedule, const struct tile_shape *shape) {
    const struct costs *costs = costs_of(schedule);
    const struct geometry *geometry = schedule->geometry;
    double steps = schedule->vector.taps > 1 ? (double)ceil_div(axis_taps(schedule->inner), schedule->vector.taps)
                                             : mean_taps(schedule->inner);
    double share = schedule->choice.staging || schedule->vector.pixels > 1 ? 1 : real_share(schedule->inner);
    double terms = shape->accumulators * steps * share;
    double weights = has_weights(schedule) ? shape->groups * shape->outputs * steps : 0;
    double inputs = inputs_per_step(schedule, shape, steps) * steps * share;
    struct fetch fetch = input_fetch(schedule);
    double loop = costs->loop * ratio(schedule->vector.inputs, schedule->tile.inputs);
    double instructions = terms + weights + inputs * (larger(1, fetch.loads - 1) + fetch.shuffles) + loop;

    double rows = (schedule->choice.staging == STAGE_REDUCED ? 1 : mean_outer_taps(schedule)) *
                  (double)ceil_div(geometry->group_inputs, schedule->vector.inputs);
    double chains = sum_registers(shape) * larger(1, costs->window / larger(1, terms * rows));
    double latency = geometry->reduction == REDUCE_MAX ? costs->latency / 2 : costs->latency;
    double arithmetic = both(costs, (terms + inputs * fetch.shuffles * costs->shuffle) / 2, terms * latency / chains);
    double loading = larger((weights + inputs * fetch.loads) * costs->load, instructions * costs->issue);

    /* Both operands of a dot product are whole vectors, which leaves L1 no time to be refilled. */
    if (reduces_lanes(schedule) && schedule->choice.lanes != LANES_PAIRS) arithmetic *= costs->dots;
    double traffic = input_traffic(schedule, shape) + weights_traffic(schedule, shape, steps);

    /* Nothing foresees the jumps from plane to plane, so some of their misses always show. */
    bool jumps = schedule->input.channel != 1 && !schedule->prefetching.next_line && schedule->block < schedule->units;
    double exposed = jumps ? traffic * costs->exposure : 0;
    double row = both(costs, both(costs, arithmetic, loading), traffic) + exposed;
    return rows * row + mean_outer_taps(schedule) * costs->row + shape->accumulators * store_cycles(schedule) +
           costs->call + (has_weights(schedule) ? 0 : costs->pool_tile * shape->accumulators * shape->accumulators);
}

static double transpose_cycles(const struct schedule *schedule, int64_t elements) {
    return costs_of(schedule)->transpose * ratio(elements, QUAD);
}

/* One input row of one span, from L1 to the stage. */
static double copy_cycles(const struct schedule *schedule, int64_t length) {
    const struct costs *costs = costs_of(schedule);
    const struct vector_mode *mode = schedule->mode;
    int64_t channel = schedule->geometry->input.channel, pixel = schedule->inner->input_stride;
    int64_t channels = chunk_inputs(schedule), residues = schedule->input.residues;
    bool planar = schedule->input.is_planar || channels == 1, reduces = schedule->choice.staging == STAGE_REDUCED;
    int64_t along = planar ? ceil_div(length, residues) : channels, across = planar ? channels * residues : length;
    int64_t stride = planar ? residues * pixel : channel, other = planar ? channel : pixel;
    double lines = planar ? costs->stage_line * (double)across : 0;
    if (mode->has_shuffles && !reduces && stride > 2 && other == 1 && along >= mode->lanes && across >= QUAD * residues)
        return lines + transpose_cycles(schedule, round_up(along, mode->lanes) * round_up(across, QUAD));

    /* A reduction reads all of its rows at once, and the CPU follows only so many streams. */
    double streams = mean_outer_taps(schedule);
    double store = reduces ? 0.4 + costs->stage_store / streams + (streams > 32) : costs->stage_store;

    /* Rows that fall in the same sets of L1 evict each other's lines before those that follow can be fetched ahead. */
    int64_t row_stride = reduces ? schedule->outer[schedule->outer_count - 1]->input_stride : 0;
    if (reduces && streams > usable_lines(schedule->machine.cpu->l1_bytes, row_stride))
        store += CACHE_LINE / costs->l3_rate;
    struct fetch fetch = strided_fetch(schedule, min64(along, mode->lanes), stride, false);
    return lines + (double)(across * ceil_div(along, mode->lanes)) * (store + fetch.loads / 2 + fetch.shuffles / 2);
}

/* One row of outputs of one chunk. */
static double input_staging_cycles(const struct schedule *schedule) {
    const struct costs *costs = costs_of(schedule);
    int64_t length = span_inputs(schedule->inner, 0, schedule->span).length;
    double cycles = copy_cycles(schedule, length), rows = mean_outer_taps(schedule);
    double l2 = (double)schedule->machine.cpu->l2_bytes;

    /* The copy has no arithmetic to hide the misses of a large input behind, unless other rows of taps share them. */
    double missed = lost_share(bytes_of(shape_count(&schedule->geometry->input_shape)), 2 * l2);
    if (rows <= 1)
        cycles += bytes_of(chunk_inputs(schedule) * length) * missed / costs->stream_rate * costs->stage_miss;
    if (schedule->choice.staging == STAGE_PLANE) {
        const struct axis *axis = &schedule->outer[schedule->outer_count - 1]->sizes;
        double lost = lost_share(bytes_of(schedule->staged_inputs), l2 / 2);
        rows = ratio(axis->input, axis->output);
        cycles += bytes_of(schedule->input.row) * (1.0 / costs->l2_rate + lost / costs->l3_rate);
    }
    return (double)spans_per_row(schedule) * (rows * cycles + 4 * costs->call);
}

/* Each tile that touches the padding has code of its own. */
static double code_size(const struct schedule *schedule) {
    const struct stencil_axis *inner = schedule->inner;
    const struct extent *tile = &schedule->tile;
    int64_t edges = edge_tiles(schedule), steps = ceil_div(axis_phase(inner, 0).taps, schedule->vector.taps);
    double row_steps = (double)(edges * steps + 2 * min64(steps, LONGEST_UNROLLED_ROW));
    struct tile_shape shape = shape_tile(schedule, tile->groups, tile->outputs, tile->pixels);
    double step = shape.accumulators + shape.groups * shape.pixels * input_fetch(schedule).shuffles;

    /* Without masks, a vector that reaches into the padding is put together lane by lane. */
    if (edges > 0 && schedule->vector.pixels > 1 && !schedule->mode->has_shuffles)
        step += 3.0 * shape.groups * schedule->mode->lanes;
    return row_steps * step * ratio(tile->inputs, schedule->vector.inputs) *
           (schedule->units % schedule->block ? 1.6 : 1);
}

/* The factor on the time of a tile that follows more streams through memory than the CPU fetches ahead for. */
static double stream_factor(const struct schedule *schedule) {
    const struct costs *costs = costs_of(schedule);
    const struct extent *tile = &schedule->tile;
    double bytes = bytes_of(shape_count(&schedule->geometry->input_shape));
    double missed = lost_share(bytes, (double)schedule->machine.cpu->l2_bytes / 2);
    if (schedule->vector.pixels > 1) return 1 + costs->plane_stream * missed * (double)max64(0, tile->groups - 4);
    return schedule->units_are_groups ? 1 : 1 + costs->pixel_stream * (double)max64(0, tile->pixels - 16);
}

double direct_cycles(const struct schedule *schedule) {
    const struct costs *costs = costs_of(schedule);
    double spans = (double)(spans_per_row(schedule) * ceil_div(schedule->units, schedule->chunk));
    double row = row_of_tiles(schedule, tile_cycles) + spans * costs->span + jump_cycles(schedule);
    if (schedule->choice.staging)
        row += input_staging_cycles(schedule) * (double)ceil_div(schedule->units, schedule->chunk);
    if (schedule->stages_output)
        row += (double)ceil_div(schedule->units, schedule->block) *
               (2 * costs->call +
                transpose_cycles(schedule, round_up(schedule->inner->sizes.output, schedule->mode->lanes) *
                                               round_up(schedule->tile.groups * schedule->tile.outputs, QUAD)));

    double cycles = all_rows(schedule, row);
    if (schedule->loopless) return cycles;

    cycles = both(costs, cycles * stream_factor(schedule), tensor_cycles(schedule));

    /* Large weights come from far away, once, while the first row has little else to do. */
    double weights = bytes_of(schedule->packing.words);
    cycles += weights * lost_share(weights, (double)schedule->machine.cpu->l2_bytes) / costs->stream_rate;

    /* Of two near equals the shorter code wins, and code past the budget must be faster in proportion. */
    double size = code_size(schedule) / CODE_BUDGET;
    return cycles * larger(1 + size * costs->code, size);
}
