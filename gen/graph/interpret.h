/* The interpreter computes a graph with each op's plain `eval`. It is slow, and shares no code with the kernels. It
 * folds constants, and tests hold generated code to it. */
#ifndef CONVGEN_GRAPH_INTERPRET_H
#define CONVGEN_GRAPH_INTERPRET_H

#include "graph/graph.h"

struct interpreter {
    const struct graph *graph;
    void **numbers; /* of each value, in C order. The caller sets those of inputs and parameters, and keeps them */
};

/* States get their first values. False if memory runs out; close it either way. */
bool open_interpreter(struct interpreter *interpreter, const struct graph *graph);
void close_interpreter(struct interpreter *interpreter);

/* One node, whose inputs have their numbers; or one call of the whole graph. False if memory runs out. */
bool interpret_node(struct interpreter *interpreter, const struct node *node);
bool interpret(struct interpreter *interpreter);

#endif
