/* What the generated header says: the macros and the prototypes. */
#ifndef CONVGEN_MODULE_INTERFACE_H
#define CONVGEN_MODULE_INTERFACE_H

#include "kernel/callee.h"

void print_tensor_macros(struct text *out, struct phrase prefix, const struct shape *shape,
                         const struct element_type *element_type);

struct text emit_interface(const struct unit *unit, const struct options *options);

#endif
