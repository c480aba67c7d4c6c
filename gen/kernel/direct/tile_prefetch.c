/* The hints with which a tile asks the cache for what comes next. */
#include "base/arith.h"
#include "kernel/direct/tile.h"

static void prefetch_run(struct function *function, const struct address *address, int64_t start, int64_t floats) {
    for (int64_t done = 0; done < floats; done += LINE_FLOATS) prefetch(function, address, start + done);
}

/* The transposing copy does no arithmetic that could hide a cache miss, so the tile asks for its lines ahead of it. */
static void prefetch_output_planes(struct function *function, const struct tile *tile, const struct address *planes) {
    const struct stencil_axis *inner = tile->schedule->inner;
    int64_t length = tile->pixels * inner->output_step, plane = tile->schedule->geometry->output.channel;
    for (int64_t channel = tile->phase.first_output; channel < tile->groups * tile->outputs; channel += inner->phases)
        prefetch_run(function, planes, channel * plane + (length - 1) % LINE_FLOATS, length);
}

static void prefetch_outputs(struct function *function, const struct tile *tile, const struct address *output) {
    const struct schedule *schedule = tile->schedule;
    int64_t stride = schedule->inner->output_step * schedule->output.pixel, channels = tile->groups * tile->outputs;
    for (int64_t pixel = 0; pixel < tile->pixels; pixel += max64(1, LINE_FLOATS / stride))
        prefetch_run(function, output, schedule->prefetching.output + pixel * stride, channels);
}

void prefetch_for_tile(struct function *function, const struct tile *tile, const struct cursor *cursor) {
    const struct prefetching *plan = &tile->schedule->prefetching;
    if (plan->output_planes) prefetch_output_planes(function, tile, &cursor->at[PARAMETER_DESTINATION]);
    if (plan->output) prefetch_outputs(function, tile, &cursor->at[PARAMETER_OUTPUT]);
}

void prefetch_for_trip(struct function *function, const struct reduction_slice *all, const struct reduction_slice *some,
                       const struct loop *loop, int64_t trips) {
    const struct schedule *schedule = function->schedule;
    const struct prefetching *plan = &schedule->prefetching;
    if (plan->next_tile) {
        int64_t next = schedule->tile.pixels * schedule->inner->input_step * schedule->input.pixel;
        int64_t share = ceil_div(next, trips);
        struct address ahead = bind_pointer(function, READ_ONLY, "x_ahead", advanced(all->input, loop, share));
        prefetch_run(function, &ahead, next, share);
    }

    for (int64_t input = 0; input < some->inputs && plan->next_line; input++)
        prefetch(function, &some->input, input * schedule->input.channel + 2 * (int64_t)LINE_FLOATS);

    /* A tile that asks for all of the weights needs no pointer of its own for that. */
    int64_t share = schedule->tile.inputs * plan->share;
    struct address ahead = some->weights;
    if (share > 0 && plan->share != schedule->packing.input)
        ahead = bind_pointer(function, READ_ONLY, "w_ahead", advanced(all->ahead, loop, share));
    prefetch_run(function, &ahead, plan->weights, share);
}
