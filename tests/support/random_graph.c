#include "support/random_graph.h"

#include "base/array.h"
#include "graph/composites/layers.h"
#include "support/generator.h"
#include "support/graph_maker.h"
#include "support/testing.h"

#include <inttypes.h>

enum { MOST_ELEMENTS = 6000, MOST_PICTURE_ELEMENTS = 40000 };

void *random_numbers(const struct value *value, struct dice *dice) {
    enum type type = value->element_type.type;
    if (type == TYPE_FLOAT32) return random_values(dice, shape_count(&value->shape));
    void *numbers = zeroed((size_t)value_bytes(value), 1);
    for (int64_t i = 0; i < shape_count(&value->shape); i++)
        set_integer_element(numbers, type, i,
                            type == TYPE_INT32 ? roll(dice, -999, 999) : roll(dice, type_least(type), type_most(type)));
    return numbers;
}

struct element_type random_type(struct maker *m) {
    if (m->type == TYPE_FLOAT32) return (struct element_type){0};
    float scale = (float)draw(m, 8, 60) / 1024;
    return (struct element_type){m->type, scale, type_least(m->type) + draw(m, 90, 160)};
}

int random_constant(struct maker *m, struct shape shape, struct element_type type) {
    struct value value = {.shape = shape, .element_type = type};
    return build_constant(&m->b, (struct tensor){shape, type.type, random_numbers(&value, &m->dice)}, type);
}

static int channel_axis(const struct maker *m) {
    return m->channels_last ? m->rank - 1 : 1;
}

/* Any axis but the batch, or in a stream the channels. */
static int free_axis(struct maker *m) {
    return m->b.graph->streams ? channel_axis(m) : draw(m, 1, m->rank - 1);
}

static int per_channel(struct maker *m, int x) {
    struct shape shape = {m->rank, {1, 1, 1, 1}};
    shape.sizes[channel_axis(m)] = value_at(&m->b, x).shape.sizes[channel_axis(m)];
    return random_constant(m, shape, random_type(m));
}

static struct activation random_activation(struct maker *m) {
    enum scalar_op op = SCALAR_NONE;
    while (op == SCALAR_NONE || !has_trait(op, IS_ACTIVATION)) op = (enum scalar_op)draw(m, 0, count_scalar_ops() - 1);
    if (op == SCALAR_CLIP) return (struct activation){op, {-0.5F, 0.75F}};
    return op == SCALAR_LEAKY_RELU ? (struct activation){op, {0.125F}} : default_activation(op);
}

static int activate(struct maker *m, int x) {
    struct activation activation = draw(m, 0, 1) ? (struct activation){.op = SCALAR_RELU} : random_activation(m);
    struct expr expr = expr_of_activation(&activation);
    struct element_type type = draw(m, 0, 2) ? value_at(&m->b, x).element_type : random_type(m);
    return build_elementwise(&m->b, &expr, x, NO_VALUE, type);
}

static int combine(struct maker *m, enum scalar_op op, int first, int second) {
    struct expr expr = expr_of_op(op);
    return build_arithmetic(&m->b, &expr, first, second, random_type(m));
}

static struct phrase scale_json(const char *part, struct element_type type) {
    return phrase("'%s': {'scale': %.9g, 'zero_point': %" PRId32 "}", part, (double)type.scale, type.zero_point);
}

/* The keys complete a spec. Gives the input as it is if they do not fit that. */
static int window(struct maker *m, int x, const char *op, const char *keys) {
    struct value input = value_at(&m->b, x);
    struct text spec = {0};
    text_printf(&spec, "{'op': '%s', 'framework': '%s', 'layout': 'channels_%s', 'input': [%s], %s", op,
                m->b.rounding == ROUNDING_EVEN ? "onnx" : "tflite", m->channels_last ? "last" : "first",
                shape_join(&input.shape, ", ").text, keys);
    if (m->type != TYPE_FLOAT32)
        text_printf(&spec, ", 'dtype': '%s', 'quantization': {%s", type_name(m->type),
                    scale_json("input", input.element_type).text);
    if (m->type != TYPE_FLOAT32 && !strstr(op, "pool"))
        text_printf(&spec, ", 'weights': {'scale': 0.003}, %s", scale_json("output", random_type(m)).text);
    text_add(&spec, m->type == TYPE_FLOAT32 ? "}" : "}}");
    char *json = double_quoted(text_string(&spec));
    struct layer *layer = add_spec(m->network);
    struct geometry geometry;
    convgen_error error;
    if (!layer) FAIL("out of memory");
    if (!parse_layer(json, strlen(json), "", layer, &error)) FAIL("%s: %s", json, error.message);
    free(json);
    text_free(&spec);
    if (!resolve_geometry(layer, &geometry, &(struct warnings){0}, &error)) return x;
    int inputs[] = {x, NO_VALUE, NO_VALUE};
    if (!is_pool(layer->op))
        inputs[WINDOW_WEIGHTS] = random_constant(m, geometry.weights_shape, geometry.quantization.weights);
    if (layer->has_bias)
        inputs[WINDOW_BIAS] = random_constant(m, (struct shape){1, {layer->out_channels}},
                                              (struct element_type){.type = bias_type(&geometry.quantization)});
    return build_layer(&m->b, layer, &geometry, false, inputs);
}

static int convolve(struct maker *m, int x, int64_t channels, bool keeps_size) {
    static const char *const ops[] = {"conv", "conv", "conv_transpose"};
    int kernel = draw(m, 1, 3), stride = keeps_size ? 1 : draw(m, 1, 2), has_bias = draw(m, 0, 1);
    const char *padding = m->b.graph->streams           ? "'causal', 'stream': true"
                          : keeps_size || draw(m, 0, 1) ? "'same'"
                                                        : "'valid'";
    struct phrase keys =
        phrase("'kernel': %d, 'strides': %d, 'padding': %s, 'bias': %d", kernel, stride, padding, has_bias);
    if (channels == value_at(&m->b, x).shape.sizes[channel_axis(m)] && draw(m, 0, 1))
        return window(m, x, "depthwise_conv", keys.text);
    phrase_append(&keys, ", 'out_channels': %" PRId64, channels);
    return window(m, x, ops[draw(m, 0, 2)], keys.text);
}

static int convolution(struct maker *m, int x) {
    int y = convolve(m, x, draw(m, 1, 10), m->b.graph->streams);
    if (draw(m, 0, 2) == 0) y = combine(m, SCALAR_MUL, y, per_channel(m, y));
    if (draw(m, 0, 2) == 0) y = combine(m, SCALAR_ADD, per_channel(m, y), y);
    return draw(m, 0, 1) ? activate(m, y) : y;
}

static int residual(struct maker *m, int x) {
    int64_t channels = value_at(&m->b, x).shape.sizes[channel_axis(m)];
    int inner = draw(m, 0, 2) ? activate(m, convolve(m, x, 5, true)) : x;
    int y = combine(m, SCALAR_ADD, x, convolve(m, inner, channels, true));
    return draw(m, 0, 1) ? activate(m, y) : y;
}

static int gate(struct maker *m, int x) {
    struct activation activation = default_activation(draw(m, 0, 1) ? SCALAR_SIGMOID : SCALAR_HARD_SIGMOID);
    struct expr expr = expr_of_activation(&activation);
    return combine(m, SCALAR_MUL, x, build_elementwise(&m->b, &expr, x, NO_VALUE, random_type(m)));
}

static int arithmetic(struct maker *m, int x) {
    static const enum scalar_op ops[] = {SCALAR_ADD, SCALAR_SUB, SCALAR_MUL, SCALAR_PRELU};
    int other = m->values[draw(m, 0, m->count - 1)];
    struct shape own = value_at(&m->b, x).shape, others = value_at(&m->b, other).shape;
    if (!same_shape(&own, &others)) other = draw(m, 0, 2) ? per_channel(m, x) : activate(m, per_channel(m, x));

    /* Through floats, a compiler may fuse a slope's product into its sum, which would move the ties of integers. */
    return combine(m, ops[draw(m, 0, m->type == TYPE_FLOAT32 ? 3 : 2)], x, other);
}

static int softmax(struct maker *m, int x) {
    struct element_type type = {m->type, 1.0F / 256, type_least(m->type)};
    return build_softmax(&m->b, x, (struct softmax){free_axis(m), .beta = 1},
                         m->type == TYPE_FLOAT32 ? (struct element_type){0} : type);
}

/* Two parts change places, and one goes through a step. */
static int split_and_join(struct maker *m, int x) {
    struct value input = value_at(&m->b, x);
    int axis = free_axis(m), size = (int)input.shape.sizes[axis], first_size = size > 1 ? draw(m, 1, size - 1) : 0;
    if (size == 1) return build_concat(&m->b, (struct ids){2, (int[]){x, x}}, axis);
    int first = build_split(&m->b, x, axis, 2, (const int64_t[]){first_size, size - first_size});
    int second = build_convert(&m->b, activate(m, first + 1), input.element_type);
    return build_concat(&m->b, (struct ids){2, (int[]){second, first}}, axis);
}

static int pool(struct maker *m, int x) {
    int kernel = draw(m, 2, 3), stride = draw(m, 1, 2);
    return window(m, x, draw(m, 0, 1) ? "max_pool" : "average_pool",
                  phrase("'kernel': %d, 'strides': %d, 'padding': 'same'", kernel, stride).text);
}

static int padded(struct maker *m, int x) {
    struct pad pad = {.border = draw(m, 0, 1) ? BORDER_ZEROS : (enum border)draw(m, 1, 3)};
    int64_t after[MAX_RANK] = {0};
    pad.value = draw(m, 0, 3) ? 0 : 0.25F;
    for (int axis = 1; axis < m->rank; axis++) {
        if (axis == channel_axis(m) && draw(m, 0, 4)) continue;
        pad.before[axis] = draw(m, 0, 2);
        after[axis] = draw(m, 0, 2);
    }
    int y = build_pad(&m->b, x, pad, after);
    return draw(m, 0, 2) ? convolve(m, y, draw(m, 1, 6), false) : y;
}

static int resized(struct maker *m, int x) {
    struct resizing how = {value_at(&m->b, x).shape,
                           {1, 1, 1, 1},
                           (enum interpolation)draw(m, NEAREST, m->type == TYPE_FLOAT32 ? CUBIC : NEAREST),
                           .by_sizes = true};
    int axis = free_axis(m);
    float given = (float)how.shape.sizes[axis];
    how.shape.sizes[axis] = draw(m, 1, 12);
    how.scales[axis] = (float)how.shape.sizes[axis] / given;
    return build_resize(&m->b, x, &how);
}

static int viewed(struct maker *m, int x) {
    static const int orders[][4] = {{0, 2, 3, 1}, {0, 3, 1, 2}, {0, 1, 3, 2}};
    struct shape shape = value_at(&m->b, x).shape;
    struct slice slice = {.steps = {1, 1, 1, 1}};
    int64_t ends[] = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX};
    int axis = free_axis(m), kind = draw(m, 0, 3);
    if (kind == 0) return build_transpose(&m->b, x, orders[draw(m, 0, 2)]);
    if (kind == 1)
        return build_reshape(&m->b, x,
                             (struct shape){4, {shape.sizes[0], shape.sizes[2], shape.sizes[3], shape.sizes[1]}});
    if (kind == 2 && shape.sizes[channel_axis(m)] % 4 == 0)
        return build_pixel_shuffle(&m->b, x, 2, m->channels_last, draw(m, 0, 1));
    slice.starts[axis] = draw(m, 0, (int)shape.sizes[axis] - 1);
    slice.steps[axis] = draw(m, 0, 2) ? draw(m, 1, 2) : -1;
    if (slice.steps[axis] < 0) ends[axis] = INT32_MIN;
    return build_slice(&m->b, x, slice, ends);
}

/* It widens, filters each channel, and narrows again. Where the size stays, it may add its input. */
static int bottleneck(struct maker *m, int x) {
    int64_t channels = value_at(&m->b, x).shape.sizes[channel_axis(m)];
    int stride = draw(m, 0, 3) ? 1 : 2, wide = x;
    if (draw(m, 0, 2))
        wide = activate(m, window(m, x, "conv", phrase("'kernel': 1, 'out_channels': %d", draw(m, 8, 40)).text));
    struct phrase keys = phrase("'kernel': %d, 'strides': %d, 'dilations': %d, 'padding': 'same'", draw(m, 2, 5),
                                stride, stride == 1 && draw(m, 0, 4) == 0 ? 2 : 1);
    int y = window(m, wide, "depthwise_conv", keys.text);
    if (draw(m, 0, 3) == 0) y = combine(m, SCALAR_MUL, y, per_channel(m, y));
    y = window(m, y, "conv", phrase("'kernel': 1, 'out_channels': %" PRId64, channels).text);
    return stride == 1 && draw(m, 0, 2) ? combine(m, SCALAR_ADD, x, y) : y;
}

/* Each convolution reads all that came before it, and adds its own channels to that. */
static int dense_block(struct maker *m, int x) {
    int parts[4] = {x}, all = x;
    for (int count = 1, most = draw(m, 2, 4); count < most; count++) {
        int y = convolve(m, draw(m, 0, 1) ? all : activate(m, parts[count - 1]), draw(m, 1, 18), true);
        parts[count] = build_convert(&m->b, y, value_at(&m->b, x).element_type);
        all = build_concat(&m->b, (struct ids){count + 1, parts}, channel_axis(m));
    }
    return all;
}

static void add_picture_block(struct maker *m) {
    static int (*const blocks[])(struct maker *, int) = {
        bottleneck, bottleneck, bottleneck, dense_block, convolution, residual, gate, arithmetic, pool, split_and_join};
    int y = blocks[draw(m, 0, LENGTH(blocks) - 1)](m, m->values[m->count - 1]);
    if (m->b.failed) FAIL("%s", m->b.error->message);
    if (shape_count(&m->b.graph->values[y].shape) <= MOST_PICTURE_ELEMENTS) m->values[m->count++] = y;
}

/* Mostly on the latest value, and sometimes on an earlier one, which then has several users. */
static void add_block(struct maker *m) {
    enum { FRAMEWISE = 8 };
    static int (*const blocks[])(struct maker *, int) = {convolution, convolution, residual,       activate, gate,
                                                         arithmetic,  softmax,     split_and_join, pool,     padded,
                                                         resized,     viewed,      viewed};
    int x = m->values[draw(m, 0, 3) ? m->count - 1 : draw(m, 0, m->count - 1)];
    bool streams = m->b.graph->streams;
    int y = !streams && draw(m, 0, 2) == 0 ? random_operator(m, x)
                                           : blocks[draw(m, 0, (streams ? FRAMEWISE : LENGTH(blocks)) - 1)](m, x);
    if (m->b.failed) FAIL("%s", m->b.error->message);
    if (shape_count(&m->b.graph->values[y].shape) <= MOST_ELEMENTS) m->values[m->count++] = y;
}

static int make_input(struct maker *m) {
    struct shape shape = {m->rank, {draw(m, 1, 2)}};
    for (int axis = 1; axis < m->rank; axis++) shape.sizes[axis] = draw(m, 1, 9);
    for (int axis = 0; axis < m->rank && m->has_pictures; axis++)
        shape.sizes[axis] = axis == 0 ? 1 : axis == channel_axis(m) ? draw(m, 3, 20) : draw(m, 20, 40);
    if (draw(m, 0, 2)) return build_value(&m->b, VALUE_INPUT, shape, random_type(m));
    int floats = build_value(&m->b, VALUE_INPUT, shape, (struct element_type){0});
    return build_convert(&m->b, floats, random_type(m));
}

void make_random_graph(struct network *network, enum graph_kind kind, struct dice dice) {
    convgen_error error;
    struct graph *graph = &network->graph;
    bool streams = kind == FLOAT_STREAM || kind == INTEGER_STREAM;
    struct maker m = {network,      {graph, &error, .name = "value"},       dice,
                      TYPE_FLOAT32, .has_pictures = kind >= FLOAT_PICTURES, .rank = streams ? 3 : 4};
    *network = (struct network){.graph = {.streams = streams}};
    if (kind == INTEGER_GRAPH || kind == INTEGER_STREAM || kind == INTEGER_PICTURES)
        m.type = draw(&m, 0, 2) ? TYPE_INT8 : TYPE_UINT8;
    m.b.rounding = (enum rounding)draw(&m, ROUNDING_DOUBLE, ROUNDING_EVEN);
    m.channels_last = draw(&m, 0, 1);
    graph->time_axis = graph->output_time_axis = m.channels_last ? 1 : 2;
    m.values[m.count++] = make_input(&m);
    for (int blocks = draw(&m, 2, m.has_pictures ? 5 : 8); blocks > 0; blocks--)
        (m.has_pictures ? add_picture_block : add_block)(&m);
    graph->outputs[graph->output_count++] = m.values[m.count - 1];
    if (draw(&m, 0, 1))
        graph->outputs[graph->output_count++] =
            build_convert(&m.b, m.values[draw(&m, 0, m.count - 1)], (struct element_type){0});
}
