/* What a host may ask about a layer or a network without compiling it. */
#include "handles.h"

int convgen_layer_count(const convgen_layer *layer, convgen_tensor tensor) {
    switch (tensor) {
    case CONVGEN_INPUT: return graph_of(layer)->input_count;
    case CONVGEN_OUTPUT: return graph_of(layer)->output_count;
    case CONVGEN_WEIGHTS: return layer->geometry.weights_shape.rank > 0;
    case CONVGEN_BIAS: return layer->geometry.has_bias;
    }
    return 0;
}

static struct tensor layer_tensor(const convgen_layer *layer, convgen_tensor tensor) {
    const struct geometry *geometry = &layer->geometry;
    const struct quantization *types = &geometry->quantization;
    if (tensor == CONVGEN_INPUT) return (struct tensor){geometry->input_shape, types->input.type, NULL};
    if (tensor == CONVGEN_OUTPUT) return (struct tensor){geometry->output_shape, types->output.type, NULL};
    if (tensor == CONVGEN_BIAS) return (struct tensor){{1, {layer->layer.out_channels}}, bias_type(types), NULL};
    return (struct tensor){geometry->weights_shape, types->weights.type, NULL};
}

static bool has_tensor(const convgen_layer *layer, convgen_tensor tensor, int index) {
    return index >= 0 && index < convgen_layer_count(layer, tensor);
}

struct tensor describe_tensor(const convgen_layer *layer, convgen_tensor tensor, int index) {
    const struct graph *graph = graph_of(layer);
    if (!has_tensor(layer, tensor, index)) return (struct tensor){.type = layer_tensor(layer, tensor).type};
    if (graph->is_layer) return layer_tensor(layer, tensor);
    const struct value *value = &graph->values[(tensor == CONVGEN_INPUT ? graph->inputs : graph->outputs)[index]];
    return (struct tensor){value->shape, value->element_type.type, NULL};
}

int convgen_layer_shape_at(const convgen_layer *layer, convgen_tensor tensor, int index,
                           int64_t sizes[CONVGEN_MAX_RANK]) {
    if (!has_tensor(layer, tensor, index)) return 0;
    struct shape shape = at_least_1d(describe_tensor(layer, tensor, index).shape);
    for (int i = 0; i < shape.rank; i++) sizes[i] = shape.sizes[i];
    return shape.rank;
}

convgen_type convgen_layer_type_at(const convgen_layer *layer, convgen_tensor tensor, int index) {
    static const convgen_type types[TYPE_COUNT] = {[TYPE_INT8] = CONVGEN_INT8,
                                                   [TYPE_UINT8] = CONVGEN_UINT8,
                                                   [TYPE_INT32] = CONVGEN_INT32,
                                                   [TYPE_INT16] = CONVGEN_INT16};
    return types[describe_tensor(layer, tensor, index).type];
}

size_t convgen_layer_bytes_at(const convgen_layer *layer, convgen_tensor tensor, int index) {
    struct tensor described = describe_tensor(layer, tensor, index);
    return has_tensor(layer, tensor, index) ? (size_t)(shape_count(&described.shape) * type_bytes(described.type)) : 0;
}

int convgen_layer_describe(const convgen_layer *layer, convgen_tensor tensor, int index, convgen_tensor_info *info) {
    static const char *const names[] = {"input", "output", "weights", "bias"};
    if (!layer || !has_tensor(layer, tensor, index)) return -1;
    const struct graph *graph = graph_of(layer);
    struct tensor described = describe_tensor(layer, tensor, index);
    *info =
        (convgen_tensor_info){.name = names[tensor], .dtype = type_name(described.type), .rank = described.shape.rank};
    for (int i = 0; i < info->rank; i++) info->sizes[i] = described.shape.sizes[i];
    if (tensor > CONVGEN_OUTPUT) return 0;
    const struct value *value = &graph->values[(tensor == CONVGEN_INPUT ? graph->inputs : graph->outputs)[index]];
    if (!graph->is_layer) info->name = value->name;
    info->scale = is_float_type(described.type) ? 0 : value->element_type.scale;
    info->zero_point = value->element_type.zero_point;
    return 0;
}

int convgen_layer_shape(const convgen_layer *layer, convgen_tensor tensor, int64_t sizes[CONVGEN_MAX_RANK]) {
    return convgen_layer_shape_at(layer, tensor, 0, sizes);
}

convgen_type convgen_layer_type(const convgen_layer *layer, convgen_tensor tensor) {
    return convgen_layer_type_at(layer, tensor, 0);
}

size_t convgen_layer_bytes(const convgen_layer *layer, convgen_tensor tensor) {
    return convgen_layer_bytes_at(layer, tensor, 0);
}

int convgen_layer_pads(const convgen_layer *layer, int64_t before[3], int64_t after[3]) {
    for (int i = 0; i < layer->geometry.rank; i++) {
        before[i] = layer->geometry.axes[i].before;
        after[i] = layer->geometry.axes[i].after;
    }
    return layer->geometry.rank;
}

const char *convgen_layer_warning(const convgen_layer *layer, int index) {
    return index >= 0 && index < layer->network.warnings.count ? layer->network.warnings.messages[index] : NULL;
}
