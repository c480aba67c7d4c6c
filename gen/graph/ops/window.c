/* Convolutions and pools. */
#include "graph/op_class.h"

#include <inttypes.h>
#include <math.h>

/* One output, while its taps are gone through. */
struct gathering {
    const struct geometry *geometry;
    const void *input, *weights;
    const struct index *output; /* its place along each spatial axis */
    double sum, largest, taps, padded_taps;
};

/* Where a tap meets the input along an axis. False if it meets neither that nor its padding. */
static bool find_position(const struct geometry *geometry, const struct axis *axis, int64_t output, int64_t tap,
                          int64_t *position) {
    if (!geometry->transposed) {
        *position = output * axis->stride - axis->before + tap * axis->dilation;
        return *position < axis->input + axis->after;
    }
    int64_t spread = output + axis->before - tap * axis->dilation;
    *position = floor_div(spread, axis->stride);
    return floor_mod(spread, axis->stride) == 0;
}

static void add_inputs(struct gathering *g, int64_t input, int64_t weights) {
    const struct geometry *geometry = g->geometry;
    const struct quantization *types = &geometry->quantization;
    for (int64_t i = 0; i < geometry->group_inputs; i++) {
        double x = element_at(g->input, types->input.type, input + i * geometry->input.channel), w = 1;
        if (g->weights)
            w = element_at(g->weights, types->weights.type, weights + i * geometry->weights.input) -
                types->weights.zero_point;
        g->sum += (x - types->input.zero_point) * w;
        g->largest = larger(x, g->largest);
    }
    g->taps++;
}

static void add_taps(struct gathering *g, int level, int64_t input, int64_t weights, bool is_padding) {
    const struct geometry *geometry = g->geometry;
    if (level == geometry->rank) {
        g->padded_taps++;
        if (!is_padding) add_inputs(g, input, weights);
        return;
    }
    const struct axis *axis = &geometry->axes[level];
    for (int64_t tap = 0, position = 0; tap < axis->kernel; tap++) {
        if (!find_position(geometry, axis, g->output->at[level], tap, &position)) continue;
        int64_t source = border_source(geometry->border, position, axis->input);
        add_taps(g, level + 1, input + source * geometry->input.spatial[level],
                 weights + tap * geometry->weights.spatial[level], is_padding || source < 0);
    }
}

static double reduced(const struct gathering *g) {
    const struct geometry *geometry = g->geometry;
    if (geometry->reduction == REDUCE_PRODUCTS) return g->sum;
    if (geometry->reduction == REDUCE_MAX) return g->largest;
    double divisor = geometry->counts_padding ? g->padded_taps : g->taps;
    return (g->sum + divisor * geometry->quantization.input.zero_point) / divisor;
}

static double integer_output(const struct geometry *geometry, const struct expr *scaling, double value) {
    if (geometry->reduction == REDUCE_PRODUCTS)
        value = evaluate(scaling, (const double[MAX_OPERANDS]){(int32_t)(int64_t)value}) +
                geometry->quantization.output.zero_point;
    value = geometry->quantization.rounding == ROUNDING_EVEN ? value - remainder(value, 1) : round(value);
    return smaller(larger(value, geometry->output_bounds.least), geometry->output_bounds.most);
}

static const void *numbers_of(const struct node *node, void *const *numbers, int input) {
    return node->inputs.at[input] == NO_VALUE ? NULL : numbers[node->inputs.at[input]];
}

static void eval_channel(const struct node *node, void *const *numbers, int64_t image, int64_t channel) {
    const struct geometry *geometry = &node->window.geometry;
    const void *bias = numbers_of(node, numbers, WINDOW_BIAS);
    const float *addends = numbers_of(node, numbers, WINDOW_ADDEND);
    int64_t group = channel / geometry->group_outputs;
    struct expr scaling = requantisation(geometry, channel);
    struct shape pixels = {.rank = geometry->rank};
    struct index pixel = {{0}};
    for (int axis = 0; axis < pixels.rank; axis++) pixels.sizes[axis] = geometry->axes[axis].output;
    do {
        struct gathering g = {geometry, numbers_of(node, numbers, WINDOW_INPUT),
                              numbers_of(node, numbers, WINDOW_WEIGHTS), &pixel, .largest = -INFINITY};
        if (bias) g.sum = element_at(bias, bias_type(&geometry->quantization), channel);
        add_taps(&g, 0, image * geometry->input.batch + group * geometry->group_inputs * geometry->input.channel,
                 group * geometry->weights.group + channel % geometry->group_outputs * geometry->weights.output, false);
        int64_t at = image * geometry->output.batch + channel * geometry->output.channel;
        for (int axis = 0; axis < pixels.rank; axis++) at += pixel.at[axis] * geometry->output.spatial[axis];
        const double operands[MAX_OPERANDS] = {reduced(&g), addends ? addends[at] : 0};
        set_element(numbers[node->outputs.at[0]], geometry->quantization.output.type, at,
                    is_integer(&geometry->quantization) ? integer_output(geometry, &scaling, operands[0])
                                                        : evaluate(&geometry->epilogue, operands));
    } while (next_index(&pixel, &pixels));
}

static void eval(const struct graph *graph, const struct node *node, void *const *numbers) {
    const struct geometry *geometry = &node->window.geometry;
    (void)graph;
    for (int64_t image = 0; image < geometry->batch; image++)
        for (int64_t channel = 0; channel < geometry->groups * geometry->group_outputs; channel++)
            eval_channel(node, numbers, image, channel);
}

static void print(struct text *out, const struct graph *graph, const struct node *node) {
    const struct geometry *geometry = &node->window.geometry;
    (void)graph;
    text_printf(out, "%s, %s", window_name(geometry), counted(geometry->groups, "group").text);
    for (const struct axis *axis = geometry->axes; axis < geometry->axes + geometry->rank; axis++)
        text_printf(out, "; kernel %" PRId64 " stride %" PRId64 " dilation %" PRId64 " pads %" PRId64 " %" PRId64,
                    axis->kernel, axis->stride, axis->dilation, axis->before, axis->after);
    if (is_identity(&geometry->epilogue)) return;
    text_add(out, "; then ");
    print_expr(out, &geometry->epilogue);
}

static const struct op_class window_op = {"window", NODE_WINDOW, eval, print};

int build_window(struct builder *b, const struct window *window, int input, int weights, int bias) {
    const struct geometry *geometry = &window->geometry;
    struct value result = value_at(b, input);
    if (shape_count(&result.shape) != shape_count(&geometry->input_shape))
        return REFUSE_BUILD_SHAPES(b, "the window is for %s, and its input is %s",
                                   shape_phrase(&geometry->input_shape).text, shape_phrase(&result.shape).text);
    if (window->is_dense)
        result.shape.sizes[result.shape.rank - 1] = geometry->group_outputs;
    else
        result.shape = geometry->output_shape;

    /* A pool needs no scale, and so leaves integers without one as they are. */
    if (geometry->reduction == REDUCE_PRODUCTS || result.element_type.scale > 0)
        result.element_type = geometry->quantization.output;
    struct node node = {.inputs = {WINDOW_INPUTS, (int[]){input, weights, bias, NO_VALUE}}, .window = *window};
    node.window.geometry.baked_weights = node.window.geometry.baked_bias = NULL;
    return build_node(b, &window_op, node, &result, 1);
}
