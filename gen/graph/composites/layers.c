#include "graph/composites/layers.h"

static const struct element_type floats = {.type = TYPE_FLOAT32};

int build_convert(struct builder *b, int input, struct element_type type) {
    struct element_type given = value_at(b, input).element_type;
    if (same_element_type(&given, &type)) return input;
    if (!is_float_type(type.type) && (type.scale == 0 || (!is_float_type(given.type) && given.scale == 0)))
        return refuse_build(
            b, "quantization: a scale is missing; give \"output\": {\"scale\": ...}, and one for the input");
    return build_elementwise(b, &(struct expr){0}, input, NO_VALUE, type);
}

/* TFLite's concat rescales uint8 in floats, by a product and a sum. */
int build_joinable(struct builder *b, int input, struct element_type type) {
    struct element_type given = value_at(b, input).element_type;
    if (given.type == type.type && given.type == TYPE_INT32 && scale_of(&given) == scale_of(&type) &&
        given.zero_point == type.zero_point)
        return input;
    if (b->rounding == ROUNDING_EVEN || given.type != TYPE_UINT8 || type.type != TYPE_UINT8 || given.scale == 0 ||
        type.scale == 0 || same_element_type(&given, &type))
        return build_convert(b, input, type);
    struct expr e = integer_expr(STORED_VALUES);
    float ratio = given.scale * (1 / type.scale);
    int product = with_real(&e, SCALAR_MUL, ratio, unary(&e, SCALAR_TO_FLOAT, 0));
    int steps = clamp_real(&e, with_real(&e, SCALAR_ADD, (float)-given.zero_point * ratio, product), -256, 256);
    int whole = unary(&e, SCALAR_TO_INTEGER, steps),
        fraction = binary(&e, SCALAR_SUB, steps, unary(&e, SCALAR_TO_FLOAT, whole));
    append_storing(&e, binary(&e, SCALAR_ROUND_AWAY, whole, fraction), &type);
    return build_elementwise(b, &e, input, NO_VALUE, type);
}

int build_arithmetic(struct builder *b, const struct expr *expr, int first, int second, struct element_type type) {
    struct expr_types types = {
        2, {value_at(b, first).element_type, value_at(b, second).element_type}, type, b->rounding};
    if (has_integer_form(expr, &types)) return build_elementwise(b, expr, first, second, type);
    first = build_convert(b, first, floats);
    second = build_convert(b, second, floats);
    return build_convert(b, build_elementwise(b, expr, first, second, floats), type);
}

int build_scale_and_shift(struct builder *b, int input, int factors, int shifts, const struct activation *activation) {
    struct expr product = expr_of_op(SCALAR_MUL), sum = expr_of_op(SCALAR_ADD);
    append_activation(&sum, activation);
    return build_elementwise(b, &sum, build_elementwise(b, &product, input, factors, floats), shifts, floats);
}

/* The channels are split three ways, and two of the three go beside the rows and the columns. */
int build_pixel_shuffle(struct builder *b, int input, int64_t factor, bool channels_last, bool blocks_first) {
    static const int orders[2][2][6] = {{{0, 1, 4, 2, 5, 3}, {0, 3, 4, 1, 5, 2}},
                                        {{0, 1, 4, 2, 5, 3}, {0, 1, 3, 2, 4, 5}}};
    struct shape given = value_at(b, input).shape;
    int64_t batch = given.sizes[0], channels = given.sizes[channels_last ? 3 : 1] / (factor * factor);
    int64_t height = given.sizes[channels_last ? 1 : 2], width = given.sizes[channels_last ? 2 : 3];
    int64_t outer = blocks_first ? factor : channels, inner = blocks_first ? channels : factor;
    struct shape split = channels_last ? (struct shape){6, {batch, height, width, outer, factor, inner}}
                                       : (struct shape){6, {batch, outer, factor, inner, height, width}};
    struct shape joined = channels_last ? (struct shape){4, {batch, height * factor, width * factor, channels}}
                                        : (struct shape){4, {batch, channels, height * factor, width * factor}};
    return build_reshape(b, build_transpose(b, build_reshape(b, input, split), orders[channels_last][blocks_first]),
                         joined);
}

int build_last_frames(struct builder *b, int input, int axis, int64_t frames) {
    struct shape shape = value_at(b, input).shape;
    struct slice last = {.steps = {1, 1, 1, 1, 1, 1, 1, 1}};
    last.starts[axis] = shape.sizes[axis] - frames;
    return build_slice(b, input, last, shape.sizes);
}

/* The state has room for the block too. It can then be read where it is, and its history moves only once. */
static int rolling_history(struct builder *b, int input, int axis, int64_t frames) {
    struct value all = value_at(b, input);
    all.shape.sizes[axis] += frames;
    int state = build_value(b, VALUE_STATE, all.shape, all.element_type);
    int joined = build_concat(b, (struct ids){2, (int[]){build_last_frames(b, state, axis, frames), input}}, axis);
    if (!b->failed) b->graph->nodes[b->graph->node_count - 1].rolls = true;
    build_assign(b, joined, state);
    return b->failed ? NO_VALUE : joined;
}

/* A layer's parts only read its state. */
int build_history(struct builder *b, int input, int axis, int64_t frames) {
    struct value past = value_at(b, input);
    if (frames == 0) return input;
    if (!b->graph->is_layer && frames >= past.shape.sizes[axis]) return rolling_history(b, input, axis, frames);
    past.shape.sizes[axis] = frames;
    int state = build_value(b, VALUE_STATE, past.shape, past.element_type);
    int joined = build_concat(b, (struct ids){2, (int[]){state, input}}, axis);
    build_assign(b, build_last_frames(b, joined, axis, frames), state);
    return b->failed ? NO_VALUE : joined;
}

/* What only looks at a state is copied, since that state is about to change. */
static int detached(struct builder *b, int value) {
    struct value source = value_at(b, value);
    while (!b->failed && source.producer != NO_NODE && is_view(&b->graph->nodes[source.producer]))
        source = *input_of(b->graph, &b->graph->nodes[source.producer], 0);
    if (source.kind != VALUE_STATE) return value;
    b->name = value_at(b, value).name;
    return build_elementwise(b, &(struct expr){0}, value, NO_VALUE, value_at(b, value).element_type);
}

void build_updates(struct builder *b, struct ids states, int *nexts) {
    for (int i = 0; i < b->graph->output_count; i++) b->graph->outputs[i] = detached(b, b->graph->outputs[i]);
    for (int i = 0; i < states.count; i++) nexts[i] = detached(b, nexts[i]);
    for (int i = 0; i < states.count && !b->failed; i++) {
        b->name = value_at(b, states.at[i]).name;
        build_assign(b, build_reshape(b, nexts[i], value_at(b, states.at[i]).shape), states.at[i]);
    }
}
