/* A network that streams. Each convolution's history is a value that outlasts the call, and all else is framewise. */
#include "network/op.h"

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
    int inputs[] = {add_value(network, op->name, past, block.coding, op->keys.error), op->result};
    if (inputs[0] == NO_VALUE) return false;
    network->values[inputs[0]].is_history = true;
    if (!produce(op, (struct node){.kind = NODE_CONCAT, .input_count = 2, .inputs = inputs, .axis = axis}, joined,
                 block.coding))
        return false;

    int both = op->result;
    struct node end = {.kind = NODE_SLICE, .steps = {1, 1, 1}};
    end.starts[axis] = block.shape.sizes[axis];
    if (!produce(op, end, past, block.coding)) return false;
    struct node remember = {
        .kind = NODE_REMEMBER, .input_count = 2, .inputs = (int[]){op->result, inputs[0]}, .output = NO_VALUE};
    op->result = both;
    return add_node(network, remember, op->keys.error) != NO_NODE;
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
    default: return node->kind <= NODE_PAD;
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
