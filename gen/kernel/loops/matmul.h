/* The product of two computed matrices, in tiles of sums that stay in registers. Neither is packed: a tile broadcasts
 * elements of the first, and loads vectors from the rows of the second. */
#ifndef CONVGEN_KERNEL_LOOPS_MATMUL_H
#define CONVGEN_KERNEL_LOOPS_MATMUL_H

#include "kernel/loops/signature.h"

/* The strides of its refs are along the batch, and then along each matrix's two axes. The last stride of the output and
 * of the second input is 1. */
struct matmul {
    struct shape batch;
    int64_t rows, depth, columns;
};

/* Leaves out the batch's axes of size 1. If that leaves none, groups of rows become the batch, for parts to share. */
void simplify_matmul(struct matmul *matmul, struct step_refs *refs);

void define_matmul(struct unit *unit, const struct matmul *matmul, const struct step_refs *refs);

#endif
