/* A product or a sum with a constant for each channel goes into the weights and the bias of the convolution before it.
 * A batch norm is one of each, and a dense layer's bias may come as a sum too. */
#include "graph/passes/rewrite.h"

#include <math.h>
#include <stdlib.h>

static bool is_per_channel(const struct window *window, const struct shape *output, const struct shape *constant) {
    int channel = window->channels_last ? output->rank - 1 : 1;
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

static void scale_weights(const struct geometry *geometry, float *weights, const float *factors, int64_t step) {
    bool is_split = geometry->transposed && geometry->groups > 1; /* its groups divide the inputs' axis */
    int64_t count = shape_count(&geometry->weights_shape), stride = geometry->weights.output,
            run = is_split ? 1 : stride;
    int64_t outputs = geometry->group_outputs * (is_split ? 1 : geometry->groups);
    for (int64_t start = 0; start < count; start += run) {
        int64_t channel = start / stride % outputs;
        if (is_split) channel += start / geometry->weights.group % geometry->groups * outputs;
        for (int64_t i = 0; i < run; i++) weights[start + i] *= factors[channel * step];
    }
}

/* Gives the node a constant that nothing else has. It takes the numbers. */
static bool replace_input(struct graph *graph, struct node *node, int input, struct tensor tensor) {
    int constant = add_constant(graph, tensor);
    struct value value = {.kind = VALUE_CONSTANT, .shape = tensor.shape, .constant = constant};
    int index = constant == NO_CONSTANT ? NO_VALUE : add_value(graph, output_of(graph, node, 0)->name, value);
    if (index == NO_VALUE) return false;
    if (node->inputs.at[input] != NO_VALUE) graph->constants[input_of(graph, node, input)->constant].users--;
    node->inputs.at[input] = index;
    return true;
}

/* What something else uses too is copied before it is changed. */
static bool own_input(const struct rewriter *rewriter, struct node *node, int input) {
    struct graph *graph = rewriter->graph;
    int value = node->inputs.at[input];
    const struct constant *constant = &graph->constants[graph->values[value].constant];
    bool is_shared =
        constant->users > 1 || constant->is_borrowed || (value < rewriter->value_count && rewriter->users[value] > 1);
    struct tensor copy;
    return !is_shared || (afford_bytes(graph, value_bytes(&graph->values[value])) &&
                          copy_tensor(&constant->tensor, &copy) && replace_input(graph, node, input, copy));
}

static bool own_bias(const struct rewriter *rewriter, struct node *node, int64_t channels) {
    int bias = node->inputs.at[WINDOW_BIAS];
    if (bias != NO_VALUE) return constant_numbers(rewriter->graph, bias) && own_input(rewriter, node, WINDOW_BIAS);
    node->window.geometry.has_bias =
        afford_bytes(rewriter->graph, channels * (int64_t)sizeof(float)) &&
        replace_input(rewriter->graph, node, WINDOW_BIAS,
                      (struct tensor){{1, {channels}}, TYPE_FLOAT32, calloc((size_t)channels, sizeof(float))});
    return node->window.geometry.has_bias;
}

/* False if that would take too much memory. The convolution then computes what it did. */
static bool fold_into(const struct rewriter *rewriter, struct node *node, bool multiplies, const float *numbers,
                      int64_t step) {
    const struct geometry *geometry = &node->window.geometry;
    int64_t channels = geometry->groups * geometry->group_outputs;
    if ((multiplies && !own_input(rewriter, node, WINDOW_WEIGHTS)) || !own_bias(rewriter, node, channels)) return false;
    float *bias = constant_numbers(rewriter->graph, node->inputs.at[WINDOW_BIAS]);
    for (int64_t c = 0; c < channels; c++)
        bias[c] = multiplies ? bias[c] * numbers[c * step] : bias[c] + numbers[c * step];
    if (multiplies)
        scale_weights(geometry, constant_numbers(rewriter->graph, node->inputs.at[WINDOW_WEIGHTS]), numbers, step);
    return true;
}

void fold_scale_or_shift(const struct rewriter *rewriter, struct node *node) {
    const struct graph *graph = rewriter->graph;
    bool multiplies = is_arithmetic(node, SCALAR_MUL);
    for (int i = 0; i < 2 && (multiplies || is_arithmetic(node, SCALAR_ADD)); i++) {
        struct node *source = sole_source(rewriter, node, i);
        const float *numbers = constant_numbers(graph, node->inputs.at[1 - i]);
        struct shape shape = output_of(graph, node, 0)->shape, own = input_of(graph, node, 1 - i)->shape;
        if (!numbers || !is_bare_convolution(graph, source) || !same_shape(&shape, &input_of(graph, node, i)->shape) ||
            !is_per_channel(&source->window, &shape, &own) || !is_modest_factor(numbers, shape_count(&own)) ||
            !fold_into(rewriter, source, multiplies, numbers, shape_count(&own) > 1))
            continue;
        struct activation activation = last_activation(&node->elementwise.expr);
        set_activation(&source->window.geometry, &activation, ROUNDING_EVEN);
        absorb(rewriter, source, node);
        return;
    }
}
