/* The holes that any template of a unit may use, and the templates that layers and networks share. */
#ifndef CONVGEN_CWRITER_FILL_H
#define CONVGEN_CWRITER_FILL_H

#include "cwriter/template.h"
#include "cwriter/unit.h"

/* Fills a template with the unit's names and its target's words, and with `more`, which may be NULL. */
void fill_unit(const struct unit *unit, struct text *out, const char *skeleton, const struct hole *more);

/* The same with the types and the entry points of the unit's kernel too. */
void fill_kernel(const struct unit *unit, struct text *out, const char *skeleton, const struct hole *more);

/* The parameters of the kernel's two entry points up to `output`, and the same as arguments. */
struct phrase tensor_parameters(const struct schedule *schedule);
const char *tensor_arguments(const struct schedule *schedule);

bool is_macro(const struct helper *helper);
bool uses_helper(const struct unit *unit, const struct text *code, const struct helper *helper);

/* The constants of machine code, if the unit has any. */
void emit_pool(const struct unit *unit, struct text *out);

#endif
