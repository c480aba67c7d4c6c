#include "front/network/network.h"

#include "base/array.h"
#include "graph/composites/layers.h"

#include <stdlib.h>

void network_free(struct network *network) {
    graph_free(&network->graph);
    for (int i = 0; i < network->spec_count; i++) {
        layer_free(network->specs[i]);
        free(network->specs[i]);
    }
    free((void *)network->specs);
    text_free(&network->files);
    *network = (struct network){0};
}

struct layer *add_spec(struct network *network) {
    struct layer *layer = calloc(1, sizeof *layer);
    if (layer && make_room_for_one((void *)&network->specs, network->spec_count, sizeof(struct layer *)))
        return network->specs[network->spec_count++] = layer;
    free(layer);
    return NULL;
}

int build_layer(struct builder *b, const struct layer *layer, const struct geometry *geometry, bool is_dense,
                const int inputs[WINDOW_ADDEND]) {
    struct window window = {joined_geometry(geometry), layer->channels_last, is_dense, .spec = layer};
    int input = build_history(b, inputs[WINDOW_INPUT], b->graph->time_axis, geometry->stream.history);
    return build_window(b, &window, input, inputs[WINDOW_WEIGHTS], inputs[WINDOW_BIAS]);
}

/* A constant that borrows the numbers, or a parameter if there are none. */
static int build_given(struct builder *b, struct tensor tensor, struct element_type type) {
    if (!tensor.values) return build_value(b, VALUE_PARAMETER, tensor.shape, type);
    int constant = borrow_constant(b->graph, tensor);
    return constant == NO_CONSTANT ? refuse_build(b, "out of memory") : build_shared_constant(b, constant, type);
}

bool layer_graph(const struct layer *layer, const struct geometry *geometry, struct graph *graph,
                 convgen_error *error) {
    const struct quantization *types = &geometry->quantization;
    struct builder b = {graph, error, .name = "input"};
    *graph = (struct graph){.is_layer = true,
                            .streams = is_streamed(geometry),
                            .time_axis = geometry->stream.dimension,
                            .output_time_axis = geometry->stream.dimension};
    int inputs[] = {
        build_value(&b, VALUE_INPUT, graph->streams ? geometry->stream.block : geometry->input_shape, types->input),
        NO_VALUE, NO_VALUE};
    b.name = "weights";
    if (geometry->reduction == REDUCE_PRODUCTS)
        inputs[WINDOW_WEIGHTS] = build_given(
            &b, (struct tensor){geometry->weights_shape, types->weights.type, layer->weights.values}, types->weights);
    b.name = "bias";
    if (geometry->has_bias)
        inputs[WINDOW_BIAS] =
            build_given(&b, (struct tensor){{1, {layer->out_channels}}, bias_type(types), layer->bias.values},
                        (struct element_type){.type = bias_type(types)});
    b.name = "output";
    graph->outputs[graph->output_count++] = build_layer(&b, layer, geometry, false, inputs);
    return !b.failed;
}

struct layer layer_of_node(const struct graph *graph, const struct node *node) {
    const struct geometry *geometry = &node->window.geometry;
    struct layer layer = *node->window.spec;
    layer.activation = node->inputs.at[WINDOW_ADDEND] == NO_VALUE ? own_activation(geometry) : (struct activation){0};
    layer.has_bias = geometry->has_bias;
    layer.weights.values = constant_numbers(graph, node->inputs.at[WINDOW_WEIGHTS]);
    layer.bias.values = constant_numbers(graph, node->inputs.at[WINDOW_BIAS]);
    if (!node->window.took_pad) return layer;
    layer.padding = PADDING_EXPLICIT;
    layer.border = geometry->border;
    for (int axis = 0; axis < layer.rank; axis++) {
        layer.input[axis] = geometry->axes[axis].input;
        layer.before[axis] = geometry->axes[axis].before;
        layer.after[axis] = geometry->axes[axis].after;
    }
    return layer;
}
