/* Constant arrays in the generated file. */
#ifndef CONVGEN_CWRITER_ARRAY_H
#define CONVGEN_CWRITER_ARRAY_H

#include "cwriter/unit.h"

/* The values as lines of C, each followed by a comma. */
struct text initialisers(const void *values, enum type type, int64_t count);

void emit_array(struct text *out, const char *name, const void *values, enum type type, int64_t count);

/* What stands before baked weights: their alignment, and the section that the user may name. */
void emit_placement(struct text *out, const struct unit *unit);

#endif
