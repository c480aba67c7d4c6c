/* Turns a chain into a group: its portions, its line buffers, and the calls of each strip. */
#ifndef CONVGEN_PROGRAM_STRIPS_H
#define CONVGEN_PROGRAM_STRIPS_H

#include "program/sweep.h"

/* False if memory runs out. */
bool add_group(struct program *program, const struct chain *chain, int bands, int64_t strip_rows);

#endif
