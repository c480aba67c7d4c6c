#include "tools/report/translation.h"

#include "front/spec/vocabulary.h"
#include "front/spec/write.h"

#include <inttypes.h>

struct warnings recipe_warnings(const struct recipe *recipe) {
    const struct layer *source = recipe->source;
    const struct quantization *all = &source->quantization;
    struct warnings warnings = {0};
    if (is_integer(all))
        add_warning(&warnings, "the Python is this layer in float32: dequantise its tensors first, and expect it to "
                               "differ by the output's rounding and clamping");
    if (is_integer(all) && !has_raw_output(all) && source->op != OP_MAX_POOL &&
        all->rounding != recipe->whole.quantization.rounding)
        add_warning(&warnings, "%s rounds integers in another way than %s, so outputs may differ by 1",
                    framework_title(recipe->whole.framework), framework_title(source->framework));
    if (source->streams) add_warning(&warnings, "the Python keeps no history: it takes one block as a whole signal");
    return warnings;
}

static void describe_amounts(struct text *out, const struct layer *layer, const int64_t *before, const int64_t *after) {
    for (int i = 0; i < layer->rank; i++)
        text_printf(out, "%s %s %" PRId64 " before, %" PRId64 " after", i ? ";" : ":", axis_name(layer->rank, i),
                    before[i], after[i]);
    text_add(out, ".\n");
}

static void find_crop(const struct recipe *recipe, int64_t *before, int64_t *after) {
    for (int i = 0; i < recipe->op.rank; i++) {
        before[i] = recipe->geometry->axes[i].before;
        after[i] = recipe->op_geometry.axes[i].output - before[i] - recipe->geometry->axes[i].output;
    }
}

static void describe_extras(struct text *out, const struct recipe *recipe) {
    const struct layer *op = &recipe->op;
    const char *title = framework_title(op->framework);
    int64_t before[MAX_SPATIAL_AXES] = {0}, after[MAX_SPATIAL_AXES] = {0};
    if (recipe->pads) {
        text_printf(out, "%s's op cannot pad like this, so an extra pad comes first", title);
        describe_amounts(out, op, recipe->before, recipe->after);
    }
    if (recipe->crops) {
        find_crop(recipe, before, after);
        text_printf(out, "%s's op cannot crop like this, so an extra crop follows", title);
        describe_amounts(out, op, before, after);
    }
    if (recipe->divides) text_add(out, "The average would count all of that pad, so a division corrects it.\n");
    if (recipe->stacks_taps) text_printf(out, "%s has no pool with such a window, so each tap is a slice.\n", title);
    if (recipe->spreads_kernel)
        text_printf(out, "%s cannot dilate this op, so the kernel is spread out with zeros.\n", title);
    if (recipe->merges_groups) text_printf(out, "%s has no groups for this op, so zeros go between them.\n", title);
    if (!recipe->pads && !recipe->crops && !recipe->stacks_taps) text_printf(out, "%s says this in one op.\n", title);
}

static struct shape adjustment(const struct recipe *recipe) {
    struct shape added = {.rank = recipe->geometry->transposed ? recipe->op.rank : 0};
    for (int i = 0; i < added.rank; i++) added.sizes[i] = max64(0, -recipe->op_geometry.axes[i].after);
    return added;
}

static struct text notes(const struct recipe *recipe) {
    struct text out = {0};
    struct shape added = adjustment(recipe);
    describe_extras(&out, recipe);
    if (recipe->op.framework == FRAMEWORK_TFLITE && added.rank > 0)
        text_printf(&out, "Its output_shape gives an adjustment of [%s]: so many outputs are added at the end.\n",
                    shape_join(&added, ", ").text);
    if (recipe->op.framework == FRAMEWORK_TFLITE)
        text_add(&out, "The Python is TensorFlow's, for the converter, which puts the weights in order itself.\n");
    if (recipe->source->weights.values)
        text_add(&out, "The spec leaves out the baked values: add \"weights\", in its order, and any \"bias\".\n");
    return out;
}

static void describe_move(struct text *out, const char *noun, const struct shape *shape, const struct shape *order,
                          const char *from, const char *to) {
    struct shape moved = *shape;
    for (int i = 0; i < order->rank; i++) moved.sizes[i] = shape->sizes[order->sizes[i]];
    text_printf(out, "%-8s%s (%s)", noun, shape_phrase(shape).text, from);
    if (keeps_order(order))
        text_add(out, ", unchanged\n");
    else
        text_printf(out, " -> %s (%s): transpose(%s)\n", shape_phrase(&moved).text, to, shape_join(order, ", ").text);
}

static void describe_tensors(struct text *out, const struct recipe *recipe) {
    const struct layer *source = recipe->source, *whole = &recipe->whole;
    const struct geometry *geometry = recipe->geometry;
    struct phrase from = layout_name(source), to = layout_name(whole);
    struct shape order = tensor_permutation(source, whole);
    describe_move(out, "input", &geometry->input_shape, &order, from.text, to.text);
    describe_move(out, "output", &geometry->output_shape, &order, from.text, to.text);
    if (is_pool(source->op)) return;
    order = weights_permutation(source, whole);
    describe_move(out, "weights", &geometry->weights_shape, &order, source->weights_layout, whole->weights_layout);
}

struct text report_recipe(const struct recipe *recipe) {
    struct text out = {0}, remarks = notes(recipe), python = recipe_python(recipe);
    const char *arrays = is_pool(recipe->op.op) ? "x is a NumPy array"
                         : recipe->op.has_bias  ? "x, w and b are NumPy arrays"
                                                : "x and w are NumPy arrays";
    text_printf(&out, "The spec, for %s:\n", framework_title(recipe->whole.framework));
    add_json_line(&out, layer_spec(&recipe->whole));
    text_add(&out, "\n\n");
    describe_tensors(&out, recipe);
    text_take(&out, &remarks);
    text_printf(&out, "\n# %s, as the original layer takes %s. y is %s.\n", arrays,
                is_pool(recipe->op.op) ? "it" : "them", layout_name(&recipe->op).text);
    text_take(&out, &python);
    return out;
}

static json_t *amounts_json(const struct layer *layer, const int64_t *before, const int64_t *after) {
    json_t *pairs = json_array();
    for (int i = 0; i < layer->rank; i++) pairs = appended(pairs, integers_json((int64_t[]){before[i], after[i]}, 2));
    return pairs;
}

json_t *recipe_json(const struct recipe *recipe) {
    const struct layer *source = recipe->source, *whole = &recipe->whole;
    struct text remarks = notes(recipe), python = recipe_python(recipe);
    struct shape tensors = tensor_permutation(source, whole), added = adjustment(recipe);
    struct shape weights = is_pool(source->op) ? (struct shape){0} : weights_permutation(source, whole);
    struct warnings warnings = recipe_warnings(recipe);
    int64_t before[MAX_SPATIAL_AXES] = {0}, after[MAX_SPATIAL_AXES] = {0};
    find_crop(recipe, before, after);
    json_t *json = json_pack(
        "{ss so ss so so* so* so* so* so so}", "framework", word_for(framework_words, (int)whole->framework), "spec",
        layer_spec(whole), "python", python.failed ? NULL : python.bytes, "tensor_permutation", shape_json(&tensors),
        "weights_permutation", weights.rank ? shape_json(&weights) : NULL, "extra_pad",
        recipe->pads ? amounts_json(whole, recipe->before, recipe->after) : NULL, "extra_crop",
        recipe->crops ? amounts_json(whole, before, after) : NULL, "adjustment", added.rank ? shape_json(&added) : NULL,
        "notes", lines_json(&remarks), "warnings", warnings_json(&warnings, NULL));
    text_free(&remarks);
    text_free(&python);
    return json;
}
