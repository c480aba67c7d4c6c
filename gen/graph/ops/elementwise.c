/* An expression on each element of one tensor, or of several that are broadcast. */
#include "graph/op_class.h"

struct expr stored_elementwise(const struct graph *graph, const struct node *node) {
    struct expr_types types = {node->inputs.count, .result = output_of(graph, node, 0)->element_type,
                               .rounding = node->elementwise.rounding};
    for (int i = 0; i < node->inputs.count; i++) types.operands[i] = input_of(graph, node, i)->element_type;
    return on_stored_values(&node->elementwise.expr, &types);
}

static void eval(const struct graph *graph, const struct node *node, void *const *numbers) {
    const struct value *output = output_of(graph, node, 0);
    struct expr expr = stored_elementwise(graph, node);
    struct index index = {{0}};
    do {
        double operands[MAX_OPERANDS] = {0};
        for (int i = 0; i < node->inputs.count; i++)
            operands[i] = element_at(numbers[node->inputs.at[i]], input_of(graph, node, i)->element_type.type,
                                     broadcast_offset(&index, &output->shape, &input_of(graph, node, i)->shape));
        set_element(numbers[node->outputs.at[0]], output->element_type.type, offset_of(&index, &output->shape),
                    evaluate(&expr, operands));
    } while (next_index(&index, &output->shape));
}

static void print(struct text *out, const struct graph *graph, const struct node *node) {
    (void)graph;
    print_expr(out, &node->elementwise.expr);
}

static const struct op_class elementwise_op = {"elementwise", NODE_ELEMENTWISE, eval, print};

int build_expression(struct builder *b, const struct expr *expr, struct ids inputs, struct element_type type) {
    struct value result = {.element_type = type};
    for (int i = 0; i < inputs.count; i++) {
        struct shape next = value_at(b, inputs.at[i]).shape;
        if (!broadcast_shapes(&result.shape, &next, &result.shape))
            return REFUSE_BUILD_SHAPES(b,
                                       "%s and %s do not broadcast: from the last axis back, sizes must be equal or 1",
                                       shape_phrase(&result.shape).text, shape_phrase(&next).text);
    }
    return build_node(b, &elementwise_op, (struct node){.inputs = inputs, .elementwise = {*expr, b->rounding}}, &result,
                      1);
}

int build_elementwise(struct builder *b, const struct expr *expr, int first, int second, struct element_type type) {
    return build_expression(b, expr, (struct ids){second == NO_VALUE ? 1 : 2, (int[]){first, second}}, type);
}
