/* Receptive fields: how much of a network's input one position of a value depends on. */
#ifndef CONVGEN_TOOLS_EXPLAIN_FIELD_H
#define CONVGEN_TOOLS_EXPLAIN_FIELD_H

#include "graph/graph.h"

/* For each value, a size along each axis of the input that some window slides over. As is usual, padding counts, so a
 * field may be larger than the input. The caller frees them; NULL if memory runs out. */
struct shape *receptive_fields(const struct graph *graph);

#endif
