/* The load of a step is what the arena must hold while that runs, without the gaps that placing leaves. */
#ifndef CONVGEN_PROGRAM_LOADS_H
#define CONVGEN_PROGRAM_LOADS_H

#include "program/program.h"

/* One for each step, to be freed. NULL if memory runs out. */
int64_t *find_loads(const struct program *program, bool with_scratch);

/* The bytes that an output of this size has in common with the input that it overlaps, at most. */
int64_t shared_bytes(const struct program *program, int64_t bytes, struct overlap overlap);

#endif
