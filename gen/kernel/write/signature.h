/* The parameters of a kernel's entry points, and the templates that use them. */
#ifndef CONVGEN_KERNEL_WRITE_SIGNATURE_H
#define CONVGEN_KERNEL_WRITE_SIGNATURE_H

#include "cwriter/fill.h"
#include "kernel/write/callee.h"

/* fill_unit(), with the types and the entry points of the unit's kernel too. */
void fill_kernel(const struct unit *unit, struct text *out, const char *skeleton, const struct hole *more);

#endif
