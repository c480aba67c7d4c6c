/* What the passes share. A pass is shown each node in turn, and looks at that and at the nodes that make its inputs. */
#ifndef CONVGEN_GRAPH_PASSES_REWRITE_H
#define CONVGEN_GRAPH_PASSES_REWRITE_H

#include "graph/graph.h"

struct rewriter {
    struct graph *graph;
    int value_count; /* when the pass began */
    int *users;      /* of each of those values; being an output counts */
};

/* The node that makes this input, if nothing else uses that. */
struct node *sole_source(const struct rewriter *rewriter, const struct node *node, int input);

/* `source` now computes what `node` did, and so gets its output. The node goes. */
void absorb(const struct rewriter *rewriter, struct node *source, struct node *node);

/* Whether it is a float convolution with constant weights and no epilogue. The node may be NULL. */
bool is_bare_convolution(const struct graph *graph, const struct node *node);

/* Whether it is an elementwise node of this op on its operands, with or without an activation after that. */
bool is_arithmetic(const struct node *node, enum scalar_op op);

/* These take the whole graph. False if memory runs out. */
bool fold_constants(const struct rewriter *rewriter);
bool fuse_tables(const struct rewriter *rewriter);

typedef void node_pass(const struct rewriter *rewriter, struct node *node);

node_pass fold_pad, fold_scale_or_shift, fuse_gate, fuse_activation, fuse_residual, fuse_maps, fuse_epilogue;

/* Adds `change` to the users of each of the node's inputs. */
void count_uses(const struct rewriter *rewriter, const struct node *node, int change);

#endif
