/* An expression on each element of one tensor, or of two that are broadcast. */
#include "graph/op_class.h"

static int64_t broadcast_offset(const struct index *index, const struct shape *whole, const struct shape *own) {
    struct index within = {{0}};
    for (int axis = 0; axis < own->rank; axis++)
        if (own->sizes[axis] > 1) within.at[axis] = index->at[axis + whole->rank - own->rank];
    return offset_of(&within, own);
}

static void eval(const struct graph *graph, const struct node *node, void *const *numbers) {
    const struct value *output = output_of(graph, node, 0);
    struct expr_types types = {node->inputs.count, .result = output->element_type,
                               .rounding = node->elementwise.rounding};
    for (int i = 0; i < node->inputs.count; i++) types.operands[i] = input_of(graph, node, i)->element_type;
    struct expr expr = on_stored_values(&node->elementwise.expr, &types);
    struct index index = {{0}};
    do {
        double operands[MAX_OPERANDS] = {0};
        for (int i = 0; i < node->inputs.count; i++)
            operands[i] = element_at(numbers[node->inputs.at[i]], types.operands[i].type,
                                     broadcast_offset(&index, &output->shape, &input_of(graph, node, i)->shape));
        set_element(numbers[node->outputs.at[0]], types.result.type, offset_of(&index, &output->shape),
                    evaluate(&expr, operands));
    } while (next_index(&index, &output->shape));
}

static void print(struct text *out, const struct graph *graph, const struct node *node) {
    (void)graph;
    print_expr(out, &node->elementwise.expr);
}

static const struct op_class elementwise_op = {"elementwise", NODE_ELEMENTWISE, eval, print};

int build_elementwise(struct builder *b, const struct expr *expr, int first, int second, struct element_type type) {
    struct shape left = value_at(b, first).shape, right = value_at(b, second).shape;
    struct value result = {.element_type = type};
    if (!broadcast_shapes(&left, &right, &result.shape))
        return REFUSE_BUILD_SHAPES(b, "%s and %s do not broadcast: from the last axis back, sizes must be equal or 1",
                                   shape_phrase(&left).text, shape_phrase(&right).text);
    struct node node = {.inputs = {second == NO_VALUE ? 1 : 2, (int[]){first, second}},
                        .elementwise = {*expr, b->rounding}};
    return build_node(b, &elementwise_op, node, &result, 1);
}
