/* Reads a convolution's weights and bias: their layout, and what baked ones tell of the layer. */
#include "front/spec/reader.h"
#include "front/spec/weights_layout.h"

#include <inttypes.h>
#include <string.h>

static bool is_permutation(const char *text, const char *letters) {
    return strlen(text) == strlen(letters) && strspn(letters, text) == strlen(letters);
}

static bool read_weights_layout(struct reader *reader) {
    struct layer *layer = reader->layer;
    const json_t *value = reader->values[KEY_WEIGHTS_LAYOUT];
    struct phrase usual = framework_weights_layout(layer), layout = usual;
    if (value) layout = phrase("%s", json_is_string(value) ? json_string_value(value) : "");
    for (char *letter = layout.text; *letter; letter++) {
        *letter = ascii_upper(*letter);
        if (*letter == 'L' && layer->rank == 1) *letter = 'W';
    }
    if (!is_permutation(layout.text, usual.text))
        return REFUSE_KEY(reader, KEY_WEIGHTS_LAYOUT, "%s must have each letter of %s once, in any order",
                          quote(value).text, usual.text);
    set_weights_layout(layer, layout.text);
    return true;
}

static bool refuse_shape(struct reader *reader, const struct shape *shape) {
    const struct layer *layer = reader->layer;
    struct layer complete = completed_by(layer, shape);
    struct shape expected = layer_weights_shape(&complete);
    if (same_shape(shape, &expected))
        return REFUSE_KEY(reader, KEY_WEIGHTS,
                          "shape %s (%s) has %" PRId64 " output channels, which %" PRId64 " groups cannot share",
                          shape_phrase(shape).text, layer->weights_layout, complete.out_channels, layer->groups);
    return REFUSE_KEY(reader, KEY_WEIGHTS, "shape %s does not fit this layer, which needs %s as %s%s",
                      shape_phrase(shape).text, shape_phrase(&expected).text, layer->weights_layout,
                      weights_layout_advice(layer, shape).text);
}

/* Keras's 3x3x3x32 is also a valid OIHW. A model's weights, which are in a tensor table, leave no doubt. */
static void doubt_layout(const struct reader *reader, const struct shape *shape) {
    struct layer *layer = reader->layer, complete = completed_by(layer, shape);
    struct phrase other = squarer_weights_layout(layer, shape);
    struct shape kernel = per_axis_shape(layer, complete.kernel);
    if (!other.text[0] || reader->values[KEY_WEIGHTS_LAYOUT] || reader->tensor_table) return;
    layer->doubt = phrase("weights: %s is read as %s, so the kernel is %s; if it is %s, say so in \"weights_layout\", "
                          "and if not, give \"kernel\"",
                          shape_phrase(shape).text, layer->weights_layout, shape_phrase(&kernel).text, other.text);
}

static bool read_baked_weights(struct reader *reader) {
    struct layer *layer = reader->layer;
    struct shape *shape = &layer->weights.shape;
    layer->borrows_weights = reader->given_weights != NULL;
    if (reader->given_weights)
        layer->weights = *reader->given_weights;
    else if (!read_tensor(reader, KEY_WEIGHTS, layer->quantization.weights.type, &layer->weights))
        return false;
    if (shape->rank != layer->rank + 2)
        return REFUSE_KEY(reader, KEY_WEIGHTS, "a %d-D layer needs %d axes (%s), but the shape is %s", layer->rank,
                          layer->rank + 2, layer->weights_layout, shape_phrase(shape).text);
    if (!accept_depthwise_shapes(layer, shape))
        return REFUSE_KEY(reader, KEY_WEIGHTS, "shape %s can be read as two different kernels; give \"kernel\" too",
                          shape_phrase(shape).text);
    if (!has_weights_shape(layer, shape)) return refuse_shape(reader, shape);
    doubt_layout(reader, shape);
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
