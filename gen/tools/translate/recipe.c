#include "front/spec/vocabulary.h"
#include "front/spec/weights_layout.h"
#include "tools/translate/library.h"
#include "tools/translate/wording.h"

#include <string.h>

const struct library *library_of(enum framework framework) {
    static const struct library *const libraries[] = {&onnx_library, &torch_library, &tensorflow_library,
                                                      &keras_library, &tflite_library};
    return libraries[framework];
}

static bool has_any_pad(const struct geometry *geometry) {
    for (int i = 0; i < geometry->rank; i++)
        if (geometry->axes[i].before > 0 || windows_end(&geometry->axes[i]) > geometry->axes[i].input) return true;
    return false;
}

static struct layer restated(const struct layer *source, const struct geometry *geometry, enum framework framework) {
    struct layer layer = *source;
    bool is_first = is_channels_first_framework(framework);
    layer.framework = framework;
    layer.opset = DEFAULT_OPSET;
    layer.assumes_onnx = false;
    layer.channels_last = !is_first;
    layer.weights.values = layer.bias.values = NULL;
    if (is_first != is_channels_first_framework(source->framework))
        layer.quantization.rounding = is_first ? ROUNDING_EVEN : ROUNDING_DOUBLE;
    if (!is_first && layer.op == OP_CONV && layer.groups > 1 && layer.groups == layer.in_channels)
        layer.op = OP_DEPTHWISE_CONV;
    if (!has_any_pad(geometry)) layer.border = BORDER_ZEROS;
    for (int i = 0; i < layer.rank; i++)
        if (layer.kernel[i] == 1 && !geometry->transposed) layer.dilations[i] = 1;
    set_weights_layout(&layer, framework_weights_layout(&layer).text);
    return layer;
}

static bool is_in_a_spec(const struct layer *layer) {
    return layer->padding == PADDING_EXPLICIT || layer->padding == PADDING_VALID;
}

static bool word_whole(struct recipe *recipe) {
    const struct library *library = library_of(recipe->whole.framework);
    struct layer *whole = &recipe->whole;
    enum border border = whole->border;
    whole->border = BORDER_ZEROS; /* a wording that pads more than is read could be too much to reflect */
    bool is_usual = border == BORDER_ZEROS && find_wording(whole, recipe->geometry, library->has_padding);
    whole->border = border;
    return is_usual || find_wording(whole, recipe->geometry, is_in_a_spec);
}

/* Only dilation lets more be added than the stride allows, and zeros at the kernel's end then do that too. */
static void spread_kernel(struct recipe *recipe) {
    struct layer *op = &recipe->op;
    for (int i = 0; i < op->rank; i++) {
        const struct axis *axis = &recipe->geometry->axes[i];
        op->kernel[i] = dilated_size(axis) + (-axis->after >= axis->stride ? -axis->after : 0);
        op->dilations[i] = 1;
    }
    recipe->spreads_kernel = true;
}

static bool adds_a_whole_stride(const struct geometry *geometry) {
    for (int i = 0; i < geometry->rank; i++)
        if (-geometry->axes[i].after >= geometry->axes[i].stride) return true;
    return false;
}

static void adapt_weights(struct recipe *recipe, const struct library *library) {
    struct layer *op = &recipe->op;
    bool is_too_long = op->framework != FRAMEWORK_PYTORCH && adds_a_whole_stride(recipe->geometry);
    if (!library->has_window(op) || is_too_long) spread_kernel(recipe);
    if (op->op == OP_DEPTHWISE_CONV && !library->has_groups(op)) op->op = OP_CONV;
    recipe->merges_groups = op->groups > 1 && !library->has_groups(op);
    if (recipe->merges_groups) op->groups = 1;
}

static bool pad_first(struct recipe *recipe) {
    struct geometry wanted = *recipe->geometry;
    struct layer *op = &recipe->op;
    for (int i = 0; i < op->rank; i++) {
        struct axis *axis = &wanted.axes[i];
        struct interval counted = counted_interval(recipe->geometry, i);
        recipe->before[i] = axis->before;
        recipe->after[i] = max64(0, windows_end(axis) - axis->input);
        recipe->divides |=
            op->op == OP_AVERAGE_POOL && (counted.start > -axis->before || counted.end < windows_end(axis));
        op->input[i] = axis->input += recipe->before[i] + recipe->after[i];
        axis->before = axis->after = 0;
    }
    recipe->pads = has_any_pad(recipe->geometry);
    wanted.counts_padding = false;
    op->border = BORDER_ZEROS;
    return find_wording(op, &wanted, is_in_a_spec);
}

static bool crop_afterwards(struct recipe *recipe, const struct library *library) {
    struct geometry wanted = *recipe->geometry;
    for (int i = 0; i < wanted.rank; i++) {
        struct axis *axis = &wanted.axes[i];
        axis->output += axis->before + max64(0, axis->after);
        axis->before = axis->after = 0;
    }
    recipe->crops = true;
    return find_wording(&recipe->op, &wanted, library->has_padding);
}

static bool word_op(struct recipe *recipe) {
    struct layer *op = &recipe->op;
    const struct library *library = library_of(op->framework);
    op->streams = false;
    if (op->framework == FRAMEWORK_TFLITE) { /* its Python is TensorFlow's */
        struct layer as_tensorflow = *op;
        as_tensorflow.framework = FRAMEWORK_TENSORFLOW;
        set_weights_layout(op, framework_weights_layout(&as_tensorflow).text);
    }
    if (!is_pool(op->op)) adapt_weights(recipe, library);
    recipe->stacks_taps = is_pool(op->op) && !library->has_window(op);
    if (!recipe->stacks_taps && op->border == BORDER_ZEROS && find_wording(op, recipe->geometry, library->has_padding))
        return true;
    return recipe->geometry->transposed ? crop_afterwards(recipe, library) : pad_first(recipe);
}

bool make_recipe(const struct layer *layer, const struct geometry *geometry, enum framework framework,
                 struct recipe *recipe, convgen_error *error) {
    *recipe = (struct recipe){.source = layer, .geometry = geometry, .whole = restated(layer, geometry, framework)};
    recipe->op = recipe->whole;
    return (word_whole(recipe) && word_op(recipe) && resolve_cleanly(&recipe->op, &recipe->op_geometry)) ||
           REFUSE(error, "--as: %s would need a kernel or a tensor past convgen's limits for this layer",
                  framework_title(framework));
}

static struct shape permutation(const char *from, const char *to) {
    struct shape order = {.rank = (int)strlen(to)};
    for (int i = 0; i < order.rank; i++) order.sizes[i] = strchr(from, to[i]) - from;
    return order;
}

struct shape tensor_permutation(const struct layer *source, const struct layer *to) {
    return permutation(layout_name(source).text, layout_name(to).text);
}

struct shape weights_permutation(const struct layer *source, const struct layer *to) {
    return permutation(source->weights_layout, to->weights_layout);
}

bool keeps_order(const struct shape *permutation) {
    for (int i = 0; i < permutation->rank; i++)
        if (permutation->sizes[i] != i) return false;
    return true;
}
