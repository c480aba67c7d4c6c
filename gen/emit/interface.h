/* What the generated header says: the macros and the prototypes. */
#ifndef CONVGEN_EMIT_INTERFACE_H
#define CONVGEN_EMIT_INTERFACE_H

#include "emit/unit.h"

/* The parameters of the kernel's two entry points up to `output`, and the same as arguments. */
struct phrase tensor_parameters(const struct schedule *schedule);
const char *tensor_arguments(const struct schedule *schedule);

void print_tensor_macros(struct text *out, struct phrase prefix, const struct shape *shape,
                         const struct coding *coding);

struct text emit_interface(const struct unit *unit, const struct options *options);

#endif
