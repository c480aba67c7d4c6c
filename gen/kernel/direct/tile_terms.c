/* Orders a tile's multiply-adds so that few loads serve them, within the registers that the sums leave free. */
#include "base/arith.h"
#include "kernel/direct/tile.h"

/* Steps along the kernel row, for one input channel and one vector of groups. */
struct batch {
    struct function *function;
    const struct tile *tile;
    const struct reduction_slice *slice;
    struct corner corner;
    int group, steps;
    uint32_t loaded; /* the held registers that have their value */
    int *streamed;   /* how many vectors have gone by in this slice */
};

static int held_count(const struct tile *tile) {
    const struct tile_shape *shape = &tile->shape;
    if (!has_weights(tile->schedule)) return 0;
    return shape->holds_weights ? shape->batch * shape->outputs : shape->pixels;
}

static int first_streamed(const struct tile *tile) {
    return sum_registers(&tile->shape) + held_count(tile);
}

/* With two registers in turn, one can be loaded while the other is in use. The second is taken from the compiler. */
static int streamed_count(const struct tile *tile) {
    return tile->schedule->mode->load_distance > 0 ? 2 : 1;
}

static int streamed_register(const struct batch *batch) {
    return first_streamed(batch->tile) + (*batch->streamed - 1) % streamed_count(batch->tile);
}

static int next_streamed_register(const struct batch *batch) {
    ++*batch->streamed;
    return streamed_register(batch);
}

void name_operands(struct function *function, const struct tile *tile) {
    bool streams_inputs = tile->shape.holds_weights || !has_weights(tile->schedule);
    name_registers(function, streams_inputs ? FOR_WEIGHTS : FOR_INPUTS, tile->shape.accumulators, held_count(tile));
    name_registers(function, streams_inputs ? FOR_INPUTS : FOR_WEIGHTS, first_streamed(tile), streamed_count(tile));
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
    return input_access(batch->tile, batch->slice, &corner);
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
    const struct address *address = &batch->slice->weights;
    int64_t start = address->origin + address->offset + weights_offset(batch, step, output);
    struct corner corner = corner_of(batch, step, output, 0);
    int64_t count = live_channels(batch->tile, &corner) * schedule->vector.inputs * schedule->vector.taps;
    for (int64_t i = 0; i < count; i++)
        if (element_at(batch->function->unit->packed, address->type, start + i) != address->zero_point) return false;
    return true;
}

static void load_weights(const struct batch *batch, int to, int step, int output) {
    if (batch->tile->schedule->choice.lanes == LANES_PIXELS)
        load_broadcast(batch->function, to, &batch->slice->weights, weights_offset(batch, step, output));
    else
        load_vector(batch->function, to, &batch->slice->weights, weights_offset(batch, step, output));
}

/* With no weights, `weights` is not used. */
static void add_term(const struct batch *batch, int sum, int input, int weights) {
    const struct reduction_slice *slice = batch->slice;
    enum reduction reduction = batch->tile->schedule->geometry->reduction;
    struct instruction term = {
        .opcode = V_FMA, .to = sum, .a = input, .b = weights, .c = sum, .type = slice->weights.type};
    if (reduction != REDUCE_PRODUCTS)
        term = (struct instruction){.opcode = reduction == REDUCE_MAX ? V_MAX : V_ADD,
                                    .to = sum,
                                    .a = sum,
                                    .b = input,
                                    .type = slice->input.type};
    instruct(batch->function, term);
}

static int partial_sum(const struct batch *batch, int sum, int step) {
    const struct tile *tile = batch->tile;
    int64_t turn = (batch->corner.tap / tile->schedule->vector.taps + step) % tile->shape.partial_sums;
    return sum + (int)turn * tile->shape.accumulators;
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
    for (int output = 0; output < tile->shape.outputs; output++) {
        if (is_dropped(batch, step, output)) continue;
        int sum = accumulator(tile, batch->group, output, pixel), held = step * tile->shape.outputs + output;
        if (*pending) load(batch->function, next_streamed_register(batch), &batch->slice->input, *pending);
        *pending = NULL;
        if (has_weights(tile->schedule) && needs_load(batch, held))
            load_weights(batch, tile->shape.accumulators + held, step, output);
        add_term(batch, partial_sum(batch, sum, step), streamed_register(batch), tile->shape.accumulators + held);
    }
}

/* What is left of one step's vectors of pixels, and where the first of those reads. */
struct queue {
    struct range vectors;
    int64_t position;
};

static struct queue queue_of(const struct batch *batch, int step) {
    const struct tile *tile = batch->tile;
    int64_t tap = corner_of(batch, step, 0, 0).tap;
    struct range vectors = live_vectors(tile, tap);
    return (struct queue){vectors, axis_position(tile->schedule->inner, &tile->phase,
                                                 vectors.start * tile->schedule->vector.pixels, tap)};
}

/* The step whose next pixel reads furthest to the left, or -1 when all are done. */
static int leftmost_step(const struct queue *queues, int steps) {
    int best = -1;
    int64_t least = INT64_MAX;
    for (int step = 0; step < steps; step++) {
        if (queues[step].position >= least || queues[step].vectors.length == 0) continue;
        best = step;
        least = queues[step].position;
    }
    return best;
}

static int take_vector(struct queue *queue, const struct schedule *schedule) {
    queue->position += schedule->vector.pixels * schedule->inner->input_step;
    queue->vectors.length--;
    return (int)queue->vectors.start++;
}

/* Inputs go by from left to right. Each is loaded once, and meets every tap of the batch that reads it. */
static void stream_inputs(struct batch *batch) {
    struct queue queues[LONGEST_UNROLLED_ROW];
    struct access current = {0};
    const struct access *pending = NULL;
    for (int step = 0; step < batch->steps; step++) queues[step] = queue_of(batch, step);
    for (int step = leftmost_step(queues, batch->steps); step >= 0; step = leftmost_step(queues, batch->steps)) {
        int pixel = take_vector(&queues[step], batch->tile->schedule);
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
            if (needs_load(batch, pixel)) load(batch->function, input, &batch->slice->input, &inputs[pixel]);
            if (!has_weight) load_weights(batch, next_streamed_register(batch), 0, output);
            has_weight = true;
            add_term(batch, sum, input, streamed_register(batch));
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

/* A row's steps, divided evenly: the first `longer` batches have one more than `size`. */
struct batching {
    int64_t count, size, longer;
};

static int64_t batch_start(const struct batching *batching, int64_t index) {
    return index * batching->size + min64(index, batching->longer);
}

/* In a very long row, the batches that lie in empty padding are passed over at once. */
static int64_t next_batch(const struct batch *row, const struct batching *batching, int64_t index) {
    if (batch_start(batching, batching->count) <= VERY_LONG_ROW) return index;
    int64_t first = row->slice->first_tap, width = row->tile->schedule->vector.taps;
    int64_t step = (next_live_tap(row->tile, first + batch_start(batching, index) * width) - first) / width;
    return max64(index, max64(step / (batching->size + 1), (step - batching->longer) / batching->size));
}

static void add_row(struct batch row) {
    const struct tile *tile = row.tile;
    int64_t width = tile->schedule->vector.taps, steps = ceil_div(row.slice->taps, width);
    int64_t count = ceil_div(steps, tile->shape.batch);
    if (count == 0) return;
    struct batching batching = {count, steps / count, steps % count};
    bool needs_fences = taps_overlap(tile, steps);
    for (int64_t i = next_batch(&row, &batching, 0); i < count && !unit_failed(row.function->unit);
         i = next_batch(&row, &batching, i + 1)) {
        struct batch batch = row;
        batch.corner.tap = row.slice->first_tap + batch_start(&batching, i) * width;
        batch.steps = (int)(batch_start(&batching, i + 1) - batch_start(&batching, i));
        begin_paragraph(row.function);
        if (i > 0 && needs_fences) instruct(row.function, (struct instruction){.opcode = V_FENCE});
        if (tile->shape.holds_weights || !has_weights(tile->schedule))
            stream_inputs(&batch);
        else
            stream_weights(&batch);
    }
}

void add_terms(struct function *function, const struct tile *tile, const struct reduction_slice *slice) {
    const struct extent *vector = &tile->schedule->vector;
    int streamed = 0;
    struct batch row = {.function = function, .tile = tile, .slice = slice, .streamed = &streamed};
    for (int64_t input = 0; input < slice->inputs; input += vector->inputs) {
        /* Along a joined row, one pixel comes to the inputs that the next has had. */
        if (tile->schedule->joins_taps && tile->phase.taps > 1 && tile->pixels > 1)
            instruct(function, (struct instruction){.opcode = V_FENCE});
        for (row.group = 0; row.group < tile->shape.groups; row.group++) {
            row.corner = (struct corner){.group = row.group * vector->groups, .input = slice->first_input + input};
            add_row(row);
        }
    }
}

void add_padding_terms(struct function *function, const struct tile *tile, const struct reduction_slice *slice) {
    const struct stencil_axis *inner = tile->schedule->inner;
    int held = tile->shape.accumulators, streamed = first_streamed(tile);
    int weights = tile->shape.holds_weights ? held : streamed, input = held + streamed - weights;
    for (int sum = 0; sum < tile->shape.accumulators; sum++) {
        struct corner corner = accumulator_corner(tile, sum);
        struct batch batch = {function, tile, slice, {.group = corner.group}, .steps = 1};
        for (int tap = 0; tap < tile->phase.taps; tap++) {
            if (axis_source(inner, axis_position(inner, &tile->phase, tile->first + corner.pixel, tap)) >= 0) continue;
            set_integer(function, input, tile->schedule->input.zero_point);
            load_weights(&batch, weights, tap, sum % tile->shape.outputs);
            add_term(&batch, sum, input, weights);
        }
    }
}
