/* In a stream only a convolution may look across frames, since only that has a history. */
#include "front/network/op.h"

/* A constant may not vary with time, and anything else must. */
static bool keeps_frames(const struct graph *graph, const struct value *input, const struct value *output) {
    int axis = graph->time_axis, own = axis - (3 - input->shape.rank);
    if (output->shape.rank != 3) return false;
    if (input->kind == VALUE_CONSTANT) return own < 0 || input->shape.sizes[own] == 1;
    return input->shape.rank == 3 && input->shape.sizes[axis] == output->shape.sizes[axis];
}

static bool is_framewise(const struct graph *graph, const struct node *node) {
    for (int i = 0; i < (node->kind == NODE_WINDOW ? 1 : node->inputs.count); i++)
        if (!keeps_frames(graph, input_of(graph, node, i), output_of(graph, node, 0))) return false;
    switch (node->kind) {
    case NODE_WINDOW: return graph->time_axis == 1;
    case NODE_SOFTMAX: return node->softmax.axis != graph->time_axis;
    case NODE_SLICE: return node->slice.steps[graph->time_axis] == 1;
    case NODE_ELEMENTWISE:
    case NODE_REDUCE:
    case NODE_SPLIT:
    case NODE_CONCAT:
    case NODE_PAD: return true;
    default: return false;
    }
}

bool check_framewise(const struct op_reader *op, int first) {
    const struct graph *graph = op->builder.graph;
    for (int i = first; i < graph->node_count; i++)
        if (!is_framewise(graph, &graph->nodes[i]))
            return REFUSE(op->keys.error,
                          "this cannot be part of a stream, where only causal convolutions may look across frames; in "
                          "place of a pad before one, give it \"padding\": \"causal\", or use --stream");
    return true;
}
