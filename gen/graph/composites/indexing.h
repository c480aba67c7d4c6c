/* The operators that pick elements by their indices, or put them there. Indices are integers, and a negative one counts
 * from the end. graph/lines.h says what becomes of one that is out of range. */
#ifndef CONVGEN_GRAPH_COMPOSITES_INDEXING_H
#define CONVGEN_GRAPH_COMPOSITES_INDEXING_H

#include "graph/build.h"

struct lines lines_along(enum line_kind kind, const struct shape *shape, int axis);

/* A constant that counts from 0 along the first of its `rank` axes. */
int build_positions(struct builder *b, int64_t count, int rank, enum type type);

/* Views along one axis. */
int build_range(struct builder *b, int input, int axis, int64_t start, int64_t count);
int build_reversal(struct builder *b, int input, int axis);

/* With its last two axes exchanged. */
int build_matrix_transpose(struct builder *b, int input);

int build_tiling(struct builder *b, int input, const int64_t *repeats);

/* The axes of the indices take the place of `axis`, but for the first `batch_axes`, which both have. */
int build_gather(struct builder *b, int input, int indices, int axis, int batch_axes);

/* The indices have the input's rank, and the result has their shape. */
int build_element_gather(struct builder *b, int input, int indices, int axis);

/* The last axis of the indices holds places in the first axes of the input, after the batch's. */
int build_nd_gather(struct builder *b, int input, int indices, int batch_axes);

/* The reverse of those two. The inputs are the tensor, the indices and the updates, which `op` joins to it. */
int build_element_scatter(struct builder *b, const int inputs[3], int axis, enum scalar_op op);
int build_nd_scatter(struct builder *b, const int inputs[3], enum scalar_op op);

#endif
