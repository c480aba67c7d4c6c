/* The functions of the ops in graph/lines.h. Each takes its tensors, and a range of `outer`. */
#ifndef CONVGEN_KERNEL_LOOPS_LINES_H
#define CONVGEN_KERNEL_LOOPS_LINES_H

#include "graph/lines.h"
#include "kernel/loops/signature.h"

/* A scatter's output holds its first input already, so its refs have only the other two. */
void define_lines(struct unit *unit, const struct lines *lines, const struct step_refs *refs);

#endif
