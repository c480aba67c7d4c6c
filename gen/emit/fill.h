/* What layers and networks alike put around their functions. */
#ifndef CONVGEN_EMIT_FILL_H
#define CONVGEN_EMIT_FILL_H

#include "emit/unit.h"

struct phrase upper_case(const char *name);

/* Fills a template with what all of them may use, and with `body`, which it frees. */
void fill_unit(const struct unit *unit, struct text *out, const char *skeleton, struct text body, int64_t number);
void fill_plain(const struct unit *unit, struct text *out, const char *skeleton);

bool is_macro(const struct helper *helper);
bool uses_helper(const struct unit *unit, const struct text *code, const struct helper *helper);

/* The constants of machine code, if the unit has any. */
void emit_pool(const struct unit *unit, struct text *out);

/* `summary` is whole lines of plain text. */
void emit_banner(struct text *out, const char *name, const struct text *summary);

#endif
