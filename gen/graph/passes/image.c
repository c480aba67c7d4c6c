/* The mean cannot go into the first layer's bias, since that layer's padding stands for the mean and not for black. So
 * the mean and the scale are applied where the bytes become floats, which takes no further pass. */
#include "graph/passes/image.h"

#include "graph/composites/layers.h"

#include <string.h>

enum { IMAGE_RANK = 4, CHANNELS_FIRST = 1, CHANNELS_LAST = 3, NO_IMAGE = 0 };

static int channel_axis(const struct value *value) {
    const int64_t *sizes = value->shape.sizes;
    bool is_first = sizes[CHANNELS_FIRST] <= MAX_IMAGE_CHANNELS, is_last = sizes[CHANNELS_LAST] <= MAX_IMAGE_CHANNELS;
    bool is_real = is_float_type(value->element_type.type) || value->element_type.scale != 0;
    return value->shape.rank != IMAGE_RANK || !is_real || is_first == is_last ? NO_IMAGE
           : is_first                                                         ? CHANNELS_FIRST
                                                                              : CHANNELS_LAST;
}

static bool find_image(const struct graph *graph, int *index, convgen_error *error) {
    int count = 0;
    for (int i = 0; i < graph->input_count; i++)
        if (channel_axis(&graph->values[graph->inputs[i]]) != NO_IMAGE && count++ == 0) *index = i;
    return count == 1 ||
           REFUSE(error,
                  "--image needs one input that is a picture, and the network has %d\n"
                  "  A picture has four axes, and at most four channels along either the second or the last.",
                  count);
}

static bool check_count(const char *flag, const struct channel_numbers *numbers, int64_t channels,
                        convgen_error *error) {
    return numbers->count <= 1 || numbers->count == channels ||
           REFUSE(error, "%s: has %d numbers, but the picture has %s", flag, numbers->count,
                  counted(channels, "channel").text);
}

/* Gives the term. Numbers for each channel become an operand, and are repeated for a whole row so that they fill
 * vectors. */
static int apply(struct builder *b, struct expr *expr, struct ids *operands, int term, enum scalar_op op,
                 const struct channel_numbers *numbers) {
    if (numbers->count == 0) return term;
    if (numbers->count == 1) return binary(expr, op, term, real_constant(expr, numbers->at[0]));
    int64_t length = value_at(b, operands->at[0]).shape.sizes[2];
    void *memory = NULL;
    operands->at[operands->count] = build_from_shapes(b, (struct shape){1, {length}}, TYPE_FLOAT32, &memory);
    for (int64_t i = 0; memory && i < length; i++) ((float *)memory)[i] = numbers->at[i % numbers->count];
    return binary(expr, op, term, operands->count++);
}

static int normalise_rows(struct builder *b, int rows, const struct image_request *request, struct element_type type) {
    int values[MAX_OPERANDS] = {rows};
    struct ids operands = {1, values};
    struct expr expr = {0};
    int centred = apply(b, &expr, &operands, 0, SCALAR_SUB, &request->mean);
    expr.result = apply(b, &expr, &operands, centred, SCALAR_MUL, &request->scale);
    return build_convert(b, build_expression(b, &expr, operands, (struct element_type){.type = TYPE_FLOAT32}), type);
}

static int build_normalised(struct builder *b, const struct image_request *request, struct value wanted) {
    static const int to_first[MAX_RANK] = {0, 3, 1, 2};
    const int64_t *sizes = wanted.shape.sizes;
    bool is_first = channel_axis(&wanted) == CHANNELS_FIRST;
    struct shape shape = is_first ? (struct shape){IMAGE_RANK, {sizes[0], sizes[2], sizes[3], sizes[1]}} : wanted.shape;
    int x = build_value(b, VALUE_INPUT, shape, (struct element_type){.type = TYPE_UINT8, .scale = 1});
    x = build_reshape(b, x, (struct shape){3, {shape.sizes[0], shape.sizes[1], shape.sizes[2] * shape.sizes[3]}});
    x = build_reshape(b, normalise_rows(b, x, request, wanted.element_type), shape);
    return is_first ? build_transpose(b, x, to_first) : x;
}

/* Nodes are in the order in which they can run. */
static void move_to_front(struct graph *graph, int count) {
    for (int i = 0; i < count; i++) {
        struct node last = graph->nodes[graph->node_count - 1];
        memmove(graph->nodes + 1, graph->nodes, (size_t)(graph->node_count - 1) * sizeof last);
        graph->nodes[0] = last;
    }
    for (int i = 0; i < graph->node_count; i++)
        for (int j = 0; j < graph->nodes[i].outputs.count; j++)
            graph->values[graph->nodes[i].outputs.at[j]].producer = i;
}

bool take_image(struct graph *graph, const struct image_request *request, convgen_error *error) {
    int index = 0, nodes = graph->node_count;
    if (!find_image(graph, &index, error)) return false;
    int old = graph->inputs[index], inputs = graph->input_count;
    struct value wanted = graph->values[old];
    int64_t channels = wanted.shape.sizes[channel_axis(&wanted)];
    if (!check_count("--mean", &request->mean, channels, error) ||
        !check_count("--scale", &request->scale, channels, error))
        return false;
    struct builder b = {graph, error, wanted.name, .rounding = ROUNDING_EVEN};
    graph->input_count = index; /* so that the new input takes the old one's place */
    int result = build_normalised(&b, request, wanted);
    graph->input_count = inputs;
    if (result == NO_VALUE) return false;
    graph->nodes[graph->node_count - 1].outputs.at[0] = old;
    graph->values[old].kind = graph->values[result].kind;
    graph->values[result].producer = NO_NODE;
    move_to_front(graph, graph->node_count - nodes);
    return true;
}
