/* A network that streams. Each convolution's history is a value that outlasts the call, and all else is framewise. */
#include "front/network/op.h"

/* The end of the result so far, from `start` on, goes into the history. The result stays as it is. */
static bool remember_end(struct op_reader *op, int history, int64_t start) {
    struct network *network = op->all->network;
    struct value past = network->values[history];
    struct node end = {.kind = NODE_SLICE, .steps = {1, 1, 1}};
    int joined = op->result;
    end.starts[network->time_axis] = start;
    if (!produce(op, end, past.shape, past.element_type)) return false;
    int inputs[] = {op->result, history};
    struct node remember = {.kind = NODE_REMEMBER, .input_count = 2, .inputs = inputs, .output = NO_VALUE};
    op->result = joined;
    return add_node(network, remember, op->keys.error) != NO_NODE;
}

bool join_history(struct op_reader *op, int64_t frames) {
    struct network *network = op->all->network;
    struct value block = result_value(op);
    struct shape past = block.shape, joined = block.shape;
    int axis = network->time_axis;
    if (first_spatial_axis(op) != axis)
        return REFUSE_KEY(&op->keys, KEY_LAYOUT, "a stream has one layout, the network's");
    if (frames == 0) return true;
    past.sizes[axis] = frames;
    joined.sizes[axis] += frames;
    int inputs[] = {add_value(network, op->name, past, block.element_type, op->keys.error), op->result};
    if (inputs[0] == NO_VALUE) return false;
    network->values[inputs[0]].is_history = true;
    struct node join = {.kind = NODE_CONCAT, .input_count = 2, .inputs = inputs, .axis = axis};
    return produce(op, join, joined, block.element_type) && remember_end(op, inputs[0], block.shape.sizes[axis]);
}

/* A constant may not vary with time, and anything else must. */
static bool keeps_frames(const struct network *network, const struct value *input, const struct value *output) {
    int axis = network->time_axis, own = axis - (3 - input->shape.rank);
    if (output->shape.rank != 3) return false;
    if (input->constant) return own < 0 || input->shape.sizes[own] == 1;
    return input->shape.rank == 3 && input->shape.sizes[axis] == output->shape.sizes[axis];
}

static bool is_framewise(const struct network *network, const struct node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (!keeps_frames(network, &network->values[node->inputs[i]], &network->values[node->output])) return false;
    switch (node->kind) {
    case NODE_KERNEL: return network->time_axis == 1;
    case NODE_SOFTMAX: return node->axis != network->time_axis;
    case NODE_SLICE: return node->steps[network->time_axis] == 1;
    case NODE_CONCAT:
    case NODE_PAD: return true;
    default: return is_elementwise(node);
    }
}

bool check_framewise(const struct op_reader *op, int first) {
    const struct network *network = op->all->network;
    for (int i = first; i < network->node_count; i++)
        if (!is_framewise(network, &network->nodes[i]))
            return REFUSE(op->keys.error,
                          "this cannot be part of a stream, where only causal convolutions may look across frames; in "
                          "place of a pad before one, give it \"padding\": \"causal\"");
    return true;
}
