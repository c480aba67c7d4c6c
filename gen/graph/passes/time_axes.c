#include "graph/passes/time_axes.h"

#include "base/arith.h"

enum { LARGEST_RATE = 1 << 20 };

static const struct timing windowed = {.kind = WINDOWED};

int spatial_axis(const struct window *window, int axis) {
    int index = axis - (window->channels_last ? 1 : 2);
    return !window->is_dense && index < window->geometry.rank ? index : -1;
}

static struct timing at_rate(struct timing timing, int64_t up, int64_t down) {
    int64_t common = gcd64(timing.up * up, timing.down * down);
    timing.up = timing.up * up / common;
    timing.down = timing.down * down / common;
    return max64(timing.up, timing.down) > LARGEST_RATE ? windowed : timing;
}

/* A history starts as zeros, which is what a convolution's own padding holds. A lone output has no stride to keep. */
static struct timing through_window(const struct graph *graph, const struct node *node, struct timing timing) {
    const struct geometry *geometry = &node->window.geometry;
    int index = spatial_axis(&node->window, timing.axis);
    if (node->window.is_dense) return timing.axis < input_of(graph, node, 0)->shape.rank - 1 ? timing : windowed;
    if (index < 0) return windowed;
    const struct axis *axis = &geometry->axes[index];
    if (geometry->transposed) {
        timing.padded = timing.padded * axis->stride + max64(0, dilated_size(axis) - axis->stride);
        return axis->before == 0 && axis->output == axis->input * axis->stride ? at_rate(timing, axis->stride, 1)
                                                                               : windowed;
    }
    bool pads_with_zeros = geometry->reduction == REDUCE_PRODUCTS && geometry->border == BORDER_ZEROS;
    if (unread_frames(axis) < 0 || (axis->before > 0 && !pads_with_zeros)) return windowed;
    timing.padded = ceil_div(timing.padded + axis->before, axis->stride);
    return at_rate(timing, 1, axis->output == 1 ? 1 : axis->stride);
}

/* The axis goes on where the same elements lie before it. One of a single frame cannot be told from others. */
static struct timing through_reshape(const struct shape *from, const struct shape *to, struct timing timing) {
    for (int axis = 0; axis < to->rank && timing.length > 1; axis++) {
        if (to->sizes[axis] != timing.length || shape_stride(to, axis) != shape_stride(from, timing.axis)) continue;
        timing.axis = axis;
        return timing;
    }
    return windowed;
}

static struct timing through_view(const struct graph *graph, const struct node *node, struct timing timing) {
    int axis = 0;
    switch (node->kind) {
    case NODE_RESHAPE:
        return through_reshape(&input_of(graph, node, 0)->shape, &output_of(graph, node, 0)->shape, timing);
    case NODE_SPLIT: return node->axis == timing.axis ? windowed : timing;
    case NODE_SLICE:
        timing.padded = max64(0, timing.padded - node->slice.starts[timing.axis]);
        return node->slice.steps[timing.axis] == 1 ? timing : windowed;
    default:
        while (node->order[axis] != timing.axis) axis++;
        timing.axis = axis;
        return timing;
    }
}

/* `timing` is that of its inputs, by the axes of its output if it broadcasts them. */
static struct timing through_node(const struct graph *graph, const struct node *node, struct timing timing) {
    if (is_view(node)) return through_view(graph, node, timing);
    bool keeps_length =
        node->outputs.count == 1 && output_of(graph, node, 0)->shape.sizes[timing.axis] == timing.length;
    switch (node->kind) {
    case NODE_WINDOW: return through_window(graph, node, timing);
    case NODE_ELEMENTWISE:
    case NODE_LOOK_UP: return keeps_length ? timing : windowed;
    case NODE_SOFTMAX: return node->softmax.axis == timing.axis ? windowed : timing;
    case NODE_REDUCE: return node->reduce.axes >> timing.axis & 1 ? windowed : timing;
    case NODE_CONCAT: return node->axis == timing.axis ? windowed : timing;
    case NODE_PAD: return keeps_length && node->pad.border == BORDER_ZEROS ? timing : windowed;
    default: return windowed;
    }
}

/* What does not follow from the signal must be the same for all frames. */
static bool goes_along(const struct graph *graph, const struct node *node, int input, struct timing own,
                       const struct timing *all) {
    const struct shape *shape = &input_of(graph, node, input)->shape;
    int axis = all->axis - (node->kind == NODE_ELEMENTWISE ? output_of(graph, node, 0)->shape.rank - shape->rank : 0);
    if (own.kind == FRAMEWISE)
        return own.axis == axis && own.up == all->up && own.down == all->down && own.length == all->length;
    return own.kind == TIMELESS && node->kind == NODE_ELEMENTWISE && (axis < 0 || shape->sizes[axis] == 1);
}

static struct timing of_inputs(const struct graph *graph, const struct node *node, const struct timing *timings) {
    struct timing all = {TIMELESS, .axis = 0};
    int count = node->kind == NODE_WINDOW ? 1 : node->inputs.count;
    for (int i = 0; i < count && all.kind == TIMELESS; i++) {
        all = timings[node->inputs.at[i]];
        if (node->kind == NODE_ELEMENTWISE)
            all.axis += output_of(graph, node, 0)->shape.rank - input_of(graph, node, i)->shape.rank;
    }
    for (int i = 0; i < count && all.kind == FRAMEWISE; i++) {
        if (!goes_along(graph, node, i, timings[node->inputs.at[i]], &all)) return windowed;
        all.padded = max64(all.padded, timings[node->inputs.at[i]].padded);
    }
    return all;
}

static struct timing of_outputs(const struct graph *graph, const struct node *node, const struct timing *timings) {
    struct timing timing = of_inputs(graph, node, timings);
    if (timing.kind == FRAMEWISE) timing = through_node(graph, node, timing);
    if (timing.kind == FRAMEWISE) timing.length = output_of(graph, node, 0)->shape.sizes[timing.axis];
    if (node->kind != NODE_WINDOW || node->inputs.at[WINDOW_ADDEND] == NO_VALUE) return timing;
    struct timing addend = timings[node->inputs.at[WINDOW_ADDEND]];
    if (timing.kind == TIMELESS && addend.kind == TIMELESS) return timing;
    timing.padded = max64(timing.padded, addend.padded);
    return timing.kind == FRAMEWISE && goes_along(graph, node, WINDOW_ADDEND, addend, &timing) ? timing : windowed;
}

bool follow_time_axis(const struct graph *graph, int axis, struct timing *timings) {
    const struct shape *first = &graph->values[graph->inputs[0]].shape;
    bool is_spatial = false;
    for (int i = 0; i < graph->value_count; i++) {
        const struct shape *shape = &graph->values[i].shape;
        bool is_signal = graph->values[i].kind == VALUE_INPUT && shape->rank == first->rank &&
                         shape->sizes[axis] == first->sizes[axis];
        timings[i] = (struct timing){is_signal ? FRAMEWISE : TIMELESS, axis, first->sizes[axis], 1, 1, 0};
    }
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        const struct timing *input = &timings[node->inputs.at[0]];
        is_spatial |=
            node->kind == NODE_WINDOW && input->kind == FRAMEWISE && spatial_axis(&node->window, input->axis) >= 0;
        for (int i = 0; i < node->outputs.count; i++) timings[node->outputs.at[i]] = of_outputs(graph, node, timings);
    }
    return is_spatial;
}
