/* The whole Python script for a recipe: NumPy puts the tensors in order, and the framework's printer does the rest. */
#include "front/spec/weights_layout.h"
#include "tools/translate/library.h"
#include "tools/translate/wording.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

static void print_transpose(struct text *out, const char *name, struct shape order, const char *from, const char *to) {
    if (!keeps_order(&order))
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
            text_printf(out, "%s:%" PRId64 ":%" PRId64, i ? ", " : "", dilated_size(&recipe->geometry->axes[i]),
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
        struct interval counted = counted_interval(recipe->geometry, i);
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
