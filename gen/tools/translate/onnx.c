/* ONNX, as a list of nodes from "x", "w" and "b" to "y", as far as ONNX Runtime goes. */
#include "tools/translate/library.h"

#include <inttypes.h>

static bool always(const struct layer *layer) {
    (void)layer;
    return true;
}

static bool has_padding(const struct layer *layer) {
    for (int i = 0; i < layer->rank; i++) {
        if (is_pool(layer->op) && max64(layer->before[i], layer->after[i]) >= layer->kernel[i]) return false;
        if (layer->output_padding[i] >= layer->strides[i]) return false;
    }
    return (layer->padding == PADDING_VALID || layer->padding == PADDING_EXPLICIT) && !layer->output_shape.rank;
}

/* `inputs` are quoted already, and `attributes` start with a comma. */
static void print_node(struct text *out, const char *op, const char *inputs, const char *output,
                       const char *attributes) {
    text_printf(out, "    helper.make_node(\"%s\", [%s], [\"%s\"]%s),\n", op, inputs, output, attributes);
}

static void print_number(struct text *out, const char *name, const char *number) {
    print_node(out, "Constant", "", name, phrase(", value_float=%s", number).text);
}

static struct phrase flat_pads(const struct layer *layer, const int64_t *before, const int64_t *after,
                               const char *lead) {
    struct shape starts = per_axis_shape(layer, before), ends = per_axis_shape(layer, after);
    return phrase("[%s%s, %s%s]", lead, shape_join(&starts, ", ").text, lead, shape_join(&ends, ", ").text);
}

static void print_pad(struct text *out, const struct recipe *recipe) {
    static const char *const modes[] = {"", ", mode=\"reflect\"", ", mode=\"edge\"", ", mode=\"wrap\""};
    bool has_value = recipe->op.op == OP_MAX_POOL;
    print_node(out, "Constant", "", "pads",
               phrase(", value_ints=%s", flat_pads(&recipe->op, recipe->before, recipe->after, "0, 0, ").text).text);
    if (has_value) print_number(out, "fill", pad_value(recipe));
    print_node(out, "Pad", has_value ? "\"x\", \"pads\", \"fill\"" : "\"x\", \"pads\"", "padded",
               modes[recipe->source->border]);
}

static void print_layer(struct text *out, const struct layer *op, const char *input, const char *output) {
    static const char *const names[] = {"Conv", "Conv", "ConvTranspose", "MaxPool", "AveragePool"};
    struct text keys = {0};
    text_printf(&keys, ", kernel_shape=%s, strides=%s", python_list(op, op->kernel).text,
                python_list(op, op->strides).text);
    if (op->padding == PADDING_EXPLICIT) text_printf(&keys, ", pads=%s", flat_pads(op, op->before, op->after, "").text);
    if (op->has_output_padding) text_printf(&keys, ", output_padding=%s", python_list(op, op->output_padding).text);
    if (exceeds_one(op, op->dilations)) text_printf(&keys, ", dilations=%s", python_list(op, op->dilations).text);
    if (!is_pool(op->op) && op->groups > 1) text_printf(&keys, ", group=%" PRId64, op->groups);
    if (op->ceil_mode) text_add(&keys, ", ceil_mode=1");
    if (op->count_include_pad) text_add(&keys, ", count_include_pad=1");
    const char *weights = is_pool(op->op) ? "" : op->has_bias ? ", \"w\", \"b\"" : ", \"w\"";
    print_node(out, names[op->op], phrase("\"%s\"%s", input, weights).text, output, text_string(&keys));
    out->failed |= keys.failed;
    text_free(&keys);
}

static void print_activation_nodes(struct text *out, const struct activation *activation) {
    enum scalar_op type = activation->op;
    struct phrase keys = {""};
    if (type == SCALAR_CLIP || type == SCALAR_RELU6) {
        print_number(out, "min", python_float(type == SCALAR_CLIP ? activation->parameters[0] : 0).text);
        print_number(out, "max", python_float(type == SCALAR_CLIP ? activation->parameters[1] : 6).text);
        print_node(out, "Clip", "\"linear\", \"min\", \"max\"", "y", "");
    } else if (type == SCALAR_SILU) {
        print_node(out, "Sigmoid", "\"linear\"", "gate", "");
        print_node(out, "Mul", "\"linear\", \"gate\"", "y", "");
    } else if (type != SCALAR_NONE) {
        for (int i = 0; i < scalar_row(type)->arity - 1; i++)
            phrase_append(&keys, ", %s=%s", scalar_row(type)->parameters[i].name,
                          python_float(activation->parameters[i]).text);
        if (type == find_scalar_op("gelu_tanh")) keys = phrase(", approximate=\"tanh\"");
        print_node(out, spellings_of(activation)->onnx, "\"linear\"", "y", keys.text);
    }
}

static void print(struct text *out, const struct recipe *recipe) {
    const struct layer *op = &recipe->op;
    const char *result = op->activation.op == SCALAR_NONE ? "y" : "linear";
    if (recipe->divides)
        text_add(out, "counted = helper.make_tensor(\"counted\", 1, counted.shape, counted.ravel())\n");
    text_printf(out, "nodes = [  # opset %" PRId64 "\n", op->opset);
    if (recipe->pads) print_pad(out, recipe);
    print_layer(out, op, recipe->pads ? "padded" : "x", recipe->divides ? "mean" : result);
    if (recipe->divides) {
        print_node(out, "Constant", "", "counted", ", value=counted");
        print_layer(out, op, "counted", "share");
        print_node(out, "Div", "\"mean\", \"share\"", result, "");
    }
    print_activation_nodes(out, &op->activation);
    text_add(out, "]\n");
}

const struct library onnx_library = {"from onnx import helper\n", always, always, has_padding, print};
