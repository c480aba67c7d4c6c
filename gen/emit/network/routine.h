/* The static functions that a network's steps call. Steps that would get the same code share one routine. */
#ifndef CONVGEN_EMIT_NETWORK_ROUTINE_H
#define CONVGEN_EMIT_NETWORK_ROUTINE_H

#include "program/program.h"

struct routine {
    struct phrase name;
    struct text code;
    const struct target *target;
};

struct routines {
    struct routine *list;
    int count;
    int *of_step;
};

/* Free them either way. */
bool emit_routines(const struct program *program, const struct options *options, struct routines *routines,
                   convgen_error *error);
void routines_free(struct routines *routines);

/* Stands in for a kernel's schedule, where only the target and an activation matter. It must stay where it was made. */
struct bare_schedule {
    struct geometry geometry;
    struct stencil stencil;
    struct schedule schedule;
};

const struct schedule *make_bare_schedule(struct bare_schedule *room, const struct target *target,
                                          struct activation activation);

#endif
