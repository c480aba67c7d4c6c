/* The limit on the length of a kernel's code. */
#ifndef CONVGEN_KERNEL_DIRECT_LENGTH_H
#define CONVGEN_KERNEL_DIRECT_LENGTH_H

#include "cwriter/unit.h"
#include "kernel/schedule.h"

/* Whether the code for the edges alone is sure to pass it, which is known without writing any. */
bool has_too_long_edges(const struct schedule *schedule);

#endif
