/* The Python that all frameworks share: NumPy puts the tensors in order, and slices do what an op cannot. */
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
        text_printf(out, " for %c in range(0, %" PRId64 ", %" PRId64 ")", 'i' + i, axis_span(&axes[i]),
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

void print_activation(struct text *out, const struct activation *activation, const char *const *forms) {
    bool clips = activation->type == ACTIVATION_CLIP;
    if (activation->type == ACTIVATION_NONE) return;
    text_add(out, "y = ");
    text_printf(out, forms[activation->type], python_float(clips ? activation->min : activation->alpha).text,
                python_float(clips ? activation->max : activation->beta).text);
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

static void print_transpose(struct text *out, const char *name, struct shape order, const char *from, const char *to) {
    if (!is_identity(&order))
        text_printf(out, "%s = %s.transpose(%s)  # %s to %s\n", name, name, shape_join(&order, ", ").text, from, to);
}

/* Groups are merged only in TensorFlow's order, which ends with a group's channels and then all of the others. */
static void print_zeros_in_weights(struct text *out, const struct recipe *recipe) {
    struct layer grouped = recipe->op;
    grouped.groups = recipe->source->groups;
    struct shape shape = layer_weights_shape(&grouped);
    if (recipe->spreads_kernel) {
        text_printf(out, "taps, w = w, np.zeros([%s], \"float32\")\nw[%s", shape_join(&shape, ", ").text,
                    grouped.channels_last ? "" : ":, :, ");
        for (int i = 0; i < grouped.rank; i++)
            text_printf(out, "%s:%" PRId64 ":%" PRId64, i ? ", " : "", axis_span(&recipe->geometry->axes[i]),
                        recipe->geometry->axes[i].dilation);
        text_add(out, "] = taps\n");
    }
    if (recipe->merges_groups)
        text_printf(out,
                    "w = np.tile(w, [%" PRId64 ", 1]) * np.eye(%" PRId64 ", dtype=\"float32\").repeat(%" PRId64
                    ", 0).repeat(%" PRId64 ", 1)\n",
                    grouped.groups, grouped.groups, shape.sizes[shape.rank - 2],
                    shape.sizes[shape.rank - 1] / grouped.groups);
}

static void print_weights(struct text *out, const struct recipe *recipe) {
    const struct layer *source = recipe->source, *op = &recipe->op;
    if (has_depthwise_shapes(source))
        text_printf(out, "w = w.reshape(%s)\n", shape_join(&recipe->geometry->weights_shape, ", ").text);
    print_transpose(out, "w", weights_permutation(source, op), source->weights_layout, op->weights_layout);
    print_zeros_in_weights(out, recipe);
    struct shape kernel = per_axis_shape(op, op->kernel);
    if (op->op == OP_DEPTHWISE_CONV && op->channels_last)
        text_printf(out, "w = w.reshape(%s, %" PRId64 ", %" PRId64 ")\n", shape_join(&kernel, ", ").text,
                    op->in_channels, op->out_channels / op->in_channels);
}

static void print_counted(struct text *out, const struct recipe *recipe) {
    struct layer single = recipe->op;
    int64_t sizes[MAX_SPATIAL_AXES] = {0}, before[MAX_SPATIAL_AXES] = {0}, after[MAX_SPATIAL_AXES] = {0};
    for (int i = 0; i < single.rank; i++) {
        struct stretch counted = counted_stretch(recipe->geometry, i);
        sizes[i] = counted.end - counted.start;
        before[i] = recipe->before[i] + counted.start;
        after[i] = single.input[i] - before[i] - sizes[i];
    }
    single.batch = 1;
    struct shape shape = layer_tensor_shape(&single, 1, sizes);
    text_printf(out, "counted = np.pad(np.ones([%s], \"float32\"), %s)\n", shape_join(&shape, ", ").text,
                python_pairs(&single, before, after).text);
}

struct text recipe_python(const struct recipe *recipe) {
    const struct layer *source = recipe->source, *op = &recipe->op;
    const struct library *library = library_of(op->framework);
    struct text body = {0}, out = {0};
    print_transpose(&body, "x", tensor_permutation(source, op), layout_name(source).text, layout_name(op).text);
    if (!is_pool(op->op)) print_weights(&body, recipe);
    if (recipe->divides) print_counted(&body, recipe);
    library->print(&body, recipe);
    text_printf(&out, "%s%s", strstr(text_string(&body), "np.") ? "import numpy as np\n" : "", library->imports);
    text_take(&out, &body);
    return out;
}
