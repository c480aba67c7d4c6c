#include "front/spec/write.h"

#include "front/spec/vocabulary.h"
#include "front/spec/weights_layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct writer {
    const struct layer *layer;
    json_t *spec;
    bool failed;
};

static void put(struct writer *writer, enum key key, json_t *value) {
    writer->failed |= !set_member(writer->spec, word_for(key_words, (int)key), value);
}

static void put_word(struct writer *writer, enum key key, const struct word *words, int value) {
    put(writer, key, json_string(word_for(words, value)));
}

static void put_per_axis(struct writer *writer, enum key key, const int64_t *values) {
    put(writer, key, integers_json(values, writer->layer->rank));
}

/* The shortest decimal that gives the float again. */
static json_t *float_json(float value) {
    double brief = strtod(phrase("%.7g", (double)value).text, NULL);
    return json_real((float)brief == value ? brief : value);
}

static void put_channels(struct writer *writer) {
    const struct layer *layer = writer->layer;
    if (key_applies(KEY_OUT_CHANNELS, layer->op)) put(writer, KEY_OUT_CHANNELS, json_integer(layer->out_channels));
    if (key_applies(KEY_GROUPS, layer->op) && layer->groups > 1) put(writer, KEY_GROUPS, json_integer(layer->groups));
    if (layer->op == OP_DEPTHWISE_CONV)
        put(writer, KEY_DEPTH_MULTIPLIER, json_integer(layer->out_channels / layer->in_channels));
}

static void put_pads(struct writer *writer) {
    const struct layer *layer = writer->layer;
    bool is_flat = layer->framework == FRAMEWORK_ONNX;
    json_t *pads = json_array();
    for (int i = 0; i < layer->rank * (is_flat ? 2 : 1); i++) {
        int64_t pair[] = {layer->before[i % layer->rank], layer->after[i % layer->rank]};
        pads = appended(pads,
                        is_flat || pair[0] == pair[1] ? json_integer(pair[i / layer->rank]) : integers_json(pair, 2));
    }
    put(writer, is_flat ? KEY_PADS : KEY_PADDING, pads);
}

static void put_window(struct writer *writer) {
    const struct layer *layer = writer->layer;
    put_per_axis(writer, KEY_KERNEL, layer->kernel);
    put_per_axis(writer, KEY_STRIDES, layer->strides);
    if (exceeds_one(layer, layer->dilations)) put_per_axis(writer, KEY_DILATIONS, layer->dilations);
    if (layer->padding == PADDING_EXPLICIT) put_pads(writer);
    if (layer->padding != PADDING_EXPLICIT) put_word(writer, KEY_PADDING, padding_words, (int)layer->padding);
    if (layer->border != BORDER_ZEROS) put_word(writer, KEY_PADDING_MODE, border_words, (int)layer->border);
    if (layer->has_output_padding) put_per_axis(writer, KEY_OUTPUT_PADDING, layer->output_padding);
    if (layer->output_shape.rank) put(writer, KEY_OUTPUT_SHAPE, shape_json(&layer->output_shape));
    if (layer->ceil_mode) put(writer, KEY_CEIL_MODE, json_true());
    if (layer->op == OP_AVERAGE_POOL) put(writer, KEY_COUNT_INCLUDE_PAD, json_boolean(layer->count_include_pad));
}

static json_t *activation_json(const struct activation *activation) {
    const struct scalar_op_row *row = scalar_row(activation->op);
    const float *values = activation->parameters;
    if (row->arity < 2) return json_string(row->name);
    return json_pack("{ss so* so*}", "type", row->name, row->parameters[0].name,
                     isinf(values[0]) ? NULL : float_json(values[0]), row->arity > 2 ? row->parameters[1].name : "",
                     row->arity < 3 || isinf(values[1]) ? NULL : float_json(values[1]));
}

/* `scales`, if it is not NULL, stands in for the element type's scale, and is taken. */
static json_t *element_type_spec(const struct element_type *element_type, json_t *scales) {
    if (!scales && element_type->scale > 0) scales = float_json(element_type->scale);
    return json_pack("{so* si}", "scale", scales, "zero_point", element_type->zero_point);
}

static void put_integers(struct writer *writer) {
    const struct quantization *all = &writer->layer->quantization;
    bool pool = is_pool(writer->layer->op);
    json_t *scales = all->channel_scales ? json_array() : NULL;
    for (int64_t i = 0; scales && i < writer->layer->out_channels; i++)
        scales = appended(scales, float_json(all->channel_scales[i]));
    put_word(writer, KEY_DTYPE, type_words, (int)all->input.type);
    if (!pool) put_word(writer, KEY_WEIGHTS_DTYPE, type_words, (int)all->weights.type);
    if (has_raw_output(all)) put_word(writer, KEY_OUTPUT_DTYPE, type_words, TYPE_INT32);
    if (all->rounding == ROUNDING_SINGLE) put_word(writer, KEY_ROUNDING, rounding_words, ROUNDING_SINGLE);
    put(writer, KEY_QUANTIZATION,
        json_pack("{so so* so*}", "input", element_type_spec(&all->input, NULL), "weights",
                  pool ? NULL : element_type_spec(&all->weights, scales), "output",
                  pool || has_raw_output(all) ? NULL : element_type_spec(&all->output, NULL)));
}

json_t *layer_spec(const struct layer *layer) {
    struct writer writer = {layer, json_object(), false};
    struct shape input = layer_tensor_shape(layer, layer->in_channels, layer->input);
    if (*layer->name) put(&writer, KEY_NAME, json_string(layer->name));
    put_word(&writer, KEY_OP, op_words, (int)layer->op);
    put_word(&writer, KEY_FRAMEWORK, framework_words, (int)layer->framework);
    put(&writer, KEY_INPUT, shape_json(&input));
    put(&writer, KEY_LAYOUT, json_string(layout_name(layer).text));
    put_channels(&writer);
    put_window(&writer);
    if (!is_pool(layer->op) && strcmp(layer->weights_layout, framework_weights_layout(layer).text) != 0)
        put(&writer, KEY_WEIGHTS_LAYOUT, json_string(layer->weights_layout));
    if (!is_pool(layer->op) && !layer->has_bias) put(&writer, KEY_BIAS, json_false());
    if (layer->activation.op != SCALAR_NONE) put(&writer, KEY_ACTIVATION, activation_json(&layer->activation));
    if (is_integer(&layer->quantization)) put_integers(&writer);
    if (layer->streams) put(&writer, KEY_STREAM, json_true());
    if (writer.failed) json_decref(writer.spec);
    return writer.failed ? NULL : writer.spec;
}
