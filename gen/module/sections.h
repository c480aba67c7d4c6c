/* The sections of the two generated files, for a layer or a network. templates/kernel.c.in gives their order. */
#ifndef CONVGEN_MODULE_SECTIONS_H
#define CONVGEN_MODULE_SECTIONS_H

#include "cwriter/unit.h"
#include "module/source.h"

struct sections {
    struct text banner, memory, prelude, interface;
    struct text constants, tables, functions;
    struct text part, whole;
    struct text extras; /* further entry points, such as a stream's */
    struct text supported;
};

void emit_banner(struct text *out, const char *name, const struct text *summary);

/* What written C has and libtcc does without: the banner, the instruction set's prelude and `_supported`. `summary` is
 * whole lines of plain text. */
void emit_frame(const struct unit *unit, const struct text *summary, struct sections *sections);

/* Frees the sections. False if memory has run out, here or for any of them. */
bool assemble(const struct unit *unit, struct sections *sections, struct source *source);

#endif
