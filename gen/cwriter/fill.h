/* What a unit takes from templates: the holes that any may use, its instruction set's helpers, and its constant pool.
 */
#ifndef CONVGEN_CWRITER_FILL_H
#define CONVGEN_CWRITER_FILL_H

#include "cwriter/template.h"
#include "cwriter/unit.h"

/* Fills a template with the unit's names and its instruction set's words, and with `more`, which may be NULL. */
void fill_unit(const struct unit *unit, struct text *out, const char *skeleton, const struct hole *more);

bool is_macro(const struct helper *helper);
bool uses_helper(const struct unit *unit, const struct text *code, const struct helper *helper);

/* The constants of machine code, if the unit has any. */
void emit_pool(const struct unit *unit, struct text *out);

#endif
