/* Keras 3, through its layers, as far as its TensorFlow back end goes on a CPU. */
#include "front/spec/vocabulary.h"
#include "tools/translate/library.h"

#include <inttypes.h>

static bool has_window(const struct layer *layer) {
    if (!exceeds_one(layer, layer->dilations)) return true;
    return (layer->op == OP_CONV || layer->op == OP_DEPTHWISE_CONV) && !exceeds_one(layer, layer->strides);
}

static bool has_groups(const struct layer *layer) {
    if (layer->op != OP_DEPTHWISE_CONV) return layer->op == OP_CONV;
    return layer->rank == 1 || (layer->rank == 2 && layer->strides[0] == layer->strides[1]);
}

static bool has_padding(const struct layer *layer) {
    if (layer->padding == PADDING_CAUSAL) return layer->op == OP_CONV && layer->rank == 1;
    return layer->padding != PADDING_EXPLICIT && !layer->ceil_mode && !layer->count_include_pad &&
           !layer->output_shape.rank;
}

static void print_pad(struct text *out, const struct recipe *recipe) {
    if (recipe->source->border != BORDER_ZEROS)
        print_gathered_pad(out, recipe, "keras.ops.take");
    else
        text_printf(out, "x = keras.ops.pad(x, %s, constant_values=%s)\n",
                    python_pairs(&recipe->op, recipe->before, recipe->after).text, pad_value(recipe));
}

static void print_layer(struct text *out, const struct layer *op) {
    static const char *const names[] = {"Conv%dD", "DepthwiseConv%dD", "Conv%dDTranspose", "MaxPooling%dD",
                                        "AveragePooling%dD"};
    text_printf(out, "layer = keras.layers.%s(", phrase(names[op->op], op->rank).text);
    if (key_applies(KEY_OUT_CHANNELS, op->op)) text_printf(out, "%" PRId64 ", ", op->out_channels);
    text_printf(out, "%s, strides=%s, padding=\"%s\"", python_list(op, op->kernel).text,
                python_list(op, op->strides).text, word_for(padding_words, (int)op->padding));
    if (op->has_output_padding) text_printf(out, ", output_padding=%s", python_list(op, op->output_padding).text);
    if (exceeds_one(op, op->dilations)) text_printf(out, ", dilation_rate=%s", python_list(op, op->dilations).text);
    if (op->op == OP_CONV && op->groups > 1) text_printf(out, ", groups=%" PRId64, op->groups);
    if (op->op == OP_DEPTHWISE_CONV)
        text_printf(out, ", depth_multiplier=%" PRId64, op->out_channels / op->in_channels);
    text_add(out, is_pool(op->op) || op->has_bias ? ")\n" : ", use_bias=False)\n");
    if (!is_pool(op->op))
        text_printf(out, "layer.build(x.shape)\nlayer.set_weights([%s])\n", op->has_bias ? "w, b" : "w");
}

static void print_call(struct text *out, const struct recipe *recipe, const char *tensor) {
    if (!recipe->stacks_taps) {
        text_printf(out, "layer(%s)", tensor);
        return;
    }
    text_printf(out, "keras.ops.%s(keras.ops.stack(", recipe->op.op == OP_MAX_POOL ? "max" : "mean");
    print_tap_slices(out, recipe, tensor);
    text_add(out, "), axis=0)");
}

static void print(struct text *out, const struct recipe *recipe) {
    if (recipe->pads) print_pad(out, recipe);
    if (!recipe->stacks_taps) print_layer(out, &recipe->op);
    print_op(out, recipe, print_call);
    print_crop(out, recipe);
    print_activation(out, &recipe->op.activation, spellings_of(&recipe->op.activation)->keras);
}

const struct library keras_library = {"import keras\n", has_window, has_groups, has_padding, print};
