/* The product of two computed matrices, or of two batches of them. */
#include "graph/op_class.h"

#include <inttypes.h>

static void eval(const struct graph *graph, const struct node *node, void *const *numbers) {
    const struct shape *left = &input_of(graph, node, 0)->shape, *right = &input_of(graph, node, 1)->shape;
    const struct shape *shape = &output_of(graph, node, 0)->shape;
    const float *a = numbers[node->inputs.at[0]], *b = numbers[node->inputs.at[1]];
    struct index index = {{0}};
    do {
        struct index row = index, column = index;
        double sum = 0;
        for (int64_t k = 0; k < left->sizes[left->rank - 1]; k++) {
            row.at[shape->rank - 1] = column.at[shape->rank - 2] = k;
            sum += (double)a[broadcast_offset(&row, shape, left)] * b[broadcast_offset(&column, shape, right)];
        }
        set_element(numbers[node->outputs.at[0]], TYPE_FLOAT32, offset_of(&index, shape), sum);
    } while (next_index(&index, shape));
}

static const struct op_class matmul_op = {"matmul", NODE_MATMUL, eval, NULL};

int build_matmul(struct builder *b, int left, int right) {
    struct shape rows = value_at(b, left).shape, columns = value_at(b, right).shape, a = rows, c = columns;
    struct value result = {0};
    if (b->failed) return NO_VALUE;
    a.sizes[a.rank - 1] = c.sizes[c.rank - 2] = 1;
    if (rows.sizes[rows.rank - 1] != columns.sizes[columns.rank - 2] || !broadcast_shapes(&a, &c, &result.shape))
        return REFUSE_BUILD_SHAPES(b, "%s cannot be multiplied by %s", shape_phrase(&rows).text,
                                   shape_phrase(&columns).text);
    return build_node(b, &matmul_op, (struct node){.inputs = {2, (int[]){left, right}}}, &result, 1);
}
