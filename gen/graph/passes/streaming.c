/* Each value that has the time axis comes to hold only the newest frames of what the model would compute. A node that
 * needs more of them gets a history. One that cannot go frame by frame gets all that it had, and runs as it did. */
#include "graph/passes/streaming.h"

#include "base/arith.h"
#include "base/array.h"
#include "graph/composites/layers.h"
#include "graph/passes/time_axes.h"

#include <inttypes.h>

struct streamer {
    struct builder b;
    struct timing *timings;
    int *wholes; /* for each value, one that has all of its frames; or 0 until that is needed */
    int64_t block;
    struct warnings *warnings;
};

static bool only_shortens(const struct node *slice, const struct shape *from, const struct shape *to, int axis) {
    for (int i = 0; i < from->rank; i++)
        if (slice->slice.starts[i] != 0 || slice->slice.steps[i] != 1 || (i != axis && from->sizes[i] != to->sizes[i]))
            return false;
    return true;
}

/* PyTorch makes a convolution causal by padding both ends and cutting off the last outputs. Those would look ahead, so
 * they are not computed. `users` is room for a count of each value's. */
static void drop_cut_outputs(struct graph *graph, int *users) {
    for (int i = 0; i < graph->output_count; i++) users[graph->outputs[i]]++;
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        for (int i = 0; i < node->inputs.count; i++)
            if (node->inputs.at[i] != NO_VALUE) users[node->inputs.at[i]]++;
    for (const struct node *slice = graph->nodes; slice < graph->nodes + graph->node_count; slice++) {
        struct value *cut = &graph->values[slice->inputs.at[0]];
        struct node *node = slice->kind == NODE_SLICE && cut->producer != NO_NODE ? &graph->nodes[cut->producer] : NULL;
        if (!node || node->kind != NODE_WINDOW || users[slice->inputs.at[0]] > 1 ||
            node->inputs.at[WINDOW_ADDEND] != NO_VALUE)
            continue;
        for (int axis = 0; axis < cut->shape.rank; axis++) {
            const struct shape *kept = &output_of(graph, slice, 0)->shape;
            int index = spatial_axis(&node->window, axis);
            if (index < 0 || !only_shortens(slice, &cut->shape, kept, axis)) continue;
            node->window.geometry.axes[index].output = kept->sizes[axis];
            node->window.geometry.output_shape = cut->shape = *kept;
            node->window.geometry.output = dense_strides(kept, node->window.channels_last);
        }
    }
}

static int64_t frames_of(const struct streamer *s, int value) {
    return s->block / s->timings[value].down * s->timings[value].up;
}

/* A value with so many of another's newest frames. */
static int newest_frames(struct streamer *s, int value, int64_t count) {
    int axis = s->timings[value].axis;
    int64_t frames = frames_of(s, value);
    s->b.name = value_at(&s->b, value).name;
    return count >= frames ? build_history(&s->b, value, axis, count - frames)
                           : build_last_frames(&s->b, value, axis, count);
}

static void stream_window(struct streamer *s, struct node *node) {
    struct geometry *geometry = &node->window.geometry;
    int input = node->inputs.at[WINDOW_INPUT], dimension = s->timings[input].axis;
    int64_t frames = frames_of(s, input), history = 0;
    struct axis *axis = &geometry->axes[node->window.is_dense ? 0 : spatial_axis(&node->window, dimension)];
    if (node->window.is_dense) {
        frames *= axis->input / s->timings[input].length;
        dimension = 1;
    } else {
        if (axis->output == 1 && !geometry->transposed) axis->stride = 1;
        history = geometry->transposed ? (dilated_size(axis) - 1) / axis->stride
                                       : dilated_size(axis) - axis->stride + unread_frames(axis);
        node->inputs.at[WINDOW_INPUT] = newest_frames(s, input, frames + history);
        node->window.took_pad = true;
    }
    axis->input = geometry->input_shape.sizes[dimension] = frames + history;
    axis->output = geometry->output_shape.sizes[dimension] =
        geometry->transposed ? frames * axis->stride : frames / axis->stride;
    axis->before = geometry->transposed ? history * axis->stride : 0;
    axis->after = geometry->transposed ? dilated_size(axis) - axis->stride : 0;
    geometry->input = dense_strides(&geometry->input_shape, node->window.channels_last);
    geometry->output = dense_strides(&geometry->output_shape, node->window.channels_last);
}

/* One that stops short of the end is a delay. */
static void stream_slice(struct streamer *s, struct node *node) {
    int input = node->inputs.at[0], axis = s->timings[input].axis;
    int64_t delay = s->timings[input].length - node->slice.starts[axis] - s->timings[node->outputs.at[0]].length;
    node->inputs.at[0] = newest_frames(s, input, frames_of(s, input) + delay);
    node->slice.starts[axis] = 0;
}

static void take_whole_inputs(struct streamer *s, struct node *node) {
    for (int i = 0; i < node->inputs.count; i++) {
        int value = node->inputs.at[i];
        if (value == NO_VALUE || s->timings[value].kind != FRAMEWISE) continue;
        struct phrase layer = layer_phrase(output_of(s->b.graph, node, 0)->name);
        if (s->timings[value].padded > 0)
            add_warning(s->warnings,
                        "--stream: %s takes a whole window. Its first frames follow from earlier ones of the signal, "
                        "where the model has padding",
                        layer.text);
        if (!s->wholes[value]) s->wholes[value] = newest_frames(s, value, s->timings[value].length);
        node->inputs.at[i] = s->wholes[value];
    }
}

/* It takes the node. */
static void add_streamed(struct streamer *s, struct node node) {
    struct graph *graph = s->b.graph;
    bool is_framewise = s->timings[node.outputs.at[0]].kind == FRAMEWISE;
    if (!is_framewise) take_whole_inputs(s, &node);
    if (is_framewise && node.kind == NODE_WINDOW) stream_window(s, &node);
    if (is_framewise && node.kind == NODE_SLICE) stream_slice(s, &node);
    for (int i = 0; i < node.outputs.count; i++) graph->values[node.outputs.at[i]].producer = graph->node_count;
    if (!s->b.failed && APPEND(graph->nodes, graph->node_count, node)) return;
    remove_node(&node);
    refuse_build(&s->b, "out of memory");
}

static bool rebuild(struct streamer *s) {
    struct graph *graph = s->b.graph;
    struct node *nodes = graph->nodes;
    int count = graph->node_count;
    for (int i = 0; i < graph->value_count; i++) {
        if (s->timings[i].kind != FRAMEWISE) continue;
        graph->values[i].shape.sizes[s->timings[i].axis] = frames_of(s, i);
        if (shape_count(&graph->values[i].shape) > MAX_ELEMENTS)
            return REFUSE(s->b.error, "--block: a tensor would have more than %" PRId64 " elements", MAX_ELEMENTS);
    }
    graph->nodes = NULL;
    graph->node_count = 0;
    for (int i = 0; i < count; i++) add_streamed(s, nodes[i]);
    free(nodes);
    return !s->b.failed;
}

/* The first axis that some convolution runs along. */
static bool choose_axis(struct streamer *s, int asked) {
    struct graph *graph = s->b.graph;
    const struct shape *shape = &graph->values[graph->inputs[0]].shape;
    if (asked >= shape->rank)
        return REFUSE(s->b.error, "--time-axis: the input, %s, has no axis %d", shape_phrase(shape).text, asked);
    for (graph->time_axis = asked ? asked : 1; graph->time_axis < shape->rank; graph->time_axis++)
        if ((asked || shape->sizes[graph->time_axis] > 1) &&
            (follow_time_axis(graph, graph->time_axis, s->timings) || asked))
            return true;
    return REFUSE(s->b.error, "--stream: no convolution runs along an axis of the input, %s; name one with --time-axis",
                  shape_phrase(shape).text);
}

/* A stream must spare at least its first convolution or pool the whole window. */
static bool check_gain(const struct streamer *s) {
    const struct graph *graph = s->b.graph;
    const struct node *first = NULL;
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        enum timing_kind kind = s->timings[node->outputs.at[0]].kind;
        if (kind == FRAMEWISE && node->kind == NODE_WINDOW) return true;
        if (kind == WINDOWED && !first) first = node;
    }
    return !first ||
           REFUSE(
               s->b.error,
               "--stream: along axis %d, %s needs later frames or all of them, so nothing could be kept between calls\n"
               "  A convolution streams if its padding is causal or valid.",
               graph->time_axis, layer_phrase(output_of(graph, first, 0)->name).text);
}

/* A model that gives a frame for each one that it takes keeps its length. Any other moves on by its least step. */
static bool choose_block(struct streamer *s, int64_t asked) {
    const struct graph *graph = s->b.graph;
    const struct timing *output = &s->timings[graph->outputs[0]];
    int64_t step = 1, length = s->timings[graph->inputs[0]].length;
    for (int i = 0; i < graph->value_count && step <= MAX_ELEMENTS; i++)
        if (s->timings[i].kind == FRAMEWISE) step = lcm64(step, s->timings[i].down);
    bool keeps_length =
        output->kind == FRAMEWISE && output->length * output->down == length * output->up && length % step == 0;
    s->block = asked ? asked : keeps_length ? length : step;
    return s->block % step == 0 ||
           REFUSE(s->b.error, "--block: %" PRId64 " is not a multiple of the network's stride, %" PRId64, asked, step);
}

static bool transform(struct streamer *s, const struct stream_request *request) {
    struct graph *graph = s->b.graph;
    drop_cut_outputs(graph, s->wholes);
    memset(s->wholes, 0, (size_t)graph->value_count * sizeof *s->wholes);
    if (!choose_axis(s, request->axis) || !check_gain(s) || !choose_block(s, request->block)) return false;
    const struct timing *output = &s->timings[graph->outputs[0]];
    graph->streams = true;
    graph->output_time_axis = output->kind == FRAMEWISE ? output->axis : NO_TIME_AXIS;
    return rebuild(s);
}

bool make_stream(struct graph *graph, const struct stream_request *request, struct warnings *warnings,
                 convgen_error *error) {
    if (graph->streams)
        return !request->axis && !request->block ? true
                                                 : REFUSE(error, "this is a stream already; its input is the block");
    if (graph->is_layer) return REFUSE(error, "--stream is for networks; give a layer \"stream\": true");
    if (graph->has_variables) return REFUSE(error, "--stream: the model keeps a state of its own, so call it as it is");
    struct streamer s = {{graph, error, .name = ""},
                         calloc((size_t)graph->value_count, sizeof(struct timing)),
                         calloc((size_t)graph->value_count, sizeof(int)),
                         .warnings = warnings};
    bool ok = s.timings && s.wholes ? transform(&s, request) : OUT_OF_MEMORY(error);
    free(s.timings);
    free(s.wholes);
    return ok;
}
