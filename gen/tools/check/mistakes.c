#include "tools/check/mistakes.h"

#include "front/resolve/resolve.h"
#include "front/spec/vocabulary.h"
#include "front/spec/weights_layout.h"

#include <inttypes.h>
#include <string.h>

enum { AXIS_SETS = (1 << MAX_SPATIAL_AXES) - 1, STARTS = 8 + 2 * MAX_SPATIAL_AXES, ORDERS = 120 };

/* A bit for each axis. The sets with most axes come first. */
static unsigned axis_set(int variant) {
    static const unsigned sets[AXIS_SETS] = {7, 3, 5, 6, 1, 2, 4};
    return sets[variant];
}

static void append_axes(struct phrase *words, int rank, unsigned set) {
    const char *separator = " along the ";
    for (int i = 0; i < rank; i++) {
        if (!(set >> i & 1)) continue;
        phrase_append(words, "%s%s", separator, axis_name(rank, i));
        separator = " and ";
    }
}

static void append_starts(struct phrase *words, const struct geometry *made, const struct geometry *right) {
    const char *separator = ": ";
    for (int i = 0; i < made->rank; i++) {
        if (made->axes[i].before == right->axes[i].before) continue;
        phrase_append(words, "%s%s %" PRId64 " before, not %" PRId64, separator, axis_name(made->rank, i),
                      made->axes[i].before, right->axes[i].before);
        separator = "; ";
    }
}

static void move_start(struct axis *axis, int64_t before) {
    axis->after += axis->before - before;
    axis->before = before;
}

static bool swap_sides(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    struct geometry right = reading->geometry;
    unsigned set = axis_set(variant);
    if (set >> layer->rank) return false;
    for (int i = 0; i < layer->rank; i++) {
        struct axis *axis = &reading->geometry.axes[i];
        if (set >> i & 1 && axis->before == axis->after) return false;
        if (set >> i & 1) move_start(axis, axis->after);
    }
    *words = phrase("the pads are %s the other side", right.transposed ? "cropped from" : "on");
    append_starts(words, &reading->geometry, &right);
    return true;
}

/* Near the right one, as other rules would pad, or as any side of this layer is padded. False if it came before. */
static bool pick_start(const struct geometry *geometry, int index, int64_t pick, int64_t *start) {
    const struct axis *axis = &geometry->axes[index];
    int64_t span = dilated_size(axis), own = axis->before;
    int64_t starts[STARTS] = {own, own - 1, own + 1, own - 2, own + 2, (span - 1) / 2, span / 2, span - 1};
    for (int i = 0; i < geometry->rank; i++) {
        starts[8 + 2 * i] = i == index ? 0 : geometry->axes[i].before;
        starts[9 + 2 * i] = geometry->axes[i].after;
    }
    *start = starts[pick];
    for (int64_t i = 0; i < pick; i++)
        if (starts[i] == *start) return false;
    return true;
}

static bool shift(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    struct geometry right = reading->geometry;
    int64_t digits = variant, start = 0;
    for (int i = 0; i < layer->rank; i++) {
        if (!pick_start(&right, i, take_digit(&digits, STARTS), &start)) return false;
        move_start(&reading->geometry.axes[i], start);
    }
    *words = phrase("the windows are shifted, as by other pads");
    append_starts(words, &reading->geometry, &right);
    return variant > 0 && digits == 0;
}

static bool flip(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    reading->flips = axis_set(variant);
    for (int i = 0; i < MAX_SPATIAL_AXES; i++)
        if (reading->flips >> i & 1 && (i >= layer->rank || layer->kernel[i] == 1)) return false;
    *words = phrase("the kernel is flipped");
    append_axes(words, layer->rank, reading->flips);
    return !is_pool(layer->op);
}

/* The reading's geometry, had the layer the other layout. */
static struct geometry in_other_layout(const struct reading *reading, const struct layer *layer, struct phrase *name) {
    struct layer other = *layer;
    struct geometry geometry = reading->geometry;
    other.channels_last = !layer->channels_last;
    lay_out_tensors(&other, &geometry);
    *name = phrase("in the other layout: %s, not %s", layout_name(&other).text, layout_name(layer).text);
    return geometry;
}

void write_other_layout(struct reading *reading, const struct layer *layer, struct phrase *words) {
    struct phrase name;
    reading->geometry.output = in_other_layout(reading, layer, &name).output;
    *words = phrase("the output was written %s", name.text);
}

static bool change_layout(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    static const char *const subjects[] = {"the input was read", "the output was written", "both tensors were taken"};
    struct phrase name;
    struct geometry other = in_other_layout(reading, layer, &name), *own = &reading->geometry;
    if (variant != 1 && (layer->in_channels == 1 || other.input.channel == own->input.channel)) return false;
    if (variant != 0 && (layer->out_channels == 1 || other.output.channel == own->output.channel)) return false;
    if (variant != 1) own->input = other.input;
    if (variant != 0) own->output = other.output;
    *words = phrase("%s %s", subjects[variant], name.text);
    return true;
}

static bool reorder_weights(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    struct phrase letters = nth_weights_layout(layer->rank, variant);
    struct layer other = *layer;
    struct geometry geometry = reading->geometry;
    if (is_pool(layer->op) || !letters.text[0] || strcmp(letters.text, layer->weights_layout) == 0) return false;
    set_weights_layout(&other, letters.text);
    lay_out_tensors(&other, &geometry);
    reading->geometry.weights = geometry.weights;
    *words = phrase("the weights were read in another layout: %s, not %s", letters.text, layer->weights_layout);
    return true;
}

/* `from` and `to` name the axes, a letter for each. */
static struct axis_order transposition(const struct shape *shape, const char *from, const char *to) {
    struct axis_order shuffle = {.sizes.rank = shape->rank};
    for (int i = 0; i < shape->rank; i++) {
        int source = (int)(strchr(from, to[i]) - from);
        shuffle.sizes.sizes[i] = shape->sizes[source];
        shuffle.strides[i] = shape_stride(shape, source);
    }
    return shuffle;
}

/* The reverse of change_layout(): the runtime has the layer's layout, and its caller took it to have the other. */
static bool convert_layout(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    static const char *const subjects[] = {"the input was transposed to", "the output was transposed from",
                                           "both tensors were transposed, to and from"};
    const struct geometry *geometry = &reading->geometry;
    struct layer other = *layer;
    other.channels_last = !layer->channels_last;
    struct phrase own = layout_name(layer), name = layout_name(&other);
    if (variant != 1) reading->input = transposition(&geometry->input_shape, own.text, name.text);
    if (variant != 0) reading->output = transposition(&geometry->output_shape, own.text, name.text);
    *words = phrase("%s %s, for a runtime that takes the other layout: %s", subjects[variant], name.text, own.text);
    return (variant == 1 || layer->in_channels > 1) && (variant == 0 || layer->out_channels > 1);
}

static bool convert_weights(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    struct phrase letters = nth_weights_layout(layer->rank, variant);
    if (is_pool(layer->op) || strcmp(letters.text, layer->weights_layout) == 0) return false;
    reading->weights = transposition(&reading->geometry.weights_shape, layer->weights_layout, letters.text);
    *words = phrase("the weights were transposed to %s, for a runtime that takes another layout: %s", letters.text,
                    layer->weights_layout);
    return true;
}

static bool reverse_channels(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    (void)variant;
    reading->reverses_channels = true;
    *words = phrase("the input's channels are reversed, as BGR is for RGB");
    return layer->in_channels > 1;
}

static bool reorder_oddly(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    return reorder_weights(reading, layer, USUAL_LAYOUTS + variant, words);
}

static bool change_divisor(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    static const char *const others[] = {"leaves the padding out, as with \"count_include_pad\": false",
                                         "counts the padding, as with \"count_include_pad\": true",
                                         "is the whole kernel's size, wherever the window lies"};
    reading->geometry.counts_padding = variant > 0;
    reading->divides_by_kernel = variant == 2;
    *words = phrase("the average's divisor %s", others[variant]);
    return layer->op == OP_AVERAGE_POOL && variant != layer->count_include_pad;
}

static bool change_rounding(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    static const char *const ways[WAY_COUNT] = {"twice, as in TFLite",
                                                "once, as in TFLite with \"rounding\": \"single\"",
                                                "to nearest with ties to even, as in ONNX and PyTorch",
                                                "to nearest with ties away from zero",
                                                "to nearest with ties up",
                                                "towards zero",
                                                "down"};
    bool is_other = variant != (int)reading->rounding;
    reading->rounding = (enum rounding_way)variant;
    *words = phrase("the result is rounded %s", ways[variant]);
    return is_other && is_integer(&layer->quantization) && !has_raw_output(&layer->quantization) &&
           layer->op != OP_MAX_POOL && (layer->op != OP_AVERAGE_POOL || variant >= WAY_EVEN);
}

static bool change_border(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    reading->mirrors_edge = variant > BORDER_CIRCULAR;
    if (!reading->mirrors_edge) reading->geometry.border = (enum border)variant;
    *words = phrase("the padding is %s, not %s",
                    reading->mirrors_edge ? "a reflection that repeats the edge" : word_for(border_words, variant),
                    is_pool(layer->op) ? "left out" : word_for(border_words, (int)layer->border));
    return variant != (int)layer->border && layer->op != OP_CONV_TRANSPOSE;
}

static bool pad_with_zero(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    (void)variant;
    reading->pads_with_zero = true;
    *words =
        phrase("the padding holds 0, %s", layer->op == OP_MAX_POOL ? "and can win the maximum" : "not the zero point");
    return layer->op == OP_MAX_POOL || layer->quantization.input.zero_point != 0;
}

static bool use_relu(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    enum scalar_op own = layer->activation.op;
    (void)variant;
    set_activation(&reading->geometry, &(struct activation){.op = SCALAR_RELU}, ROUNDING_DOUBLE);
    if (own != SCALAR_NONE)
        *words = phrase("the activation is relu, not %s", scalar_name(own));
    else
        *words = phrase(layer->op == OP_MAX_POOL ? "the maximum starts from 0, or a relu follows" : "a relu follows");
    return own != SCALAR_RELU && !has_raw_output(&layer->quantization);
}

static bool reset_axes(struct geometry *geometry, bool strides) {
    bool changes = false;
    for (int i = 0; i < geometry->rank; i++) {
        int64_t *step = strides ? &geometry->axes[i].stride : &geometry->axes[i].dilation;
        changes |= *step > 1;
        *step = 1;
    }
    return changes;
}

static bool reset_zero_point(struct element_type *element_type) {
    bool changes = element_type->zero_point != 0;
    element_type->zero_point = 0;
    return changes;
}

enum part { PART_BIAS, PART_ACTIVATION, PART_DILATION, PART_STRIDE, PART_SCALES, PART_INPUT, PART_OUTPUT, PART_COUNT };

static bool leave_out(struct reading *reading, const struct layer *layer, int variant, struct phrase *words) {
    static const char *const parts[PART_COUNT] = {"bias",
                                                  "activation",
                                                  "dilation",
                                                  "stride",
                                                  "scale of each channel but the first",
                                                  "input's zero point",
                                                  "output's zero point"};
    struct geometry *geometry = &reading->geometry;
    *words = phrase("the %s was left out", parts[variant]);
    switch (variant) {
    case PART_BIAS: geometry->has_bias = false; return layer->has_bias;
    case PART_ACTIVATION:
        set_activation(geometry, &(struct activation){.op = SCALAR_NONE}, ROUNDING_DOUBLE);
        return layer->activation.op != SCALAR_NONE;
    case PART_DILATION: return reset_axes(geometry, false);
    case PART_STRIDE: return reset_axes(geometry, true);
    case PART_SCALES: geometry->quantization.channel_scales = NULL; return layer->quantization.channel_scales != NULL;
    case PART_INPUT: return reset_zero_point(&geometry->quantization.input);
    default: return reset_zero_point(&geometry->quantization.output);
    }
}

const struct mistake mistakes[] = {
    {"pads", AXIS_SETS, false, swap_sides},
    {"flip", AXIS_SETS, false, flip},
    {"layout", 3, false, change_layout},
    {"weights_layout", USUAL_LAYOUTS, false, reorder_weights},
    {"layout", 3, false, convert_layout},
    {"weights_layout", USUAL_LAYOUTS, false, convert_weights},
    {"channels", 1, false, reverse_channels},
    {"divisor", 3, false, change_divisor},
    {"rounding", WAY_COUNT, false, change_rounding},
    {"padding_mode", BORDER_CIRCULAR + 2, false, change_border},
    {"padding_value", 1, false, pad_with_zero},
    {"omission", PART_COUNT, false, leave_out},
    {"activation", 1, false, use_relu},
    {"shift", STARTS *STARTS *STARTS, true, shift},
    {"weights_layout", ORDERS, true, reorder_oddly},
    {NULL, 0, false, NULL},
};
