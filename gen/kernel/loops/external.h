/* The call of a function that the user supplies. It takes the inputs and then the output, each whole and in C order. */
#ifndef CONVGEN_KERNEL_LOOPS_EXTERNAL_H
#define CONVGEN_KERNEL_LOOPS_EXTERNAL_H

#include "kernel/loops/signature.h"

void define_external_call(struct unit *unit, const char *name, const struct step_refs *refs);

#endif
