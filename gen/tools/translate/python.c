/* The Python that the printers of all frameworks share. */
#include "front/spec/weights_layout.h"
#include "tools/translate/library.h"
#include "tools/translate/wording.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct phrase python_list(const struct layer *layer, const int64_t *values) {
    struct shape shape = per_axis_shape(layer, values);
    return phrase("[%s]", shape_join(&shape, ", ").text);
}

struct phrase python_float(float value) {
    if (!isfinite(value)) return phrase("%snp.inf", value < 0 ? "-" : "");
    struct phrase literal = float_literal(value);
    return phrase("%.*s", (int)strlen(literal.text) - 1, literal.text);
}

struct phrase python_pairs(const struct layer *layer, const int64_t *before, const int64_t *after) {
    struct phrase pairs = phrase(layer->channels_last ? "[[0, 0]" : "[[0, 0], [0, 0]");
    for (int i = 0; i < layer->rank; i++) phrase_append(&pairs, ", [%" PRId64 ", %" PRId64 "]", before[i], after[i]);
    phrase_append(&pairs, layer->channels_last ? ", [0, 0]]" : "]");
    return pairs;
}

const char *pad_value(const struct recipe *recipe) {
    return recipe->op.op == OP_MAX_POOL ? "-np.inf" : "0.0";
}

void print_gathered_pad(struct text *out, const struct recipe *recipe, const char *function) {
    static const char *const modes[] = {"", "reflect", "edge", "wrap"};
    for (int i = 0; i < recipe->op.rank; i++)
        if (recipe->before[i] > 0 || recipe->after[i] > 0)
            text_printf(out, "x = %s(x, np.pad(np.arange(%" PRId64 "), (%" PRId64 ", %" PRId64 "), \"%s\"), axis=%d)\n",
                        function, recipe->source->input[i], recipe->before[i], recipe->after[i],
                        modes[recipe->source->border], spatial_dimension(&recipe->op, i));
}

void print_tap_slices(struct text *out, const struct recipe *recipe, const char *tensor) {
    const struct axis *axes = recipe->geometry->axes;
    text_printf(out, "[%s[%s", tensor, recipe->op.channels_last ? ":" : ":, :");
    for (int i = 0; i < recipe->op.rank; i++)
        text_printf(out, ", %c:%c + %" PRId64 ":%" PRId64, 'i' + i, 'i' + i, (axes[i].output - 1) * axes[i].stride + 1,
                    axes[i].stride);
    text_add(out, "]");
    for (int i = 0; i < recipe->op.rank; i++)
        text_printf(out, " for %c in range(0, %" PRId64 ", %" PRId64 ")", 'i' + i, dilated_size(&axes[i]),
                    axes[i].dilation);
    text_add(out, "]");
}

void print_crop(struct text *out, const struct recipe *recipe) {
    const struct axis *axes = recipe->geometry->axes;
    if (!recipe->crops) return;
    text_printf(out, "y = y[%s", recipe->op.channels_last ? ":" : ":, :");
    for (int i = 0; i < recipe->op.rank; i++)
        text_printf(out, ", %" PRId64 ":%" PRId64, axes[i].before, axes[i].before + axes[i].output);
    text_add(out, "]\n");
}

void print_activation(struct text *out, const struct activation *activation, const char *form) {
    if (activation->op == SCALAR_NONE) return;
    text_add(out, "y = ");
    text_printf(out, form, python_float(activation->parameters[0]).text, python_float(activation->parameters[1]).text);
    text_add(out, "\n");
}

void print_op(struct text *out, const struct recipe *recipe,
              void (*print_call)(struct text *out, const struct recipe *recipe, const char *tensor)) {
    text_add(out, "y = ");
    print_call(out, recipe, "x");
    if (recipe->divides) {
        text_add(out, "\ny = y / ");
        print_call(out, recipe, "counted");
    }
    text_add(out, "\n");
}
