/* PyTorch, through torch.nn.functional. */
#include "front/spec/vocabulary.h"
#include "tools/translate/library.h"

#include <inttypes.h>

static bool has_window(const struct layer *layer) {
    if (!exceeds_one(layer, layer->dilations)) return true;
    return layer->op != OP_AVERAGE_POOL;
}

static bool has_groups(const struct layer *layer) {
    (void)layer;
    return true;
}

static bool has_padding(const struct layer *layer) {
    for (int i = 0; i < layer->rank; i++) {
        if (layer->before[i] != layer->after[i] || (is_pool(layer->op) && layer->before[i] > layer->kernel[i] / 2))
            return false;
        if (layer->op == OP_AVERAGE_POOL && layer->rank == 3 && layer->input[i] < layer->kernel[i]) return false;
    }
    if (layer->padding == PADDING_SAME) return !is_pool(layer->op);
    return layer->padding != PADDING_CAUSAL && !layer->output_shape.rank;
}

/* Contiguous, since PyTorch 2.16 with oneDNN gives wrong sums for some transposed views. */
static void print_tensors(struct text *out, const struct recipe *recipe) {
    if (is_pool(recipe->op.op) && !recipe->divides) {
        text_add(out, "x = torch.as_tensor(x).contiguous()\n");
        return;
    }
    const char *names = recipe->divides ? "x, counted" : recipe->op.has_bias ? "x, w, b" : "x, w";
    text_printf(out, "%s = (torch.as_tensor(array).contiguous() for array in (%s))\n", names, names);
}

static void print_pad(struct text *out, const struct recipe *recipe) {
    enum border border = recipe->source->border;
    text_add(out, "x = F.pad(x, [");
    for (int i = recipe->op.rank - 1; i >= 0; i--)
        text_printf(out, "%" PRId64 ", %" PRId64 "%s", recipe->before[i], recipe->after[i], i ? ", " : "]");
    if (border != BORDER_ZEROS) text_printf(out, ", mode=\"%s\"", word_for(border_words, (int)border));
    if (recipe->op.op == OP_MAX_POOL) text_printf(out, ", value=%s", pad_value(recipe));
    text_add(out, ")\n");
}

static void print_call(struct text *out, const struct recipe *recipe, const char *tensor) {
    static const char *const names[] = {"conv", "conv", "conv_transpose", "max_pool", "avg_pool"};
    const struct layer *op = &recipe->op;
    if (recipe->stacks_taps) {
        text_add(out, "torch.stack(");
        print_tap_slices(out, recipe, tensor);
        text_add(out, ").mean(0)");
        return;
    }
    text_printf(out, "F.%s%dd(%s, %s, stride=%s", names[op->op], op->rank, tensor,
                is_pool(op->op) ? python_list(op, op->kernel).text
                : op->has_bias  ? "w, b"
                                : "w",
                python_list(op, op->strides).text);
    if (op->padding != PADDING_VALID)
        text_printf(out, ", padding=%s", op->padding == PADDING_SAME ? "\"same\"" : python_list(op, op->before).text);
    if (op->has_output_padding) text_printf(out, ", output_padding=%s", python_list(op, op->output_padding).text);
    if (exceeds_one(op, op->dilations)) text_printf(out, ", dilation=%s", python_list(op, op->dilations).text);
    if (!is_pool(op->op) && op->groups > 1) text_printf(out, ", groups=%" PRId64, op->groups);
    if (op->ceil_mode) text_add(out, ", ceil_mode=True");
    if (op->op == OP_AVERAGE_POOL) text_printf(out, ", count_include_pad=%s", op->count_include_pad ? "True" : "False");
    text_add(out, ")");
}

static void print(struct text *out, const struct recipe *recipe) {
    print_tensors(out, recipe);
    if (recipe->pads) print_pad(out, recipe);
    print_op(out, recipe, print_call);
    print_crop(out, recipe);
    print_activation(out, &recipe->op.activation, spellings_of(&recipe->op.activation)->torch);
}

const struct library torch_library = {"import torch\nimport torch.nn.functional as F\n", has_window, has_groups,
                                      has_padding, print};
