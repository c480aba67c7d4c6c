/* Orders a tile's multiply-adds so that few loads serve them, within the registers that the sums leave free. */
#include "base/arith.h"
#include "emit/tile.h"

/* Steps along the kernel row, for one input channel and one vector of groups. */
struct batch {
    struct function *function;
    const struct tile *tile;
    const struct stretch *stretch;
    struct corner corner;
    int group, steps;
    uint32_t loaded; /* the held registers that have their value */
};

static int held_count(const struct tile *tile) {
    const struct tile_shape *shape = &tile->shape;
    if (!has_weights(tile->schedule)) return 0;
    return shape->holds_weights ? shape->batch * shape->outputs : shape->pixels;
}

static int streamed_register(const struct tile *tile) {
    return tile->shape.accumulators + held_count(tile);
}

void name_operands(struct function *function, const struct tile *tile) {
    bool streams_inputs = tile->shape.holds_weights || !has_weights(tile->schedule);
    name_registers(function, streams_inputs ? FOR_WEIGHTS : FOR_INPUTS, tile->shape.accumulators, held_count(tile));
    name_registers(function, streams_inputs ? FOR_INPUTS : FOR_WEIGHTS, streamed_register(tile), 1);
}

static struct corner corner_of(const struct batch *batch, int step, int output, int pixel) {
    const struct extent *vector = &batch->tile->schedule->vector;
    struct corner corner = batch->corner;
    corner.tap += step * vector->taps;
    corner.output = output * vector->outputs;
    corner.pixel = pixel * vector->pixels;
    return corner;
}

static struct access input_of(const struct batch *batch, int step, int pixel) {
    struct corner corner = corner_of(batch, step, 0, pixel);
    return input_access(batch->tile, batch->stretch, &corner);
}

static int64_t weights_offset(const struct batch *batch, int step, int output) {
    const struct schedule *schedule = batch->tile->schedule;
    struct corner corner = corner_of(batch, step, output, 0);
    return block_channel(batch->tile, &corner) * schedule->packing.channel + corner.input * schedule->packing.input +
           corner.tap * schedule->packing.next_tap;
}

static bool is_dropped(const struct batch *batch, int step, int output) {
    const struct schedule *schedule = batch->tile->schedule;
    if (!schedule->drops_zeros) return false;
    const struct place *place = &batch->stretch->weights;
    int64_t start = place->origin + place->offset + weights_offset(batch, step, output);
    struct corner corner = corner_of(batch, step, output, 0);
    int64_t count = live_channels(batch->tile, &corner) * schedule->vector.inputs * schedule->vector.taps;
    for (int64_t i = 0; i < count; i++)
        if (element_at(batch->function->unit->packed, place->type, start + i) != place->zero_point) return false;
    return true;
}

static void load_weights(const struct batch *batch, int to, int step, int output) {
    if (batch->tile->schedule->choice.lanes == LANES_PIXELS)
        load_broadcast(batch->function, to, &batch->stretch->weights, weights_offset(batch, step, output));
    else
        load_vector(batch->function, to, &batch->stretch->weights, weights_offset(batch, step, output));
}

/* With no weights, `weights` is not used. */
static void add_term(const struct batch *batch, int sum, int input, int weights) {
    const struct stretch *stretch = batch->stretch;
    enum reduction reduction = batch->tile->schedule->geometry->reduction;
    struct instruction term = {
        .opcode = V_FMA, .to = sum, .a = input, .b = weights, .c = sum, .type = stretch->weights.type};
    if (reduction != REDUCE_PRODUCTS)
        term = (struct instruction){.opcode = reduction == REDUCE_MAX ? V_MAX : V_ADD,
                                    .to = sum,
                                    .a = sum,
                                    .b = input,
                                    .type = stretch->input.type};
    instruct(batch->function, term);
}

/* True the first time that it is asked about a register. */
static bool needs_load(struct batch *batch, int held) {
    bool loaded = has_lane(batch->loaded, held);
    batch->loaded |= 1U << held;
    return !loaded;
}

/* One input vector at one step, for every vector of outputs. `pending` is its access until it has been loaded. */
static void use_input(struct batch *batch, int step, int pixel, const struct access **pending) {
    const struct tile *tile = batch->tile;
    int input = streamed_register(tile);
    for (int output = 0; output < tile->shape.outputs; output++) {
        if (is_dropped(batch, step, output)) continue;
        int sum = accumulator(tile, batch->group, output, pixel), held = step * tile->shape.outputs + output;
        if (*pending) load(batch->function, input, &batch->stretch->input, *pending);
        *pending = NULL;
        if (has_weights(tile->schedule) && needs_load(batch, held))
            load_weights(batch, tile->shape.accumulators + held, step, output);
        add_term(batch, sum, input, tile->shape.accumulators + held);
    }
}

static int64_t position_of(const struct batch *batch, int step, int pixel) {
    struct corner corner = corner_of(batch, step, 0, pixel);
    return walk_position(batch->tile->schedule->inner, &batch->tile->phase, corner.pixel, corner.tap);
}

/* The step whose next pixel reads furthest to the left, or -1 when all are done. */
static int leftmost_step(const struct batch *batch, const int *next) {
    int best = -1;
    for (int step = 0; step < batch->steps; step++)
        if (next[step] < batch->tile->shape.pixels &&
            (best < 0 || position_of(batch, step, next[step]) < position_of(batch, best, next[best])))
            best = step;
    return best;
}

/* Inputs go by from left to right. Each is loaded once, and meets every tap of the batch that reads it. */
static void stream_inputs(struct batch *batch) {
    int next[LONGEST_UNROLLED_ROW] = {0};
    struct access current = {0};
    const struct access *pending = NULL;
    for (int step = leftmost_step(batch, next); step >= 0; step = leftmost_step(batch, next)) {
        int pixel = next[step]++;
        struct access access = input_of(batch, step, pixel);
        if (!access.live) continue;
        if (!same_access(&access, &current)) {
            current = access;
            pending = &current;
        }
        use_input(batch, step, pixel, &pending);
    }
}

/* One step. Its few inputs wait in registers, and the weights go by. */
static void stream_weights(struct batch *batch) {
    const struct tile *tile = batch->tile;
    struct access inputs[MAX_REGISTERS];
    int pixels = tile->shape.pixels;
    for (int pixel = 0; pixel < pixels; pixel++) inputs[pixel] = input_of(batch, 0, pixel);
    for (int output = 0; output < tile->shape.outputs; output++) {
        if (is_dropped(batch, 0, output)) continue;
        bool has_weight = false;
        for (int pixel = 0; pixel < pixels; pixel++) {
            if (!inputs[pixel].live) continue;
            int sum = accumulator(tile, batch->group, output, pixel), input = tile->shape.accumulators + pixel;
            if (needs_load(batch, pixel)) load(batch->function, input, &batch->stretch->input, &inputs[pixel]);
            if (!has_weight) load_weights(batch, streamed_register(tile), 0, output);
            has_weight = true;
            add_term(batch, sum, input, streamed_register(tile));
        }
    }
}

/* Whether one input serves different pixels at different taps. */
static bool taps_overlap(const struct tile *tile, int64_t steps) {
    const struct schedule *schedule = tile->schedule;
    int64_t apart = schedule->vector.pixels * schedule->inner->input_step;
    int64_t spacing = schedule->vector.taps * schedule->inner->spacing, common = gcd64(apart, spacing);
    return spacing / common < tile->shape.pixels && apart / common < steps;
}

static void add_row(struct batch row) {
    const struct tile *tile = row.tile;
    int64_t width = tile->schedule->vector.taps, steps = ceil_div(row.stretch->taps, width);
    int64_t batches = ceil_div(steps, tile->shape.batch), done = 0;
    for (int64_t i = 0; i < batches; i++) {
        struct batch batch = row;
        batch.corner.tap = row.stretch->first_tap + done * width;
        batch.steps = (int)ceil_div(steps - done, batches - i);
        begin_paragraph(row.function);
        if (i > 0 && taps_overlap(tile, steps)) instruct(row.function, (struct instruction){.opcode = V_FENCE});
        if (tile->shape.holds_weights || !has_weights(tile->schedule))
            stream_inputs(&batch);
        else
            stream_weights(&batch);
        done += batch.steps;
    }
}

void add_terms(struct function *function, const struct tile *tile, const struct stretch *stretch) {
    const struct extent *vector = &tile->schedule->vector;
    for (int64_t input = 0; input < stretch->inputs; input += vector->inputs) {
        /* Along a joined row, one pixel comes to the inputs that the next has had. */
        if (tile->schedule->joins_taps && tile->phase.taps > 1 && tile->pixels > 1)
            instruct(function, (struct instruction){.opcode = V_FENCE});
        for (int group = 0; group < tile->shape.groups; group++) {
            struct corner corner = {.group = group * vector->groups, .input = stretch->first_input + input};
            add_row((struct batch){
                .function = function, .tile = tile, .stretch = stretch, .corner = corner, .group = group});
        }
    }
}
