/* The passes that join an elementwise node's expression to that of the node before it. */
#include "graph/passes/rewrite.h"

#include <math.h>

/* None unless that is all that the node does. The node may be NULL. */
static struct activation lone_activation(const struct node *node) {
    if (!node || node->kind != NODE_ELEMENTWISE) return (struct activation){0};
    struct expr head = node->elementwise.expr;
    struct activation activation = take_activation(&head);
    return is_identity(&head) ? activation : (struct activation){0};
}

/* x * sigmoid(x) and x * hard_sigmoid(x), as exporters write silu and hard_swish. */
void fuse_gate(const struct rewriter *rewriter, struct node *node) {
    if (!is_arithmetic(node, SCALAR_MUL) || last_activation(&node->elementwise.expr).op != SCALAR_NONE) return;
    for (int i = 0; i < 2; i++) {
        struct node *gate = sole_source(rewriter, node, i);
        struct activation shape = lone_activation(gate);
        bool is_hard = shape.op == SCALAR_HARD_SIGMOID && fabsf(6 * shape.parameters[0] - 1) < 1e-6F &&
                       shape.parameters[1] == 0.5F;
        if (!gate || (!is_hard && shape.op != SCALAR_SIGMOID) || gate->inputs.at[0] != node->inputs.at[1 - i] ||
            !is_float_type(input_of(rewriter->graph, gate, 0)->element_type.type))
            continue;
        node->elementwise.expr = expr_of_op(is_hard ? SCALAR_HARD_SWISH : SCALAR_SILU);
        node->inputs.at[0] = gate->inputs.at[0];
        node->inputs.count = 1;
        rewriter->users[node->inputs.at[0]]--;
        remove_node(gate);
        return;
    }
}

static bool can_take_activation(const struct node *node) {
    if (node->kind == NODE_WINDOW) return is_identity(&node->window.geometry.epilogue);
    return node->kind == NODE_ELEMENTWISE && node->inputs.count > 1 && node->elementwise.expr.domain == REAL_NUMBERS &&
           last_activation(&node->elementwise.expr).op == SCALAR_NONE;
}

/* Between integers, only a clamp gives the same whether it comes before the rounding or after it. */
void fuse_activation(const struct rewriter *rewriter, struct node *node) {
    struct activation activation = lone_activation(node);
    struct node *source = activation.op == SCALAR_NONE ? NULL : sole_source(rewriter, node, 0);
    if (!source || !can_take_activation(source)) return;
    const struct element_type *from = &input_of(rewriter->graph, node, 0)->element_type;
    if (!same_element_type(from, &output_of(rewriter->graph, node, 0)->element_type) ||
        !(is_float_type(from->type) || (type_bytes(from->type) == 1 && only_clamps(&activation))))
        return;
    if (source->kind == NODE_WINDOW)
        set_activation(&source->window.geometry, &activation, node->elementwise.rounding);
    else
        append_activation(&source->elementwise.expr, &activation);
    absorb(rewriter, source, node);
}

/* A convolution moves to where the sum was, since by then the other addend is there. Of two, it is the later. */
void fuse_residual(const struct rewriter *rewriter, struct node *node) {
    struct graph *graph = rewriter->graph;
    if (!is_arithmetic(node, SCALAR_ADD) ||
        !same_shape(&input_of(graph, node, 0)->shape, &input_of(graph, node, 1)->shape))
        return;
    int side = input_of(graph, node, 1)->producer > input_of(graph, node, 0)->producer;
    if (!is_bare_convolution(graph, sole_source(rewriter, node, side))) side = !side;
    struct node *source = sole_source(rewriter, node, side);
    if (!is_bare_convolution(graph, source) || source->window.is_dense || graph->streams) return;
    struct node fused = *source;
    fused.inputs.at[WINDOW_ADDEND] = node->inputs.at[1 - side];
    fused.outputs.at[0] = node->outputs.at[0];
    fused.window.geometry.epilogue = node->elementwise.expr;
    fused.window.geometry.own_result = node->elementwise.expr.result;
    *source = (struct node){0};
    remove_node(node);
    *node = fused;
}
