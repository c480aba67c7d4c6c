/* Reductions of floats, on vectors. */
#ifndef CONVGEN_KERNEL_LOOPS_REDUCE_H
#define CONVGEN_KERNEL_LOOPS_REDUCE_H

#include "graph/lines.h"
#include "kernel/loops/signature.h"

/* For one index of `outer`. */
void emit_reduction(struct function *function, const struct lines *lines, struct address from, struct address to);

#endif
