/* A node whose inputs are all constants is computed here, by the interpreter, and its outputs become constants. */
#include "graph/interpret.h"
#include "graph/passes/passes.h"
#include "graph/passes/rewrite.h"

#include <stdlib.h>

/* A result of up to so many bytes is always worth storing. The work is that of the whole pass. */
enum { SMALL_BYTES = 4096, MOST_WORK = 1 << 24 };

/* What its inputs take now, and no longer would. It is negative unless all are constants. */
static int64_t bytes_freed(const struct rewriter *rewriter, const struct node *node) {
    const struct graph *graph = rewriter->graph;
    int64_t bytes = 0;
    for (int i = 0; i < node->inputs.count; i++) {
        if (node->inputs.at[i] == NO_VALUE) continue;
        const struct value *input = input_of(graph, node, i);
        if (input->kind != VALUE_CONSTANT) return -1;
        if (rewriter->users[node->inputs.at[i]] == 1 && graph->constants[input->constant].users == 1)
            bytes += value_bytes(input);
    }
    return bytes;
}

/* A result that is larger than its sources stays a node, since a chip's flash may be scarcer than its time. */
static bool is_worth_folding(const struct rewriter *rewriter, const struct node *node, int64_t *work_left) {
    int64_t freed = bytes_freed(rewriter, node), bytes = 0;
    for (int i = 0; i < node->outputs.count; i++) bytes += value_bytes(output_of(rewriter->graph, node, i));
    int64_t work = max64(bytes, node_multiply_adds(rewriter->graph, node));
    if (node->kind == NODE_LINES)
        work = saturating_mul(work, saturating_mul(node->lines.length, node->lines.count + 1));
    if (node->kind == NODE_REDUCE) work = value_bytes(input_of(rewriter->graph, node, 0));
    if (node->kind == NODE_EXTERNAL || freed < 0 || bytes > max64(freed, SMALL_BYTES) || work > *work_left ||
        !afford_bytes(rewriter->graph, bytes))
        return false;
    *work_left -= work;
    return true;
}

static bool make_constant(struct graph *graph, struct interpreter *interpreter, int index) {
    struct value *value = &graph->values[index];
    value->constant =
        add_constant(graph, (struct tensor){value->shape, value->element_type.type, interpreter->numbers[index]});
    if (value->constant == NO_CONSTANT)
        interpreter->numbers[index] = NULL;
    else
        value->kind = VALUE_CONSTANT;
    return value->kind == VALUE_CONSTANT;
}

/* It is small, or is one pass over its input and gives no more than that. */
static bool is_cheap(const struct graph *graph, const struct node *node) {
    int64_t taken = 0, given = 0;
    if (node->kind == NODE_WINDOW || node->kind == NODE_EXTERNAL) return false;
    for (int i = 0; i < node->inputs.count; i++) taken = max64(taken, value_bytes(input_of(graph, node, i)));
    for (int i = 0; i < node->outputs.count; i++) given = max64(given, value_bytes(output_of(graph, node, i)));
    bool is_one_pass = node->kind == NODE_ELEMENTWISE || node->kind == NODE_REDUCE || is_view(node);
    return max64(taken, given) <= SMALL_BYTES || (is_one_pass && given <= taken);
}

/* Whether all of them are cheap, and read only constants and each other. */
static bool can_fold_from(const struct graph *graph, int first) {
    for (const struct node *node = &graph->nodes[first]; node < graph->nodes + graph->node_count; node++) {
        if (!is_cheap(graph, node)) return false;
        for (int i = 0; i < node->inputs.count; i++)
            if (input_of(graph, node, i)->kind != VALUE_CONSTANT && input_of(graph, node, i)->producer < first)
                return false;
    }
    return true;
}

bool fold_last_nodes(struct graph *graph, int first) {
    if (first == graph->node_count || !can_fold_from(graph, first)) return true;
    struct interpreter interpreter = {graph, calloc((size_t)graph->value_count, sizeof(void *))};
    bool ok = interpreter.numbers != NULL;
    for (struct node *node = &graph->nodes[first]; ok && node < graph->nodes + graph->node_count; node++) {
        for (int i = 0; i < node->inputs.count; i++)
            interpreter.numbers[node->inputs.at[i]] = constant_numbers(graph, node->inputs.at[i]);
        ok = interpret_node(&interpreter, node);
        for (int i = 0; ok && i < node->outputs.count; i++) {
            ok = make_constant(graph, &interpreter, node->outputs.at[i]);
            graph->values[node->outputs.at[i]].producer = NO_NODE;
        }
    }
    while (ok && graph->node_count > first) remove_node(&graph->nodes[--graph->node_count]);
    free((void *)interpreter.numbers);
    return ok;
}

bool fold_constants(const struct rewriter *rewriter) {
    struct graph *graph = rewriter->graph;
    struct interpreter interpreter = {0};
    int64_t work_left = MOST_WORK;
    bool ok = true;
    for (int i = 0; ok && i < graph->node_count; i++) {
        struct node *node = &graph->nodes[i];
        if (!is_worth_folding(rewriter, node, &work_left)) continue;
        ok = (interpreter.numbers || open_interpreter(&interpreter, graph)) && interpret_node(&interpreter, node);
        for (int j = 0; ok && j < node->outputs.count; j++)
            ok = make_constant(graph, &interpreter, node->outputs.at[j]);
        remove_node(node);
    }
    close_interpreter(&interpreter);
    return ok;
}
