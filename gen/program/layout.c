/* Chooses the order of each value's axes, and gives each a buffer. Kernels write their channels innermost, whatever the
 * spec's layout, and the steps between them keep the order that they are given. So a tensor changes its order only at
 * the graph's inputs and outputs. A view gets no buffer, but other strides in its input's. */
#include "program/passes.h"

#include <stdlib.h>

struct layout {
    struct program *program;
    const struct graph *graph;
    struct tensor_ref *refs, *wanted; /* of each value; of the first inputs of the node at hand */
    int channel_axis;                 /* of the window at hand */
    bool failed;
    convgen_error *error;
};

static struct tensor_ref new_ref(struct layout *layout, int value, struct buffer buffer, struct order order) {
    struct shape shape = stored_shape(layout->program, value);
    buffer.bytes = value_bytes(&layout->graph->values[value]);
    struct tensor_ref ref = {
        add_buffer(layout->program, buffer, layout->error), layout->graph->values[value].element_type, 0, {0}};
    layout->failed |= ref.buffer == NO_BUFFER;
    set_dense_strides(&ref, &shape, order);
    return ref;
}

static struct tensor_ref arena_ref(struct layout *layout, int value, struct order order) {
    return new_ref(layout, value, (struct buffer){.kind = BUFFER_ARENA}, order);
}

static struct tensor_ref result_ref(struct layout *layout, int value, struct order order);

/* Whether a step that would write the value in this order can write it to `ref` as fast. */
static bool suits_step(const struct layout *layout, int value, struct order order, const struct tensor_ref *ref) {
    struct shape shape = stored_shape(layout->program, value);
    struct tensor_ref dense = *ref;
    if (layout->graph->nodes[layout->graph->values[value].producer].kind == NODE_WINDOW)
        return is_contiguous(ref, &shape, order) ||
               (shape.sizes[order.axes[shape.rank - 1]] > 1 && order.axes[shape.rank - 1] == layout->channel_axis &&
                has_only_inner_gaps(ref, &shape, order));
    set_dense_strides(&dense, &shape, order);
    return is_contiguous(&dense, &shape, order_of(ref, &shape));
}

/* The first part to be laid out gives the concat's result its order. False if the value does not go there. */
static bool find_home(struct layout *layout, int value, struct order order, struct tensor_ref *ref) {
    const struct home *home = layout->program->homes ? &layout->program->homes[value] : NULL;
    if (!home || !home->concat) return false;
    int whole = home->concat->outputs.at[0];
    if (layout->refs[whole].buffer == NO_BUFFER) layout->refs[whole] = result_ref(layout, whole, order);
    *ref = layout->refs[whole];
    ref->offset += home->start * ref->strides[home->concat->axis];
    ref->element_type = layout->graph->values[value].element_type;
    if (layout->failed || !suits_step(layout, value, order, ref)) return false;
    return layout->program->buffers[ref->buffer].is_joint = true;
}

/* One of the graph's outputs is written where the caller wants it, and so in C order. */
static struct tensor_ref result_ref(struct layout *layout, int value, struct order order) {
    struct tensor_ref home;
    if (find_home(layout, value, order, &home)) return home;
    for (int i = 0; i < layout->graph->output_count; i++)
        if (layout->graph->outputs[i] == value)
            return new_ref(layout, value, (struct buffer){BUFFER_OUTPUT, .index = i}, c_order());
    return arena_ref(layout, value, order);
}

/* A constant or a state gets its buffer when it is first read. A network's history has its channels innermost. */
static struct tensor_ref ref_of(struct layout *layout, int value) {
    const struct graph *graph = layout->graph;
    bool is_state = graph->values[value].kind == VALUE_STATE;
    if (layout->refs[value].buffer == NO_BUFFER)
        layout->refs[value] =
            new_ref(layout, value, (struct buffer){is_state ? BUFFER_STATE : BUFFER_CONSTANT, .index = value},
                    is_state && graph->streams && !graph->is_layer && graph->values[value].shape.rank == 3
                        ? with_axis_at(c_order(), 3, graph->time_axis, 1)
                        : c_order());
    return layout->refs[value];
}

static bool lies_in_order(struct layout *layout, int value, struct order order) {
    struct tensor_ref ref = ref_of(layout, value);
    struct shape shape = stored_shape(layout->program, value);
    return is_contiguous(&ref, &shape, order);
}

/* The node wants an input with nothing between its elements, in this order: where it is, or else in a copy. */
static void want_contiguous(struct layout *layout, const struct node *node, int input, struct order order) {
    int value = node->inputs.at[input];
    struct shape shape = stored_shape(layout->program, value);
    layout->wanted[input] =
        lies_in_order(layout, value, order) ? ref_of(layout, value) : arena_ref(layout, value, order);
    set_dense_strides(&layout->wanted[input], &shape, order);
}

/* That of an input that is neither a constant nor broadcast. Of a map's, it is the latest: in a residual sum that is
 * what a kernel has just written, and so what the next one will want. */
static struct order leading_order(struct layout *layout, const struct node *node) {
    struct shape result = stored_shape(layout->program, node->outputs.at[0]);
    int leader = NO_VALUE;
    for (int i = 0; i < node->inputs.count; i++) {
        const struct value *input = input_of(layout->graph, node, i);
        bool is_map = node->kind == NODE_ELEMENTWISE;
        if (input->kind == VALUE_CONSTANT || (is_map && !same_shape(&input->shape, &result))) continue;
        if (leader == NO_VALUE || (is_map && input->producer > layout->graph->values[leader].producer))
            leader = node->inputs.at[i];
    }
    return leader == NO_VALUE ? c_order() : order_of(&layout->refs[leader], &layout->graph->values[leader].shape);
}

/* A kernel reads planes as they are, and a depthwise one also writes them. It also reads some of a tensor's channels.
 * It can add to an addend only with the channels innermost. A dense layer's geometry is for C order, and so is that of
 * a layer that stands alone. */
static struct order lay_out_window(struct layout *layout, const struct node *node) {
    int rank = node->window.geometry.rank + 2, channel = node->window.channels_last ? rank - 1 : 1;
    int input = node->inputs.at[WINDOW_INPUT], addend = node->inputs.at[WINDOW_ADDEND];
    if (node->window.is_dense || layout->graph->is_layer) {
        want_contiguous(layout, node, WINDOW_INPUT, c_order());
        return c_order();
    }
    struct order last = with_axis_at(c_order(), rank, channel, rank - 1),
                 first = with_axis_at(c_order(), rank, channel, 1);
    bool has_planes = !lies_in_order(layout, input, last) && lies_in_order(layout, input, first);
    struct shape shape = stored_shape(layout->program, input);
    if (lies_in_order(layout, input, last) || shape.sizes[channel] == 1 ||
        !has_only_inner_gaps(layout->wanted, &shape, last))
        want_contiguous(layout, node, WINDOW_INPUT, has_planes ? first : last);
    layout->channel_axis = channel;
    bool may_accumulate = addend != NO_VALUE && lies_in_order(layout, addend, last);
    return has_planes && node->window.geometry.group_inputs == 1 && !may_accumulate ? first : last;
}

/* For a node whose input and output have one order, even if an output of the graph must then be copied. */
static struct tensor_ref lay_out_in_order(struct layout *layout, const struct node *node, struct order order) {
    int value = node->outputs.at[0];
    struct shape shape = stored_shape(layout->program, value);
    struct tensor_ref result = {0};
    want_contiguous(layout, node, 0, order);
    set_dense_strides(&result, &shape, order);
    return is_contiguous(&result, &shape, c_order()) ? result_ref(layout, value, order)
                                                     : arena_ref(layout, value, order);
}

/* It takes whole rows, so its axis is innermost. */
static struct order softmax_order(struct layout *layout, const struct node *node) {
    int rank = output_of(layout->graph, node, 0)->shape.rank;
    return with_axis_at(leading_order(layout, node), rank, node->softmax.axis, rank - 1);
}

/* Its axes lie side by side, where the innermost of them is. */
static struct order reduction_order(struct layout *layout, const struct node *node) {
    struct order given = leading_order(layout, node), order = given;
    int rank = output_of(layout->graph, node, 0)->shape.rank, last = rank - 1;
    while (last >= 0 && !(node->reduce.axes >> given.axes[last] & 1)) last--;
    for (int i = 0; i <= last; i++)
        if (node->reduce.axes >> given.axes[i] & 1) order = with_axis_at(order, rank, given.axes[i], last);
    return order;
}

/* Its vectors run along the rows of the second matrix, and of the result. */
static struct order lay_out_matmul(struct layout *layout, const struct node *node) {
    const struct shape *right = &input_of(layout->graph, node, 1)->shape;
    if (right->sizes[right->rank - 1] > 1 && layout->wanted[1].strides[right->rank - 1] != 1)
        want_contiguous(layout, node, 1, c_order());
    return c_order();
}

/* A kernel looks at its strides even along axes of size 1, which a home may have otherwise. */
static struct tensor_ref window_result(struct layout *layout, int value, struct order order) {
    struct shape shape = stored_shape(layout->program, value);
    struct tensor_ref ref = result_ref(layout, value, order);
    if (!layout->failed && layout->program->buffers[ref.buffer].is_joint && is_contiguous(&ref, &shape, order))
        set_dense_strides(&ref, &shape, order);
    return ref;
}

/* Whether the inputs lie one after the other already, within the result of a larger concat. */
static bool find_joined_inputs(const struct layout *layout, const struct node *node, struct tensor_ref *whole) {
    struct tensor_ref next = *whole = layout->refs[node->inputs.at[0]];
    for (int i = 0; i < node->inputs.count; i++) {
        struct shape shape = stored_shape(layout->program, node->inputs.at[i]);
        if (!same_place(&next, &layout->refs[node->inputs.at[i]], &shape)) return false;
        next.offset += shape.sizes[node->axis] * next.strides[node->axis];
    }
    return !layout->failed && layout->program->buffers[whole->buffer].kind == BUFFER_ARENA;
}

static struct tensor_ref lay_out_concat(struct layout *layout, const struct node *node) {
    struct tensor_ref whole = layout->refs[node->outputs.at[0]];
    if (node->rolls)
        return ref_of(layout, layout->graph->nodes[input_of(layout->graph, node, 0)->producer].inputs.at[0]);
    if (whole.buffer != NO_BUFFER || find_joined_inputs(layout, node, &whole)) return whole;
    return result_ref(layout, node->outputs.at[0], leading_order(layout, node));
}

static struct tensor_ref lay_out_result(struct layout *layout, const struct node *node) {
    int value = node->outputs.at[0];
    switch (node->kind) {
    case NODE_WINDOW: return window_result(layout, value, lay_out_window(layout, node));
    case NODE_CONCAT: return lay_out_concat(layout, node);
    case NODE_MATMUL: return result_ref(layout, value, lay_out_matmul(layout, node));
    case NODE_SOFTMAX: return lay_out_in_order(layout, node, softmax_order(layout, node));
    case NODE_REDUCE: return lay_out_in_order(layout, node, reduction_order(layout, node));
    case NODE_EXTERNAL:
    case NODE_LINES:
        for (int i = 0; i < node->inputs.count; i++) want_contiguous(layout, node, i, c_order());
        return result_ref(layout, value, c_order());
    default: return result_ref(layout, value, leading_order(layout, node));
    }
}

/* `start` is where this output of a split starts along its axis. */
static struct tensor_ref lay_out_view(struct layout *layout, const struct node *node, int value, int64_t start) {
    struct shape from = stored_shape(layout->program, node->inputs.at[0]), to = stored_shape(layout->program, value);
    struct tensor_ref given = *layout->wanted, ref = given;
    if (node->kind == NODE_RESHAPE && !reshape_ref(&ref, &from, &to)) return result_ref(layout, value, c_order());
    if (node->kind == NODE_SPLIT) ref.offset += start * given.strides[node->axis];
    for (int axis = 0; axis < to.rank && node->kind == NODE_TRANSPOSE; axis++)
        ref.strides[axis] = given.strides[node->order[axis]];
    for (int axis = 0; axis < to.rank && node->kind == NODE_SLICE; axis++) {
        ref.offset += node->slice.starts[axis] * given.strides[axis];
        ref.strides[axis] *= to.sizes[axis] > 1 ? node->slice.steps[axis] : 1;
    }
    ref.element_type = layout->graph->values[value].element_type;
    return ref;
}

static void lay_out_node(struct layout *layout, const struct node *node) {
    int64_t start = 0;
    for (int i = 0; i < count_read_inputs(node); i++) {
        struct tensor_ref ref = ref_of(layout, node->inputs.at[i]);
        if (i < MAX_OPERANDS) layout->wanted[i] = ref;
    }
    for (int i = 0; i < node->outputs.count; i++) {
        int value = node->outputs.at[i];
        layout->refs[value] = is_view(node) ? lay_out_view(layout, node, value, start) : lay_out_result(layout, node);
        if (node->kind == NODE_SPLIT) start += layout->graph->values[value].shape.sizes[node->axis];
    }
}

/* An output that is a view, an input or another output is not yet where the caller wants it. */
static struct tensor_ref output_ref(struct layout *layout, int index) {
    int value = layout->graph->outputs[index];
    struct tensor_ref ref = ref_of(layout, value);
    const struct buffer *buffer = layout->failed ? NULL : &layout->program->buffers[ref.buffer];
    if (buffer && buffer->kind == BUFFER_OUTPUT && buffer->index == index) return ref;
    return new_ref(layout, value, (struct buffer){BUFFER_OUTPUT, .index = index}, c_order());
}

bool choose_layouts(struct program *program, const struct options *options, convgen_error *error) {
    const struct graph *graph = program->graph;
    (void)options;
    program->value_refs = calloc((size_t)graph->value_count, sizeof(struct tensor_ref));
    program->wanted_refs = calloc((size_t)graph->node_count * MAX_OPERANDS + 1, sizeof(struct tensor_ref));
    if (!program->value_refs || !program->wanted_refs) return OUT_OF_MEMORY(error);
    struct layout layout = {program, graph, program->value_refs, program->wanted_refs, .error = error};
    for (int i = 0; i < graph->value_count; i++) layout.refs[i].buffer = NO_BUFFER;
    for (int i = 0; i < graph->input_count; i++)
        layout.refs[graph->inputs[i]] =
            new_ref(&layout, graph->inputs[i], (struct buffer){BUFFER_INPUT, .index = i}, c_order());
    for (int i = 0; i < graph->node_count && !layout.failed; i++, layout.wanted += MAX_OPERANDS)
        lay_out_node(&layout, &graph->nodes[i]);
    for (int i = 0; i < graph->output_count; i++) program->output_refs[i] = output_ref(&layout, i);
    return !layout.failed;
}
