/* The static functions that a program's steps call. Steps that would get the same code share one routine. */
#ifndef CONVGEN_MODULE_ROUTINE_H
#define CONVGEN_MODULE_ROUTINE_H

#include "program/program.h"

struct routine {
    struct phrase name;
    struct text code, baked; /* the latter has weights that it keeps for itself */
    struct machine machine;
    const struct vector_mode *mode;
    bool has_float_vectors;
};

struct routines {
    struct routine *list;
    int count;
    int *of_step;
    int *packer_of_step; /* where the code packs the weights itself */
};

/* Free them either way. */
bool emit_routines(const struct program *program, const struct options *options, struct routines *routines,
                   convgen_error *error);
void routines_free(struct routines *routines);

#endif
