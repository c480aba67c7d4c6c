#include "support/layers.h"

#include "support/testing.h"

#include <math.h>

struct dice seeded_dice(uint64_t seed) {
    const char *other = getenv("CONVGEN_TEST_SEED");
    return (struct dice){seed + (other ? strtoull(other, NULL, 10) << 16 : 0)};
}

long roll(struct dice *dice, long least, long most) {
    dice->state = dice->state * 6364136223846793005U + 1442695040888963407U;
    return least + (long)(dice->state >> 33) % (most - least + 1);
}

#define PICK(dice, choices) (choices)[roll(dice, 0, LENGTH(choices) - 1)]

float *random_values(struct dice *dice, long count) {
    float *values = zeroed((size_t)count, sizeof(float));
    for (long i = 0; i < count; i++) values[i] = (float)roll(dice, -64, 64) / 64;
    return values;
}

static long span_of(const struct naive_axis *axis) {
    return (axis->kernel - 1) * axis->dilation + 1;
}

static bool every_window_has_input(const struct naive_axis *axis) {
    for (long output = 0; output < axis->output; output++) {
        bool found = false;
        for (long tap = 0; tap < axis->kernel; tap++) {
            long at = output * axis->stride - axis->before + tap * axis->dilation;
            found |= at >= 0 && at < axis->input;
        }
        if (!found) return false;
    }
    return true;
}

static bool size_output(const struct naive_layer *layer, struct naive_axis *axis, bool ceil_mode) {
    if (layer->op == CONV_TRANSPOSE) {
        axis->output = (axis->input - 1) * axis->stride + span_of(axis) - axis->before - axis->after;
        return axis->output > 0;
    }
    long room = axis->input + axis->before + axis->after - span_of(axis);
    long pad = axis->before > axis->after ? axis->before : axis->after;
    if (room < 0 || (layer->fill == REFLECT && pad >= axis->input) || (layer->fill == CIRCULAR && pad > axis->input))
        return false;
    axis->output = room / axis->stride + 1;
    if (ceil_mode && room % axis->stride && axis->output * axis->stride < axis->input + axis->before) axis->output++;
    return layer->op == CONV || every_window_has_input(axis);
}

bool size_outputs(struct naive_layer *layer, bool ceil_mode) {
    for (int i = 0; i < layer->rank; i++)
        if (!size_output(layer, &layer->axes[i], ceil_mode)) return false;
    return true;
}

/* Sizes lie on both sides of the vector widths and of the usual tiles. */
static void draw_axis(struct dice *dice, const struct naive_layer *layer, struct naive_axis *axis, bool innermost) {
    static const long long_sizes[] = {1,  2,  3,  5,  6,  7,  8,  9,  11, 12, 13,  15,
                                      16, 17, 23, 25, 31, 33, 47, 49, 65, 97, 230, 500};
    static const long short_sizes[] = {1, 1, 2, 3, 4, 5, 7, 9, 20, 70}, kernels[] = {1, 1, 2, 3, 3, 3, 4, 5, 7, 9, 17};
    static const long steps[] = {1, 1, 1, 1, 1, 2, 2, 3, 4, 9};
    axis->input = innermost ? PICK(dice, long_sizes) : PICK(dice, short_sizes);
    axis->kernel = PICK(dice, kernels);
    axis->stride = PICK(dice, steps);
    axis->dilation = roll(dice, 0, 1) ? 1 : PICK(dice, steps);
    long most = roll(dice, 0, 7) ? span_of(axis) - 1 : span_of(axis) + 12;
    bool padded = roll(dice, 0, 3);
    axis->before = padded ? roll(dice, 0, most) : 0;
    axis->after = padded ? roll(dice, layer->op == CONV_TRANSPOSE ? 1 - axis->stride : 0, most) : 0;
}

static void draw_channels(struct dice *dice, struct naive_layer *layer) {
    static const long wide[] = {1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 24, 31, 33, 49, 65, 130};
    static const long narrow[] = {1, 1, 1, 2, 2, 3, 4, 4, 5, 8, 9, 17, 24};
    bool pool = layer->op > CONV_TRANSPOSE, grouped = pool || roll(dice, 0, 1);
    layer->groups = grouped ? PICK(dice, wide) : 1;
    layer->inputs = layer->groups * (pool ? 1 : grouped ? PICK(dice, narrow) : PICK(dice, wide));
    layer->outputs = layer->groups * (pool ? 1 : grouped ? PICK(dice, narrow) : PICK(dice, wide));
}

static void draw_weights_layout(struct dice *dice, struct naive_layer *layer) {
    static const char *const layouts[] = {"OIW", "OIHW", "OIDHW"};
    char *letters = layer->weights_layout;
    for (long i = 0; i < layer->rank + 2; i++) {
        long other = roll(dice, 0, i);
        letters[i] = letters[other];
        letters[other] = layouts[layer->rank - 1][i];
    }
}

static struct naive_layer draw_layer(struct dice *dice, enum naive_op op, int rank) {
    static const long batches[] = {1, 1, 1, 1, 2, 3, 9};
    struct naive_layer layer = {.op = op, .rank = rank};
    layer.batch = PICK(dice, batches);
    layer.channels_last = roll(dice, 0, 1);
    layer.fill = op == CONV && roll(dice, 0, 2) == 0 ? (enum naive_fill)roll(dice, REFLECT, CIRCULAR) : ZEROS;
    layer.activation = roll(dice, 0, 2) ? IDENTITY : (enum naive_activation)roll(dice, 0, ACTIVATIONS - 1);
    layer.has_bias = op <= CONV_TRANSPOSE && roll(dice, 0, 3);
    layer.counts_padding = roll(dice, 0, 1);
    draw_channels(dice, &layer);
    draw_weights_layout(dice, &layer);
    for (int i = 0; i < rank; i++) draw_axis(dice, &layer, &layer.axes[i], i == rank - 1);
    return layer;
}

struct naive_layer random_layer(struct dice *dice, long most_multiply_adds) {
    static const enum naive_op ops[] = {CONV, CONV, CONV, CONV_TRANSPOSE, CONV_TRANSPOSE, MAX_POOL, AVERAGE_POOL};
    enum naive_op op = PICK(dice, ops);
    int rank = (int)roll(dice, 1, 3);
    for (;;) {
        struct naive_layer layer = draw_layer(dice, op, rank);
        if (!size_outputs(&layer, op > CONV_TRANSPOSE && roll(dice, 0, 1))) continue;
        long forward = naive_output_count(&layer) * layer.inputs, backward = naive_input_count(&layer) * layer.outputs;
        long work = (forward > backward ? forward : backward) / layer.groups;
        for (int i = 0; i < rank; i++) work *= layer.axes[i].kernel;
        if (work <= most_multiply_adds) return layer;
    }
}

struct naive_layer line_layer(enum naive_op op, long channels, long groups, struct naive_axis axis) {
    struct naive_layer layer = {.op = op,
                                .has_bias = op <= CONV_TRANSPOSE,
                                .rank = 1,
                                .batch = 1,
                                .inputs = channels,
                                .outputs = channels,
                                .groups = groups,
                                .axes = {axis},
                                .weights_layout = "OIW"};
    assert_true(size_outputs(&layer, false));
    return layer;
}

struct naive_axis same_axis(long input, long kernel) {
    return (struct naive_axis){
        .input = input, .kernel = kernel, .stride = 1, .dilation = 1, .before = kernel / 2, .after = kernel / 2};
}

static int draw_zero_point(struct dice *dice, enum naive_numbers numbers) {
    static const long usual[] = {0, 128, 255};
    return (int)(roll(dice, 0, 1) ? PICK(dice, usual) : roll(dice, 0, 255)) - (numbers == SIGNED_BYTES ? 128 : 0);
}

void quantise(struct naive_layer *layer, struct dice *dice) {
    static const enum naive_activation activations[] = {IDENTITY, IDENTITY, RELU, RELU6, CLIP};
    struct naive_integers *integers = &layer->integers;
    bool pool = layer->op > CONV_TRANSPOSE;
    long terms = layer->inputs / layer->groups;
    for (int i = 0; i < layer->rank; i++) terms *= layer->axes[i].kernel;
    integers->input = roll(dice, 0, 2) ? SIGNED_BYTES : UNSIGNED_BYTES;
    integers->weights = roll(dice, 0, 2) ? SIGNED_BYTES : UNSIGNED_BYTES;
    integers->raw = !pool && roll(dice, 0, 4) == 0;
    integers->rounding = (enum naive_rounding)roll(dice, TWICE, IN_FLOATS);
    integers->input_zero = draw_zero_point(dice, integers->input);
    integers->weights_zero =
        roll(dice, 0, 2) ? 128 * (integers->weights == UNSIGNED_BYTES) : draw_zero_point(dice, integers->weights);
    integers->output_zero = pool ? integers->input_zero : draw_zero_point(dice, integers->input);
    integers->output_scale = (float)roll(dice, 5, 60) / 1000;
    integers->input_scale = pool ? integers->output_scale : (float)roll(dice, 5, 60) / 1000;
    integers->weights_scale = integers->output_scale / integers->input_scale / 100 / sqrtf((float)terms);
    integers->scale_growth = roll(dice, 0, 2) ? 0.98F : 0;
    layer->activation = integers->raw ? IDENTITY : PICK(dice, activations);
}

static void print_values(struct text *out, const long *shape, int rank, const float **next) {
    if (rank == 0) {
        text_printf(out, "%.10g", (double)*(*next)++);
        return;
    }
    for (long i = 0; i < shape[0]; i++) {
        text_add(out, i ? "," : "[");
        print_values(out, shape + 1, rank - 1, next);
    }
    text_add(out, "]");
}

static void print_per_axis(struct text *out, const char *key, const struct naive_layer *layer, size_t field) {
    text_printf(out, ", '%s': [", key);
    for (int i = 0; i < layer->rank; i++)
        text_printf(out, "%s%ld", i ? ", " : "", *(const long *)((const char *)&layer->axes[i] + field));
    text_add(out, "]");
}

static void print_window(struct text *out, const struct naive_layer *layer) {
    print_per_axis(out, "kernel", layer, offsetof(struct naive_axis, kernel));
    print_per_axis(out, "strides", layer, offsetof(struct naive_axis, stride));
    print_per_axis(out, "dilations", layer, offsetof(struct naive_axis, dilation));
    print_per_axis(out, "output_shape", layer, offsetof(struct naive_axis, output));
    bool ceil_mode = false;
    for (int i = 0; i < layer->rank; i++) {
        const struct naive_axis *axis = &layer->axes[i];
        text_printf(out, "%s[%ld, %ld]", i ? ", " : ", 'padding': [", axis->before, axis->after > 0 ? axis->after : 0);
        ceil_mode |= (axis->output - 1) * axis->stride + span_of(axis) > axis->input + axis->before + axis->after;
    }
    text_add(out, "]");
    if (layer->op > CONV_TRANSPOSE)
        text_printf(out, ", 'ceil_mode': %d, 'count_include_pad': %d", ceil_mode, layer->counts_padding);
}

static void print_weights(struct text *out, const struct naive_layer *layer, const float *weights, const float *bias) {
    static const char *const fills[] = {"zeros", "reflect", "replicate", "circular"};
    text_printf(out, ", 'out_channels': %ld, 'groups': %ld, 'padding_mode': '%s', 'weights_layout': '%s', 'bias': ",
                layer->outputs, layer->groups, fills[layer->fill], layer->weights_layout);
    if (weights && layer->has_bias)
        print_values(out, &layer->outputs, 1, &bias);
    else
        text_add(out, layer->has_bias ? "true" : "false");
    if (!weights) return;
    long shape[5] = {0};
    naive_weights_shape(layer, shape);
    text_add(out, ", 'weights': ");
    print_values(out, shape, layer->rank + 2, &weights);
}

static void print_integers(struct text *out, const struct naive_layer *layer) {
    static const char *const types[] = {"float32", "int8", "uint8"};
    const struct naive_integers *integers = &layer->integers;
    bool pool = layer->op > CONV_TRANSPOSE;
    text_printf(out, ", 'dtype': '%s'", types[integers->input]);
    if (!pool) text_printf(out, ", 'weights_dtype': '%s'", types[integers->weights]);
    if (!pool && !integers->raw && integers->rounding == ONCE) text_add(out, ", 'rounding': 'single'");
    if (integers->raw) {
        text_printf(
            out,
            ", 'output_dtype': 'int32', 'quantization': {'input': {'zero_point': %d}, 'weights': {'zero_point': %d}}",
            integers->input_zero, integers->weights_zero);
        return;
    }
    text_printf(
        out,
        ", 'quantization': {'input': {'scale': %.9g, 'zero_point': %d}, 'output': {'scale': %.9g, 'zero_point': %d}",
        (double)integers->input_scale, integers->input_zero, (double)integers->output_scale, integers->output_zero);
    if (!pool) text_printf(out, ", 'weights': {'zero_point': %d, 'scale': ", integers->weights_zero);
    for (long i = 0; !pool && i < (integers->scale_growth > 0 ? layer->outputs : 1); i++)
        text_printf(out, "%s%.9g", i ? "," : "[", (double)naive_weights_scale(integers, i));
    text_add(out, pool ? "}" : "]}}");
}

struct text spec_for(const struct naive_layer *layer, const float *weights, const float *bias) {
    static const char *const ops[] = {"conv", "conv_transpose", "max_pool", "average_pool"};
    static const char *const activations[ACTIVATIONS] = {"'none'",
                                                         "'relu'",
                                                         "'relu6'",
                                                         "'sigmoid'",
                                                         "'tanh'",
                                                         "'hard_swish'",
                                                         "'silu'",
                                                         "{'type': 'leaky_relu', 'alpha': 0.125}",
                                                         "{'type': 'clip', 'min': -0.5, 'max': 0.75}"};
    struct text out = {0};
    text_printf(&out, "{'op': '%s', 'framework': '%s', 'layout': 'channels_%s', 'activation': %s, 'input': [%ld",
                ops[layer->op], layer->integers.input && layer->integers.rounding != IN_FLOATS ? "tflite" : "pytorch",
                layer->channels_last ? "last" : "first", activations[layer->activation], layer->batch);
    if (!layer->channels_last) text_printf(&out, ", %ld", layer->inputs);
    for (int i = 0; i < layer->rank; i++) text_printf(&out, ", %ld", layer->axes[i].input);
    if (layer->channels_last) text_printf(&out, ", %ld", layer->inputs);
    text_add(&out, "]");
    print_window(&out, layer);
    if (layer->integers.input) print_integers(&out, layer);
    if (layer->op <= CONV_TRANSPOSE) print_weights(&out, layer, weights, bias);
    text_add(&out, "}");
    return out;
}
