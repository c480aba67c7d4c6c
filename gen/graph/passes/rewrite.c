#include "graph/passes/rewrite.h"

#include <stddef.h>

struct node *sole_source(const struct rewriter *rewriter, const struct node *node, int input) {
    int producer = input_of(rewriter->graph, node, input)->producer;
    return producer != NO_NODE && rewriter->users[node->inputs.at[input]] == 1 ? &rewriter->graph->nodes[producer]
                                                                               : NULL;
}

void absorb(const struct rewriter *rewriter, struct node *source, struct node *node) {
    source->outputs.at[0] = node->outputs.at[0];
    rewriter->graph->values[node->outputs.at[0]].producer = (int)(source - rewriter->graph->nodes);
    remove_node(node);
}

bool is_bare_convolution(const struct graph *graph, const struct node *node) {
    return node && node->kind == NODE_WINDOW && constant_numbers(graph, node->inputs.at[WINDOW_WEIGHTS]) &&
           !is_integer(&node->window.geometry.quantization) && is_identity(&node->window.geometry.epilogue);
}

bool is_arithmetic(const struct node *node, enum scalar_op op) {
    if (node->kind != NODE_ELEMENTWISE || node->inputs.count != 2) return false;
    struct expr head = node->elementwise.expr;
    take_activation(&head);
    const struct term *term = &head.terms[head.result];
    return term->op == op && term->arguments[0] == 0 && term->arguments[1] == 1;
}

void count_uses(const struct rewriter *rewriter, const struct node *node, int change) {
    for (int i = 0; i < node->inputs.count; i++)
        if (node->inputs.at[i] != NO_VALUE) rewriter->users[node->inputs.at[i]] += change;
}
