#include "front/spec/layer.h"

#include <stdlib.h>
#include <string.h>

void layer_free(struct layer *layer) {
    if (!layer->borrows_weights) free(layer->weights.values);
    free(layer->bias.values);
    free(layer->quantization.channel_scales);
    text_free(&layer->files);
    layer->quantization.channel_scales = NULL;
    layer->weights.values = layer->bias.values = NULL;
}

const char *next_file(const struct text *files, const char *previous) {
    const char *start = text_string(files), *next = previous ? previous + strlen(previous) + 1 : start;
    return next < start + files->length ? next : NULL;
}

bool is_channels_first_framework(enum framework framework) {
    return framework == FRAMEWORK_ONNX || framework == FRAMEWORK_PYTORCH;
}

bool is_pool(enum op op) {
    return op == OP_MAX_POOL || op == OP_AVERAGE_POOL;
}

int channel_dimension(const struct layer *layer) {
    return layer->channels_last ? layer->rank + 1 : 1;
}

int spatial_dimension(const struct layer *layer, int axis) {
    return axis + (layer->channels_last ? 1 : 2);
}

struct shape per_axis_shape(const struct layer *layer, const int64_t *values) {
    struct shape shape = {.rank = layer->rank};
    for (int axis = 0; axis < layer->rank; axis++) shape.sizes[axis] = values[axis];
    return shape;
}

bool exceeds_one(const struct layer *layer, const int64_t *values) {
    struct shape shape = per_axis_shape(layer, values);
    return shape_count(&shape) > 1;
}

struct shape layer_tensor_shape(const struct layer *layer, int64_t channels, const int64_t *spatial) {
    struct shape shape = {layer->rank + 2, {layer->batch}};
    shape.sizes[channel_dimension(layer)] = channels;
    for (int axis = 0; axis < layer->rank; axis++) shape.sizes[spatial_dimension(layer, axis)] = spatial[axis];
    return shape;
}

const char *spatial_letters(int rank) {
    static const char letters[] = "DHW";
    return &letters[MAX_SPATIAL_AXES - rank];
}

int weights_dimension(const struct layer *layer, char letter) {
    return (int)(strchr(layer->weights_layout, letter) - layer->weights_layout);
}

struct shape layer_weights_shape(const struct layer *layer) {
    bool transposed = layer->op == OP_CONV_TRANSPOSE;
    struct shape shape = {.rank = layer->rank + 2};
    shape.sizes[weights_dimension(layer, 'O')] = layer->out_channels / (transposed ? layer->groups : 1);
    shape.sizes[weights_dimension(layer, 'I')] = layer->in_channels / (transposed ? 1 : layer->groups);
    for (int axis = 0; axis < layer->rank; axis++)
        shape.sizes[weights_dimension(layer, spatial_letters(layer->rank)[axis])] = layer->kernel[axis];
    return shape;
}

const char *axis_name(int rank, int axis) {
    static const char *const names[] = {"depth", "height", "width"};
    return rank == 1 ? "length" : names[MAX_SPATIAL_AXES - rank + axis];
}

struct phrase layout_name(const struct layer *layer) {
    return phrase(layer->channels_last ? "N%sC" : "NC%s", spatial_letters(layer->rank));
}
