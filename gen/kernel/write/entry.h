/* A kernel's computation: its entry points, and all that they call and read. */
#ifndef CONVGEN_KERNEL_WRITE_ENTRY_H
#define CONVGEN_KERNEL_WRITE_ENTRY_H

#include "kernel/write/callee.h"

struct entries {
    struct text baked, constants, pack, part, whole;
};

/* The tables and the functions go to the unit. With several threads, `whole` calls `part`; a network's step then
 * has none, since the network spreads each step itself. A refusal leaves the entries empty. */
bool emit_entries(struct unit *unit, int threads, struct entries *entries, convgen_error *error);

#endif
