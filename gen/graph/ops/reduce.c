/* A sum, a product or an extreme over any axes. */
#include "graph/op_class.h"

/* Of the elements that go into one output. `start` has 0 on the reduced axes. */
static double reduced(const struct node *node, const struct value *input, const void *numbers, struct index start) {
    struct shape part = input->shape;
    struct index step = {{0}};
    double result = 0;
    for (int axis = 0; axis < part.rank; axis++)
        if (!(node->reduce.axes >> axis & 1)) part.sizes[axis] = 1;
    for (bool is_first = true; is_first || next_index(&step, &part); is_first = false) {
        double x = element_at(numbers, input->element_type.type,
                              offset_of(&start, &input->shape) + offset_of(&step, &input->shape));
        if (node->reduce.squares) x *= x;
        result = is_first ? x : combined(node->reduce.op, input->element_type.type, result, x);
    }
    return result;
}

static void eval(const struct graph *graph, const struct node *node, void *const *numbers) {
    const struct value *output = output_of(graph, node, 0);
    struct index index = {{0}};
    do {
        set_element(numbers[node->outputs.at[0]], output->element_type.type, offset_of(&index, &output->shape),
                    reduced(node, input_of(graph, node, 0), numbers[node->inputs.at[0]], index));
    } while (next_index(&index, &output->shape));
}

static void print(struct text *out, const struct graph *graph, const struct node *node) {
    (void)graph;
    text_printf(out, "%s%s over", scalar_name(node->reduce.op), node->reduce.squares ? " squares" : "");
    for (int axis = 0; axis < MAX_RANK; axis++)
        if (node->reduce.axes >> axis & 1) text_printf(out, " %d", axis);
}

static const struct op_class reduce_op = {"reduce", NODE_REDUCE, eval, print};

int build_reduce(struct builder *b, int input, struct reduce reduce) {
    struct value result = value_at(b, input);
    for (int axis = 0; axis < result.shape.rank; axis++) {
        if (result.shape.sizes[axis] == 1) reduce.axes &= ~(1U << axis);
        if (reduce.axes >> axis & 1) result.shape.sizes[axis] = 1;
    }
    if (!is_float_type(result.element_type.type) && (reduce.op == SCALAR_ADD || reduce.op == SCALAR_MUL))
        result.element_type = (struct element_type){.type = TYPE_INT32};
    return build_node(b, &reduce_op, (struct node){.inputs = {1, &input}, .reduce = reduce}, &result, 1);
}
