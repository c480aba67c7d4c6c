/* A byte for each byte, from a table. */
#include "graph/op_class.h"

static void eval(const struct graph *graph, const struct node *node, void *const *numbers) {
    const uint8_t *from = numbers[node->inputs.at[0]];
    uint8_t *to = numbers[node->outputs.at[0]];
    for (int64_t i = 0; i < shape_count(&output_of(graph, node, 0)->shape); i++) to[i] = node->results[from[i]];
}

const struct op_class look_up_op = {"look_up", NODE_LOOK_UP, eval, NULL};
