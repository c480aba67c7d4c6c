/* A graph as text, for --dump. It is for people, and may change in any release. */
#ifndef CONVGEN_GRAPH_PRINT_H
#define CONVGEN_GRAPH_PRINT_H

#include "graph/graph.h"

/* As `v3: int8 1x8x8 (scale 0.5f, zero point 0)`. */
void print_value(struct text *out, const struct graph *graph, int index);

struct text print_graph(const struct graph *graph);

#endif
