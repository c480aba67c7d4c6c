/* The ops in which each index of the output has its source in the input: resamplings and pads. */
#include "graph/op_class.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_TABLE = 1 << 20 };

void *new_index_table(struct builder *b, int64_t length) {
    _Static_assert(sizeof(float) == sizeof(int32_t), "a table has either sources or shares");
    if (length > LONGEST_TABLE)
        refuse_build(b, "an axis would have %" PRId64 " indices; the most is %d", length, LONGEST_TABLE);
    void *table = !b->failed && spend_bytes(b, length * (int64_t)sizeof(int32_t))
                      ? calloc((size_t)length, sizeof(int32_t))
                      : NULL;
    if (!table) refuse_build(b, "out of memory");
    return table;
}

static void eval_resample(const struct graph *graph, const struct node *node, void *const *numbers) {
    const struct index_tables *tables = &node->tables;
    const struct value *input = input_of(graph, node, 0), *output = output_of(graph, node, 0);
    const void *from = numbers[node->inputs.at[0]];
    enum type share_type = is_float_type(input->element_type.type) ? TYPE_FLOAT32 : TYPE_INT32;
    struct index to = {{0}};
    do {
        struct index source = to;
        for (int axis = 0; axis < output->shape.rank; axis++)
            if (tables->sources[axis]) source.at[axis] = tables->sources[axis][to.at[axis]];
        double operands[MAX_OPERANDS] = {element_at(from, input->element_type.type, offset_of(&source, &input->shape))};
        if (tables->shares) {
            source.at[tables->axis] = tables->next_sources[to.at[tables->axis]];
            operands[1] = element_at(from, input->element_type.type, offset_of(&source, &input->shape));
            operands[2] = element_at(tables->shares, share_type, to.at[tables->axis]);
        }
        set_element(numbers[node->outputs.at[0]], output->element_type.type, offset_of(&to, &output->shape),
                    evaluate(&node->blend, operands));
    } while (next_index(&to, &output->shape));
}

static void print_resample(struct text *out, const struct graph *graph, const struct node *node) {
    (void)graph;
    text_add(out, node->tables.shares ? phrase("linear along axis %d", node->tables.axis).text : "nearest");
}

static const struct op_class resample_op = {"resample", NODE_RESAMPLE, eval_resample, print_resample};

int build_resample(struct builder *b, int input, struct index_tables tables, struct shape shape) {
    return build_like_input(b, &resample_op, (struct node){.tables = tables, .blend = {0}}, input, shape);
}

int build_blend(struct builder *b, int input, struct index_tables tables, const struct expr *blend,
                struct value result) {
    return build_node(b, &resample_op, (struct node){.inputs = {1, &input}, .tables = tables, .blend = *blend}, &result,
                      1);
}

static void eval_pad(const struct graph *graph, const struct node *node, void *const *numbers) {
    const struct value *input = input_of(graph, node, 0), *output = output_of(graph, node, 0);
    const struct element_type *type = &output->element_type;
    double fill = is_float_type(type->type) ? node->pad.value : (double)stored_as(type, node->pad.value, ROUNDING_EVEN);
    struct index to = {{0}};
    do {
        struct index from = {{0}};
        bool is_filled = false;
        for (int axis = 0; axis < output->shape.rank; axis++) {
            from.at[axis] =
                border_source(node->pad.border, to.at[axis] - node->pad.before[axis], input->shape.sizes[axis]);
            is_filled |= from.at[axis] < 0;
        }
        set_element(numbers[node->outputs.at[0]], type->type, offset_of(&to, &output->shape),
                    is_filled ? fill
                              : element_at(numbers[node->inputs.at[0]], type->type, offset_of(&from, &input->shape)));
    } while (next_index(&to, &output->shape));
}

static void print_pad(struct text *out, const struct graph *graph, const struct node *node) {
    static const char *const borders[] = {NULL, "reflected", "replicated", "circular"};
    struct shape before = output_of(graph, node, 0)->shape;
    for (int axis = 0; axis < before.rank; axis++) before.sizes[axis] = node->pad.before[axis];
    text_printf(out, "%s before, %s", shape_join(&before, " ").text,
                node->pad.border == BORDER_ZEROS ? float_literal(node->pad.value).text : borders[node->pad.border]);
}

static const struct op_class pad_op = {"pad", NODE_PAD, eval_pad, print_pad};

int build_pad(struct builder *b, int input, struct pad pad, const int64_t *after) {
    struct value given = value_at(b, input), result = given;
    struct node node = {.inputs = {1, &input}, .pad = pad};
    for (int axis = 0; axis < given.shape.rank; axis++) {
        int64_t size = given.shape.sizes[axis], padded = result.shape.sizes[axis] += pad.before[axis] + after[axis];
        int32_t *sources = node.tables.sources[axis] =
            pad.border != BORDER_ZEROS && padded > size ? new_index_table(b, padded) : NULL;
        for (int64_t i = 0; sources && i < padded; i++)
            sources[i] = (int32_t)border_source(pad.border, i - pad.before[axis], size);
    }

    /* No later layer may give it a scale, since that would change what it is filled with. */
    if (!is_float_type(result.element_type.type)) result.element_type.scale = scale_of(&result.element_type);
    return build_node(b, &pad_op, node, &result, 1);
}
