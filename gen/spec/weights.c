/* Reads a convolution's weights and bias: their layout, and what baked ones tell of the layer. */
#include "spec/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static struct phrase framework_layout(const struct layer *layer) {
    const char *spatial = spatial_letters(layer->rank);
    bool transposed = layer->op == OP_CONV_TRANSPOSE;
    if (layer->framework == FRAMEWORK_ONNX || layer->framework == FRAMEWORK_PYTORCH)
        return phrase(transposed ? "IO%s" : "OI%s", spatial);
    if (layer->framework == FRAMEWORK_TFLITE && layer->op != OP_DEPTHWISE_CONV) return phrase("O%sI", spatial);
    return phrase(transposed ? "%sOI" : "%sIO", spatial);
}

static bool is_permutation(const char *text, const char *letters) {
    return strlen(text) == strlen(letters) && strspn(letters, text) == strlen(letters);
}

static bool read_weights_layout(struct reader *reader) {
    struct layer *layer = reader->layer;
    const json_t *value = reader->values[KEY_WEIGHTS_LAYOUT];
    struct phrase usual = framework_layout(layer), layout = usual;
    if (value) layout = phrase("%s", json_is_string(value) ? json_string_value(value) : "");
    for (char *letter = layout.text; *letter; letter++) {
        *letter = ascii_upper(*letter);
        if (*letter == 'L' && layer->rank == 1) *letter = 'W';
    }
    if (!is_permutation(layout.text, usual.text))
        return REFUSE_KEY(reader, KEY_WEIGHTS_LAYOUT, "%s must have each letter of %s once, in any order",
                          quote(value).text, usual.text);
    memcpy(layer->weights_layout, layout.text, strlen(layout.text) + 1);
    return true;
}

/* The layer with the sizes that the spec left out taken from weights of this shape. */
static struct layer completed_by(const struct layer *layer, const struct shape *shape) {
    struct layer complete = *layer;
    int64_t outputs = shape->sizes[weights_dimension(layer, 'O')];
    if (!complete.out_channels) complete.out_channels = outputs * (layer->op == OP_CONV_TRANSPOSE ? layer->groups : 1);
    for (int axis = 0; axis < layer->rank; axis++)
        if (!complete.kernel[axis])
            complete.kernel[axis] = shape->sizes[weights_dimension(layer, spatial_letters(layer->rank)[axis])];
    return complete;
}

static bool fits(const struct layer *layer, const struct shape *shape) {
    struct layer complete = completed_by(layer, shape);
    struct shape expected = layer_weights_shape(&complete);
    return same_shape(shape, &expected) && complete.out_channels % layer->groups == 0;
}

static bool has_depthwise_shapes(const struct layer *layer) {
    return layer->op == OP_DEPTHWISE_CONV &&
           strcmp(layer->weights_layout, phrase("%sIO", spatial_letters(layer->rank)).text) == 0;
}

/* [spatial, 1, outputs], from a shape whose spatial sizes start at `first`. */
static struct shape depthwise_shape(const struct shape *shape, int first, int64_t outputs) {
    struct shape usual = {.rank = shape->rank};
    for (int axis = 0; axis < shape->rank - 2; axis++) usual.sizes[axis] = shape->sizes[first + axis];
    usual.sizes[shape->rank - 2] = 1;
    usual.sizes[shape->rank - 1] = outputs;
    return usual;
}

/* TensorFlow's [spatial, channels, multiplier] and TFLite's [1, spatial, outputs] hold the same bytes as the usual
 * [spatial, 1, outputs], so only the shape is rewritten. False if the shape is ambiguous. */
static bool accept_depthwise_shapes(const struct layer *layer, struct shape *shape) {
    if (!has_depthwise_shapes(layer)) return true;
    int64_t channels = shape->sizes[shape->rank - 2], last = shape->sizes[shape->rank - 1];
    struct shape tensorflow = depthwise_shape(shape, 0, channels * last), tflite = depthwise_shape(shape, 1, last);
    bool as_tensorflow = (channels == 1 || channels == layer->in_channels) && fits(layer, &tensorflow);
    bool as_tflite = shape->sizes[0] == 1 && fits(layer, &tflite);
    if (as_tensorflow && as_tflite && layer->framework == FRAMEWORK_TFLITE && !same_shape(&tensorflow, &tflite))
        return false;
    if (as_tensorflow || as_tflite) *shape = as_tensorflow ? tensorflow : tflite;
    return true;
}

bool weights_fit(const struct layer *layer, const struct shape *shape) {
    struct shape usual = *shape;
    return shape->rank == layer->rank + 2 && accept_depthwise_shapes(layer, &usual) && fits(layer, &usual);
}

static bool refuse_shape(struct reader *reader, const struct shape *shape) {
    const struct layer *layer = reader->layer;
    struct layer complete = completed_by(layer, shape);
    struct shape expected = layer_weights_shape(&complete);
    if (same_shape(shape, &expected))
        return REFUSE_KEY(reader, KEY_WEIGHTS,
                          "shape %s (%s) has %" PRId64 " output channels, which %" PRId64 " groups cannot share",
                          shape_phrase(shape).text, layer->weights_layout, complete.out_channels, layer->groups);
    return REFUSE_KEY(reader, KEY_WEIGHTS,
                      "shape %s does not fit this layer, which needs %s as %s\n"
                      "  If the axes are in another order, say so in \"weights_layout\".",
                      shape_phrase(shape).text, shape_phrase(&expected).text, layer->weights_layout);
}

static bool read_baked_weights(struct reader *reader) {
    struct layer *layer = reader->layer;
    struct shape *shape = &layer->weights.shape;
    if (!read_tensor(reader, KEY_WEIGHTS, layer->quantization.weights.type, &layer->weights)) return false;
    if (shape->rank != layer->rank + 2)
        return REFUSE_KEY(reader, KEY_WEIGHTS, "a %d-D layer needs %d axes (%s), but the shape is %s", layer->rank,
                          layer->rank + 2, layer->weights_layout, shape_phrase(shape).text);
    if (!accept_depthwise_shapes(layer, shape))
        return REFUSE_KEY(reader, KEY_WEIGHTS, "shape %s can be read as two different kernels; give \"kernel\" too",
                          shape_phrase(shape).text);
    if (!fits(layer, shape)) return refuse_shape(reader, shape);
    *layer = completed_by(layer, shape);
    return true;
}

static bool read_baked_bias(struct reader *reader) {
    struct layer *layer = reader->layer;
    if (!layer->weights.values)
        return REFUSE_KEY(reader, KEY_BIAS,
                          "cannot be baked in while the weights are given at run time; bake both, or write true");
    if (!read_tensor(reader, KEY_BIAS, bias_type(&layer->quantization), &layer->bias)) return false;
    layer->has_bias = true;
    if (layer->bias.shape.rank == 1 && layer->bias.shape.sizes[0] == layer->out_channels) return true;
    return REFUSE_KEY(reader, KEY_BIAS,
                      "needs a flat list of %" PRId64 ", one for each output channel; the shape is %s",
                      layer->out_channels, shape_phrase(&layer->bias.shape).text);
}

static bool read_bias(struct reader *reader) {
    struct layer *layer = reader->layer;
    const json_t *value = reader->values[KEY_BIAS];
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    if (same_word(text, "true") || same_word(text, "false"))
        return REFUSE_KEY(reader, KEY_BIAS, "%s would be a file's name; write true or false without quotes",
                          quote(value).text);
    if (json_is_string(value) || json_is_array(value)) return read_baked_bias(reader);
    layer->has_bias = !layer->weights.values;
    if (!read_flag(reader, KEY_BIAS, &layer->has_bias)) return false;
    if (layer->has_bias && layer->weights.values)
        return REFUSE_KEY(
            reader, KEY_BIAS,
            "cannot be given at run time while the weights are baked in; give its values, or write false");
    return true;
}

bool read_weights(struct reader *reader) {
    return read_weights_layout(reader) && (!reader->values[KEY_WEIGHTS] || read_baked_weights(reader)) &&
           read_bias(reader);
}
