/* The ops that copy whole tensors: into one, or into a state. */
#include "graph/op_class.h"

#include <string.h>

static void eval_concat(const struct graph *graph, const struct node *node, void *const *numbers) {
    const struct value *output = output_of(graph, node, 0);
    int64_t start = 0;
    for (int i = 0; i < node->inputs.count; i++) {
        const struct shape *shape = &input_of(graph, node, i)->shape;
        struct index from = {{0}};
        do {
            struct index to = from;
            to.at[node->axis] += start;
            move_element(output, numbers[node->inputs.at[i]], offset_of(&from, shape), numbers[node->outputs.at[0]],
                         offset_of(&to, &output->shape));
        } while (next_index(&from, shape));
        start += shape->sizes[node->axis];
    }
}

static void print_concat(struct text *out, const struct graph *graph, const struct node *node) {
    (void)graph;
    text_printf(out, "axis %d", node->axis);
}

static const struct op_class concat_op = {"concat", NODE_CONCAT, eval_concat, print_concat};

int build_concat(struct builder *b, struct ids inputs, int axis) {
    struct value first = value_at(b, inputs.at[0]), result = first;
    for (int i = 1; i < inputs.count; i++) {
        struct shape next = value_at(b, inputs.at[i]).shape, fitting = first.shape;
        fitting.sizes[axis] = next.sizes[axis];
        if (!same_shape(&next, &fitting))
            return REFUSE_BUILD_SHAPES(b, "%s and %s may differ only along axis %d", shape_phrase(&first.shape).text,
                                       shape_phrase(&next).text, axis);
        result.shape.sizes[axis] += next.sizes[axis];
    }
    return build_node(b, &concat_op, (struct node){.inputs = inputs, .axis = axis}, &result, 1);
}

static void eval_assign(const struct graph *graph, const struct node *node, void *const *numbers) {
    memcpy(numbers[node->inputs.at[1]], numbers[node->inputs.at[0]], (size_t)value_bytes(input_of(graph, node, 1)));
}

static const struct op_class assign_op = {"assign", NODE_ASSIGN, eval_assign, NULL};

void build_assign(struct builder *b, int input, int state) {
    (void)build_node(b, &assign_op, (struct node){.inputs = {2, (int[]){input, state}}}, NULL, 0);
}
