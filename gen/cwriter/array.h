/* Constant arrays in the generated file. */
#ifndef CONVGEN_CWRITER_ARRAY_H
#define CONVGEN_CWRITER_ARRAY_H

#include "cwriter/unit.h"

/* The C for them is about three times as large. */
enum { MAX_BAKED_BYTES = 1 << 30 };

bool check_baked_size(int64_t bytes, const char *remedy, convgen_error *error);

/* The values as lines of C, each followed by a comma. */
struct text initialisers(const void *values, enum type type, int64_t count);

void emit_array(struct text *out, const char *name, const void *values, enum type type, int64_t count);

/* What stands before baked weights: their alignment, and the section that the user may name. */
void emit_placement(struct text *out, const struct unit *unit);

#endif
