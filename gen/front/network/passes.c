/* The graph passes. Each looks at one node, and at what produces its inputs. */
#include "base/arith.h"
#include "front/network/limit.h"

#include <math.h>
#include <stdlib.h>

struct pass {
    struct network *network;
    int *users; /* of each value; being an output counts */
};

static struct value *input_of(const struct pass *pass, const struct node *node, int index) {
    return &pass->network->values[node->inputs[index]];
}

/* The node that makes this input, if nothing else uses that. */
static struct node *sole_source(const struct pass *pass, const struct node *node, int index) {
    int producer = input_of(pass, node, index)->producer;
    return producer != NO_NODE && pass->users[node->inputs[index]] == 1 ? &pass->network->nodes[producer] : NULL;
}

static struct activation *activation_of(struct node *node) {
    return node->kind == NODE_KERNEL && node->input_count == 1 ? &node->layer->activation : &node->activation;
}

static bool is_bare_convolution(const struct node *node) {
    return node && node->kind == NODE_KERNEL && node->input_count == 1 && node->layer->weights.values &&
           !is_integer(&node->layer->quantization) && node->layer->activation.type == ACTIVATION_NONE;
}

/* The source takes the node's activation and its output, and the node goes. */
static void absorb(const struct pass *pass, struct node *source, struct node *node) {
    *activation_of(source) = node->activation;
    source->output = node->output;
    pass->network->values[node->output].producer = (int)(source - pass->network->nodes);
    remove_node(node);
}

/* Has the layer read what the pad reads, which is of shape `given`. False if no padding of its own does the same. */
static bool take_over_padding(struct layer *layer, const struct node *pad, const struct shape *given) {
    const struct node kernel = {.layer = layer};
    struct geometry geometry;
    convgen_error ignored;
    if (!node_geometry(&kernel, &geometry, &ignored)) return false;
    layer->padding = PADDING_EXPLICIT;
    layer->border = pad->border;
    for (int axis = 0; axis < layer->rank; axis++) {
        const struct axis *own = &geometry.axes[axis];
        int dimension = spatial_dimension(layer, axis);
        if (pad->border != BORDER_ZEROS && (own->before || own->after)) return false;
        layer->input[axis] = given->sizes[dimension];
        layer->before[axis] = own->before + pad->starts[dimension];
        layer->after[axis] = own->after + own->input - layer->input[axis] - pad->starts[dimension];
    }
    struct shape unpadded = layer_tensor_shape(layer, layer->in_channels, layer->input);
    return same_shape(&unpadded, given) && node_geometry(&kernel, &geometry, &ignored);
}

static bool can_take_padding(const struct node *node) {
    return node->kind == NODE_KERNEL && !node->is_dense && node->layer->border == BORDER_ZEROS &&
           (node->layer->op == OP_CONV || node->layer->op == OP_DEPTHWISE_CONV);
}

static void fold_pad(const struct pass *pass, struct node *node) {
    struct node *pad = can_take_padding(node) ? sole_source(pass, node, 0) : NULL;
    if (!pad || pad->kind != NODE_PAD || pad->number != 0) return;
    if (input_of(pass, node, 0)->element_type.zero_point != node->layer->quantization.input.zero_point) return;
    struct layer layer = *node->layer;
    if (!take_over_padding(&layer, pad, &input_of(pass, pad, 0)->shape)) return;
    *node->layer = layer;
    node->inputs[0] = pad->inputs[0];
    remove_node(pad);
}

/* x * sigmoid(x) and x * hard_sigmoid(x), as exporters write silu and hard_swish. */
static void find_gate(const struct pass *pass, struct node *node) {
    for (int i = 0; i < 2 && node->kind == NODE_MUL && node->activation.type == ACTIVATION_NONE; i++) {
        struct node *gate = sole_source(pass, node, i);
        if (!gate || gate->kind != NODE_ACTIVATE || gate->inputs[0] != node->inputs[1 - i] ||
            input_of(pass, node, 1 - i)->element_type.type != TYPE_FLOAT32)
            continue;
        const struct activation *shape = &gate->activation;
        bool is_hard =
            shape->type == ACTIVATION_HARD_SIGMOID && fabsf(6 * shape->alpha - 1) < 1e-6F && shape->beta == 0.5F;
        if (!is_hard && shape->type != ACTIVATION_SIGMOID) continue;
        node->kind = NODE_ACTIVATE;
        node->activation.type = is_hard ? ACTIVATION_HARD_SWISH : ACTIVATION_SILU;
        node->inputs[0] = gate->inputs[0];
        node->input_count = 1;
        pass->users[node->inputs[0]]--;
        remove_node(gate);
    }
}

static bool is_per_channel(const struct node *kernel, const struct shape *output, const struct shape *constant) {
    int channel = kernel->is_dense ? output->rank - 1 : channel_dimension(kernel->layer);
    for (int i = 0; i < constant->rank; i++)
        if (constant->sizes[i] != 1 && i + output->rank - constant->rank != channel) return false;
    return true;
}

/* A larger one could make a weight infinite. */
static bool is_modest_factor(const float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!(fabsf(values[i]) < 0x1p40F)) return false;
    return true;
}

static void scale_weights(struct layer *layer, const float *factors, int64_t step) {
    const struct shape *shape = &layer->weights.shape;
    int outputs = weights_dimension(layer, 'O'), inputs = weights_dimension(layer, 'I');
    int64_t count = shape_count(shape), output_stride = shape_stride(shape, outputs);
    int64_t group_stride = shape_stride(shape, inputs) * (layer->in_channels / layer->groups);
    bool is_split = layer->op == OP_CONV_TRANSPOSE && layer->groups > 1; /* its groups divide the inputs' axis */
    float *weights = layer->weights.values;
    for (int64_t start = 0; start < count; start += is_split ? 1 : output_stride) {
        int64_t channel = start / output_stride % shape->sizes[outputs];
        if (is_split) channel += start / group_stride % layer->groups * shape->sizes[outputs];
        for (int64_t i = 0; i < (is_split ? 1 : output_stride); i++) weights[start + i] *= factors[channel * step];
    }
}

/* Weights that other layers use too are copied before they are scaled. */
static bool own_weights(struct network *network, struct node *kernel) {
    struct tensor *weights = &kernel->layer->weights, copy;
    if (network->tensors[kernel->weights].users == 1) return true;
    if (!afford_bytes(network, shape_count(&weights->shape) * type_bytes(weights->type)) ||
        !copy_tensor(weights, &copy))
        return false;
    int index = add_shared_tensor(network, copy);
    if (index == NO_VALUE) return false;
    network->tensors[kernel->weights].users--;
    kernel->weights = index;
    weights->values = copy.values;
    return true;
}

static bool own_bias(struct network *network, struct layer *layer) {
    if (!layer->bias.values && afford_bytes(network, layer->out_channels * (int64_t)sizeof(float)))
        layer->bias.values = calloc((size_t)layer->out_channels, sizeof(float));
    return layer->bias.values != NULL;
}

/* False if that would take too much memory. The kernel then computes what it did. */
static bool fold_constant_into(struct network *network, struct node *kernel, enum node_kind kind,
                               const struct value *constant) {
    struct layer *layer = kernel->layer;
    if ((kind == NODE_MUL && !own_weights(network, kernel)) || !own_bias(network, layer)) return false;
    float *bias = layer->bias.values;
    const float *numbers = constant->constant;
    int64_t step = shape_count(&constant->shape) > 1;
    for (int64_t c = 0; c < layer->out_channels; c++)
        bias[c] = kind == NODE_MUL ? bias[c] * numbers[c * step] : bias[c] + numbers[c * step];
    if (kind == NODE_MUL) scale_weights(layer, numbers, step);
    layer->has_bias = true;
    return true;
}

/* A batch norm has become a product and a sum by now, and a dense layer's bias may come as a sum too. */
static void fold_scale_or_shift(const struct pass *pass, struct node *node) {
    for (int i = 0; i < 2 && (node->kind == NODE_MUL || node->kind == NODE_ADD); i++) {
        struct node *kernel = sole_source(pass, node, i);
        const struct value *constant = input_of(pass, node, 1 - i);
        const struct shape *shape = &pass->network->values[node->output].shape;
        if (!constant->constant || !is_bare_convolution(kernel) ||
            !same_shape(shape, &input_of(pass, node, i)->shape) || !is_per_channel(kernel, shape, &constant->shape) ||
            !is_modest_factor(constant->constant, shape_count(&constant->shape)))
            continue;
        if (fold_constant_into(pass->network, kernel, node->kind, constant)) absorb(pass, kernel, node);
    }
}

static bool can_take_activation(struct node *node) {
    bool computes = node->kind == NODE_KERNEL || (is_elementwise(node) && node->kind != NODE_ACTIVATE);
    return computes && activation_of(node)->type == ACTIVATION_NONE;
}

static void fuse_activation(const struct pass *pass, struct node *node) {
    struct node *source = node->kind == NODE_ACTIVATE ? sole_source(pass, node, 0) : NULL;
    if (!source || !can_take_activation(source)) return;
    const struct element_type *from = &input_of(pass, node, 0)->element_type,
                              *to = &pass->network->values[node->output].element_type;
    if (same_element_type(from, to) &&
        (from->type == TYPE_FLOAT32 || (type_bytes(from->type) == 1 && only_clamps(&node->activation))))
        absorb(pass, source, node);
}

/* The later of the two convolutions moves to where the sum was, since by then the other addend is there. */
static void fuse_residual(const struct pass *pass, struct node *node) {
    if (node->kind != NODE_ADD || !same_shape(&input_of(pass, node, 0)->shape, &input_of(pass, node, 1)->shape)) return;
    int later = input_of(pass, node, 1)->producer > input_of(pass, node, 0)->producer;
    struct node *kernel = sole_source(pass, node, later);
    if (!is_bare_convolution(kernel) || kernel->is_dense || pass->network->streams) return;
    struct node fused = *kernel;
    fused.inputs[fused.input_count++] = node->inputs[1 - later];
    fused.output = node->output;
    fused.activation = node->activation;
    *kernel = (struct node){.output = NO_VALUE};
    remove_node(node);
    *node = fused;
}

/* Backwards, so that it also finds what only unused nodes use. */
static void drop_unused(const struct pass *pass) {
    struct network *network = pass->network;
    for (int i = 0; i < network->output_count; i++) pass->users[network->outputs[i]]++;
    for (int i = network->node_count - 1; i >= 0; i--) {
        struct node *node = &network->nodes[i];
        if (node->output != NO_VALUE && pass->users[node->output] == 0) remove_node(node);
        for (int j = 0; j < node->input_count; j++) pass->users[node->inputs[j]]++;
    }
}

bool simplify_network(struct network *network, convgen_error *error) {
    static void (*const passes[])(const struct pass *, struct node *) = {fold_pad, find_gate, fold_scale_or_shift,
                                                                         fuse_activation, fuse_residual};
    struct pass pass = {network, calloc((size_t)network->value_count, sizeof(int))};
    if (!pass.users) return OUT_OF_MEMORY(error);
    drop_unused(&pass);
    for (int i = 0; i < COUNT_OF(passes); i++)
        for (int j = 0; j < network->node_count; j++) passes[i](&pass, &network->nodes[j]);
    free(pass.users);
    return true;
}
