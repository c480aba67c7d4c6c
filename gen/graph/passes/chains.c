/* Chains of elementwise nodes on floats become one expression, and one of a single operand joins the epilogue of the
 * window before it. Either saves a pass over memory for each node. */
#include "expr/registers.h"
#include "expr/shorten.h"
#include "graph/passes/rewrite.h"

#include <math.h>
#include <stdlib.h>

/* An expression while it is put together, and the values that are its operands. */
struct chain {
    const struct graph *graph;
    struct expr expr;
    int operands[MAX_OPERANDS], count;
    bool is_overfull;
};

static bool is_float_map(const struct graph *graph, const struct node *node) {
    if (node->kind != NODE_ELEMENTWISE || node->elementwise.expr.domain != REAL_NUMBERS) return false;
    for (int i = 0; i < node->inputs.count; i++)
        if (!is_float_type(input_of(graph, node, i)->element_type.type)) return false;
    return is_float_type(output_of(graph, node, 0)->element_type.type);
}

/* Whether both fit one expression, also with their formulas written out and a constant for each operand. */
static bool have_room(const struct expr *first, const struct expr *second) {
    return count_expanded_terms(first) + count_expanded_terms(second) <= MAX_TERMS - 3 * MAX_OPERANDS;
}

/* A single number becomes a constant term. */
static int term_for(struct chain *chain, int value) {
    const float *number = constant_numbers(chain->graph, value);
    if (number && shape_count(&chain->graph->values[value].shape) == 1 && isfinite(*number))
        return real_constant(&chain->expr, *number);
    for (int i = 0; i < chain->count; i++)
        if (chain->operands[i] == value) return i;
    chain->is_overfull |= chain->count == MAX_OPERANDS;
    if (chain->is_overfull) return 0;
    chain->operands[chain->count] = value;
    return chain->count++;
}

/* Appends the node's expression. `source` is one whose result is the term `known`, or NULL. */
static int append_node(struct chain *chain, const struct node *node, const struct node *source, int known) {
    int terms[MAX_OPERANDS] = {0};
    for (int i = 0; i < node->inputs.count; i++)
        terms[i] = source && node->inputs.at[i] == source->outputs.at[0] ? known : term_for(chain, node->inputs.at[i]);
    return substitute(&chain->expr, &node->elementwise.expr, terms);
}

/* The node takes in its single numbers, and `source` unless that is NULL. False if it is left as it was. */
static bool join(const struct rewriter *rewriter, struct node *node, struct node *source) {
    struct chain chain = {.graph = rewriter->graph};
    if (!have_room(&node->elementwise.expr, source ? &source->elementwise.expr : &chain.expr)) return false;
    append_node(&chain, node, source, source ? append_node(&chain, source, NULL, 0) : 0);
    if (chain.is_overfull || chain.count == 0 || temporaries_for(&chain.expr, chain.count == 1) > MAP_REGISTERS)
        return false;
    int *inputs = realloc(node->inputs.at, sizeof chain.operands);
    if (!inputs) return false;
    node->inputs.at = inputs;
    count_uses(rewriter, node, -1);
    for (int i = 0; i < chain.count; i++) inputs[i] = chain.operands[i];
    node->inputs.count = chain.count;
    node->elementwise.expr = chain.expr;
    count_uses(rewriter, node, 1);
    if (source) count_uses(rewriter, source, -1);
    if (source) remove_node(source);
    return true;
}

/* One that is broadcast stays apart, or it would be computed many times over. */
static bool join_a_source(const struct rewriter *rewriter, struct node *node) {
    struct graph *graph = rewriter->graph;
    for (int i = 0; i < node->inputs.count; i++) {
        const struct value *input = input_of(graph, node, i);
        int uses = 0;
        for (int j = 0; j < node->inputs.count; j++) uses += node->inputs.at[j] == node->inputs.at[i];
        if (input->producer != NO_NODE && rewriter->users[node->inputs.at[i]] == uses &&
            is_float_map(graph, &graph->nodes[input->producer]) &&
            shape_count(&input->shape) == shape_count(&output_of(graph, node, 0)->shape) &&
            join(rewriter, node, &graph->nodes[input->producer]))
            return true;
    }
    return false;
}

void fuse_maps(const struct rewriter *rewriter, struct node *node) {
    if (!is_float_map(rewriter->graph, node)) return;
    (void)join(rewriter, node, NULL);
    while (join_a_source(rewriter, node)) continue;
    shorten(&node->elementwise.expr);
}

void fuse_epilogue(const struct rewriter *rewriter, struct node *node) {
    const struct graph *graph = rewriter->graph;
    struct node *source = is_float_map(graph, node) && node->inputs.count == 1 ? sole_source(rewriter, node, 0) : NULL;
    if (!source || source->kind != NODE_WINDOW ||
        !same_shape(&input_of(graph, node, 0)->shape, &output_of(graph, node, 0)->shape))
        return;
    struct expr epilogue = source->window.geometry.epilogue;
    if (!have_room(&epilogue, &node->elementwise.expr) || !reads_operand(&node->elementwise.expr, 0)) return;
    substitute(&epilogue, &node->elementwise.expr, (const int[MAX_OPERANDS]){epilogue.result});
    struct expr tail = epilogue_tail(&epilogue);
    if (temporaries_for(&tail, true) > ACTIVATION_REGISTERS) return;
    source->window.geometry.epilogue = epilogue;
    absorb(rewriter, source, node);
}
