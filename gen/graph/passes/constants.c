/* A node whose inputs are all constants is computed here, by the interpreter, and its outputs become constants. */
#include "graph/interpret.h"
#include "graph/passes/rewrite.h"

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
    int64_t work = node->kind == NODE_WINDOW ? max64(bytes, multiply_adds(&node->window.geometry)) : bytes;
    if (freed < 0 || bytes > max64(freed, SMALL_BYTES) || work > *work_left || !afford_bytes(rewriter->graph, bytes))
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
