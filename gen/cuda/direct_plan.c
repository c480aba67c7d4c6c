/* The tile of a direct kernel. Its costs are cycles by the GPU's published rates; none is fitted to a measurement. */
#include "cuda/plan.h"

enum { BLOCK_THREADS = 128, LINE_FLOATS = 32, MOST_SUMS = 64, MOST_TERMS = 512, MOST_INPUTS = 72 };
enum { SET_UP_INSTRUCTIONS = 50, TRIP_INSTRUCTIONS = 6, STORE_INSTRUCTIONS = 8, OTHER_REGISTERS = 32 };

/* The least that the L1 cache takes for a warp's load of four floats each. */
enum { QUAD_CYCLES = 4 };

enum access { READS_INPUT, READS_WEIGHTS, WRITES_OUTPUT };

/* How far a digit's value moves a thread's access. */
static int64_t digit_offset(const struct cuda_plan *plan, const struct digit *digit, int64_t value,
                            enum access access) {
    const struct geometry *geometry = plan->stencil.geometry;
    int index = digit->kind == DIGIT_LANE ? plan->lane_axis : digit->axis;
    const struct stencil_axis *axis = &plan->stencil.axes[max64(0, index)];
    const int64_t steps[][3] = {
        [DIGIT_LANE] = {index == NO_AXIS ? geometry->input.channel : axis->spacing * axis->input_stride,
                        index == NO_AXIS ? weights_row(plan) : tap_stride(plan, index), 0},
        [DIGIT_CHANNEL] = {0, plan->channels, plan->channels * geometry->output.channel},
        [DIGIT_GROUP] = {geometry->group_inputs * geometry->input.channel, plan->padded_outputs,
                         geometry->group_outputs * geometry->output.channel}};
    if (digit->kind != DIGIT_AXIS) return value * steps[digit->kind][access];
    int64_t output = index == plan->tile_axis ? value * plan->pixels : value;
    if (access == READS_WEIGHTS) return output % axis->output_step * tap_stride(plan, index);
    return access == WRITES_OUTPUT ? output * axis->output_stride
                                   : output / axis->output_step * axis->input_step * axis->input_stride;
}

/* The cache lines that one access of the first warp touches. The L1 cache takes a cycle for each. */
static double count_lines(const struct cuda_plan *plan, enum access access) {
    struct digits digits = direct_digits(plan);
    int64_t lines[WARP];
    int count = 0;
    for (int thread = 0; thread < WARP; thread++) {
        int64_t rest = thread, offset = 0;
        for (const struct digit *digit = digits.list; digit < digits.list + digits.count; digit++)
            offset += digit_offset(plan, digit, take_digit(&rest, digit->count), access);
        int known = 0;
        while (known < count && lines[known] != offset / LINE_FLOATS) known++;
        if (known == count) lines[count++] = offset / LINE_FLOATS;
    }
    return count;
}

struct thread_work {
    double instructions, lines, waits;
};

static struct thread_work count_work(const struct cuda_plan *plan, const struct tile_terms *terms) {
    struct tile_loops loops = list_tile_loops(plan, terms);
    double trips = 1, waits = 1, exchanges = 0;
    for (int i = 0; i < loops.count; i++) {
        trips *= (double)loops.list[i].trips;
        waits *= (double)ceil_div(loops.list[i].trips, loops.list[i].unrolled);
    }
    for (int lanes = plan->lanes; lanes > 1; lanes /= 2) exchanges += plan->pixels * plan->channels;
    int64_t quads = ceil_div(plan->channels, CUDA_QUAD);
    double weights = multiplies(plan) ? (double)(terms->taps * quads) : 0;
    double stores =
        (double)(plan->pixels *
                 (plan->stencil.geometry->output.channel == 1 && plan->channels >= CUDA_QUAD ? quads : plan->channels));
    double body = terms->count * plan->channels + 2 * terms->inputs + weights + TRIP_INSTRUCTIONS;
    double reads =
        terms->inputs * count_lines(plan, READS_INPUT) +
        weights * larger(count_lines(plan, READS_WEIGHTS), plan->channels > 2 ? QUAD_CYCLES : plan->channels);
    return (struct thread_work){SET_UP_INSTRUCTIONS + trips * body + 2 * exchanges + STORE_INSTRUCTIONS * stores,
                                trips * reads + exchanges + 2 * stores * count_lines(plan, WRITES_OUTPUT), waits};
}

/* The busier of the arithmetic and the L1 cache, and then what the resident warps cannot hide of each other's waiting.
 */
static double direct_cycles(const struct cuda_plan *plan, const struct tile_terms *terms) {
    const struct gpu *gpu = plan->gpu;
    struct thread_work work = count_work(plan, terms);
    int64_t warps = ceil_div(plan->blocks, gpu->multiprocessors) * (BLOCK_THREADS / WARP);
    int64_t registers = plan->pixels * plan->channels + terms->inputs + OTHER_REGISTERS;
    int64_t resident = min64(gpu->resident_warps, REGISTERS_PER_MULTIPROCESSOR / (WARP * registers));
    double busy = (double)warps * larger(work.instructions / gpu->warps_per_cycle, work.lines);
    double alone = (double)ceil_div(warps, resident) * (2 * work.instructions + work.waits * MEMORY_LATENCY / 2);
    return larger(busy, alone) + smaller(busy, alone) / 4;
}

struct search {
    struct cuda_plan each, *best;
    struct tile_terms terms;
    double least;
};

static void try_lanes(struct search *search, int lane_axis, int64_t trips) {
    struct cuda_plan *each = &search->each;
    each->lane_axis = lane_axis;
    for (each->lanes = 1; each->lanes <= WARP && each->lanes <= trips; each->lanes *= 2) {
        each->blocks = ceil_div(direct_threads(each), BLOCK_THREADS);
        double cycles = direct_cycles(each, &search->terms);
        if (search->least >= 0 && cycles >= search->least) continue;
        search->least = cycles;
        *search->best = *each;
    }
}

/* Three channels take the room of four, so that one load gets their weights. */
static void try_channels(struct search *search) {
    static const int choices[] = {1, 2, 3, 4, 8};
    struct cuda_plan *each = &search->each;
    int64_t outputs = each->stencil.geometry->group_outputs;
    list_tile_terms(each, &search->terms);
    for (int i = 0;
         i < COUNT_OF(choices) && (i == 0 || choices[i - 1] < outputs) && search->terms.inputs <= MOST_INPUTS; i++) {
        each->channels = choices[i];
        if (each->pixels * each->channels > MOST_SUMS || search->terms.count * each->channels > MOST_TERMS ||
            (each->channels == 3 && outputs != 3))
            continue;
        each->padded_outputs = round_up(outputs, each->channels == 3 ? CUDA_QUAD : each->channels);
        try_lanes(search, NO_AXIS, each->padded_inputs);
        for (int axis = 0; axis < each->stencil.axis_count; axis++)
            if (axis != each->tile_axis && axis_taps(&each->stencil.axes[axis]) > 1)
                try_lanes(search, axis, axis_taps(&each->stencil.axes[axis]));
    }
}

void plan_cuda_direct(struct cuda_plan *plan) {
    plan->threads = BLOCK_THREADS;
    plan->padded_inputs = plan->stencil.geometry->group_inputs;
    plan->pixels = 1;
    struct search search = {.each = *plan, .best = plan, .least = -1};
    try_channels(&search);
    for (int index = 0; index < plan->stencil.axis_count; index++) {
        const struct stencil_axis *axis = &search.each.stencil.axes[index];
        search.each.tile_axis = index;
        for (int64_t length = 1; length * axis->phases <= MOST_TILE_PIXELS && length <= axis_length(axis) &&
                                 axis->sizes.kernel <= MOST_UNROLLED_TAPS && axis->reach.length > 0;
             length++) {
            search.each.pixels = (int)(length * axis->phases);
            try_channels(&search);
        }
    }
}
