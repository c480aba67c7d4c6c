#include "graph/passes/passes.h"

#include "graph/passes/rewrite.h"

#include <stdlib.h>

/* It removes the nodes whose outputs nothing uses. It goes backwards, so it also finds what only those use. */
static bool prune(const struct rewriter *rewriter) {
    for (int i = rewriter->graph->node_count - 1; i >= 0; i--) {
        struct node *node = &rewriter->graph->nodes[i];
        bool is_used = node->kind == NODE_ASSIGN;
        for (int j = 0; j < node->outputs.count; j++) is_used |= rewriter->users[node->outputs.at[j]] > 0;
        if (is_used) continue;
        count_uses(rewriter, node, -1);
        remove_node(node);
    }
    return true;
}

static const struct {
    const char *name;
    bool (*on_graph)(const struct rewriter *rewriter);
    node_pass *on_node;
} passes[GRAPH_PASSES] = {
    [PASS_PRUNE] = {"prune", .on_graph = prune},
    [PASS_FOLD_CONSTANTS] = {"fold-constants", .on_graph = fold_constants},
    [PASS_FOLD_PADS] = {"fold-pads", .on_node = fold_pad},
    [PASS_FUSE_GATES] = {"fuse-gates", .on_node = fuse_gate},
    [PASS_FOLD_SCALES] = {"fold-scales", .on_node = fold_scale_or_shift},
    [PASS_FUSE_ACTIVATIONS] = {"fuse-activations", .on_node = fuse_activation},
    [PASS_FUSE_RESIDUALS] = {"fuse-residuals", .on_node = fuse_residual},
    [PASS_FUSE_TABLES] = {"fuse-tables", .on_graph = fuse_tables},
    [PASS_FUSE_MAPS] = {"fuse-maps", .on_node = fuse_maps},
    [PASS_FUSE_EPILOGUES] = {"fuse-epilogues", .on_node = fuse_epilogue},
};

const char *graph_pass_name(enum graph_pass pass) {
    return passes[pass].name;
}

static void close_gaps(struct graph *graph) {
    int kept = 0;
    for (int i = 0; i < graph->value_count; i++) graph->values[i].producer = NO_NODE;
    for (int i = 0; i < graph->node_count; i++) {
        const struct node *node = &graph->nodes[i];
        if (!node->op) continue;
        for (int j = 0; j < node->outputs.count; j++) graph->values[node->outputs.at[j]].producer = kept;
        if (kept++ < i) graph->nodes[kept - 1] = *node;
    }
    graph->node_count = kept;
}

static bool run_pass(struct graph *graph, enum graph_pass pass) {
    struct rewriter rewriter = {graph, graph->value_count, calloc((size_t)graph->value_count, sizeof(int))};
    if (!rewriter.users) return false;
    for (int i = 0; i < graph->output_count; i++) rewriter.users[graph->outputs[i]]++;
    for (int i = 0; i < graph->node_count; i++) count_uses(&rewriter, &graph->nodes[i], 1);
    bool ok = !passes[pass].on_graph || passes[pass].on_graph(&rewriter);
    for (int i = 0; passes[pass].on_node && i < graph->node_count; i++)
        passes[pass].on_node(&rewriter, &graph->nodes[i]);
    close_gaps(graph);
    free(rewriter.users);
    return ok;
}

bool run_graph_passes(struct graph *graph, unsigned skipped, convgen_error *error) {
    for (enum graph_pass pass = 0; pass < GRAPH_PASSES; pass++)
        if (!(skipped >> pass & 1) && !run_pass(graph, pass)) return OUT_OF_MEMORY(error);
    return true;
}
