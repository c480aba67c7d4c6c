/* TensorFlow, through tf.nn on a CPU. TFLite has no Python of its own, so it gets those calls that convert to its ops.
 */
#include "tools/translate/library.h"

static bool has_even_strides(const struct layer *layer) {
    return layer->rank == 2 && layer->strides[0] == layer->strides[1];
}

static bool has_window(const struct layer *layer) {
    if (!exceeds_one(layer, layer->dilations)) return true;
    return layer->rank < 3 &&
           (layer->op == OP_CONV || (layer->op == OP_DEPTHWISE_CONV && !exceeds_one(layer, layer->strides)));
}

static bool has_groups(const struct layer *layer) {
    if (layer->op == OP_DEPTHWISE_CONV) return has_even_strides(layer);
    return layer->op == OP_CONV && layer->rank < 3;
}

static bool has_tflite_padding(const struct layer *layer) {
    return (layer->padding == PADDING_VALID || layer->padding == PADDING_SAME) && !layer->ceil_mode &&
           !layer->count_include_pad && !layer->has_output_padding &&
           (layer->op != OP_CONV_TRANSPOSE || layer->output_shape.rank);
}

static bool has_padding(const struct layer *layer) {
    struct layer worded = *layer;
    if (layer->padding == PADDING_EXPLICIT && layer->rank == 2 && !is_pool(layer->op) &&
        (layer->op != OP_DEPTHWISE_CONV || !exceeds_one(layer, layer->dilations)))
        worded.padding = PADDING_VALID;
    return has_tflite_padding(&worded);
}

static bool has_tflite_window(const struct layer *layer) {
    return has_window(layer) && (!is_pool(layer->op) || layer->rank < 3);
}

static void print_pad(struct text *out, const struct recipe *recipe) {
    struct phrase pairs = python_pairs(&recipe->op, recipe->before, recipe->after);
    if (recipe->source->border == BORDER_ZEROS)
        text_printf(out, "x = tf.pad(x, %s, constant_values=%s)\n", pairs.text, pad_value(recipe));
    else if (recipe->source->border == BORDER_REFLECT)
        text_printf(out, "x = tf.pad(x, %s, \"REFLECT\")\n", pairs.text);
    else
        print_gathered_pad(out, recipe, "tf.gather");
}

static struct phrase with_ones(const struct layer *layer, const int64_t *values) {
    struct shape shape = per_axis_shape(layer, values);
    return phrase("[1, %s, 1]", shape_join(&shape, ", ").text);
}

static void print_call(struct text *out, const struct recipe *recipe, const char *tensor) {
    static const char *const names[] = {"conv%dd", "depthwise_conv%dd", "conv%dd_transpose", "max_pool%dd",
                                        "avg_pool%dd"};
    const struct layer *op = &recipe->op;
    if (recipe->stacks_taps) {
        text_printf(out, "tf.reduce_%s(tf.stack(", op->op == OP_MAX_POOL ? "max" : "mean");
        print_tap_slices(out, recipe, tensor);
        text_add(out, "), axis=0)");
        return;
    }
    text_printf(out, "tf.nn.%s(%s, %s", phrase(names[op->op], op->rank).text, tensor,
                is_pool(op->op) ? with_ones(op, op->kernel).text : "w");
    if (op->output_shape.rank) text_printf(out, ", output_shape=[%s]", shape_join(&op->output_shape, ", ").text);
    text_printf(out, ", %s=%s, padding=%s", op->op == OP_CONV && op->rank == 1 ? "stride" : "strides",
                with_ones(op, op->strides).text,
                op->padding == PADDING_EXPLICIT ? python_pairs(op, op->before, op->after).text
                : op->padding == PADDING_SAME   ? "\"SAME\""
                                                : "\"VALID\"");
    if (exceeds_one(op, op->dilations)) text_printf(out, ", dilations=%s", python_list(op, op->dilations).text);
    text_add(out, op->has_bias ? ") + b" : ")");
}

static void print(struct text *out, const struct recipe *recipe) {
    if (recipe->pads) print_pad(out, recipe);
    print_op(out, recipe, print_call);
    print_crop(out, recipe);
    print_activation(out, &recipe->op.activation, spellings_of(&recipe->op.activation)->tensorflow);
}

const struct library tensorflow_library = {"import tensorflow as tf\n", has_window, has_groups, has_padding, print};
const struct library tflite_library = {"import tensorflow as tf\n", has_tflite_window, has_groups, has_tflite_padding,
                                       print};
