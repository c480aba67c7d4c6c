/* The graph passes, in their order. Each leaves a graph that computes the same, up to the rounding of floats, so any of
 * them may be left out. */
#ifndef CONVGEN_GRAPH_PASSES_PASSES_H
#define CONVGEN_GRAPH_PASSES_PASSES_H

#include "graph/graph.h"

enum graph_pass {
    PASS_PRUNE,
    PASS_FOLD_CONSTANTS,
    PASS_FOLD_PADS,
    PASS_FUSE_GATES,
    PASS_FOLD_SCALES,
    PASS_FUSE_ACTIVATIONS,
    PASS_FUSE_RESIDUALS,
    PASS_FUSE_TABLES,
    PASS_FUSE_MAPS,
    PASS_FUSE_EPILOGUES,
    GRAPH_PASSES
};

/* As --dump spells it. */
const char *graph_pass_name(enum graph_pass pass);

/* For a builder's caller that needs their results at once: the nodes from `first` on become constants, if they are
 * cheap and depend on no input. False if memory runs out. */
bool fold_last_nodes(struct graph *graph, int first);

/* `skipped` has a bit for each pass that is left out. */
bool run_graph_passes(struct graph *graph, unsigned skipped, convgen_error *error);

#endif
