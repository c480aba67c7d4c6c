/* A block printer that is all tables: a mode says how its intrinsics spell each instruction, in forms. */
#ifndef CONVGEN_TARGET_DIALECT_H
#define CONVGEN_TARGET_DIALECT_H

#include "target/form.h"

struct dialect {
    const struct dialect *base; /* has the forms that are NULL here; only a hint may have none at all */

    /* The second table comes first for an instruction whose type is of 8 or 16 bits. V_GATHER serves partial loads. */
    const char *forms[OPCODE_COUNT], *narrow_forms[OPCODE_COUNT];
    const char *float_loads[V_GATHER + 1]; /* in an integer mode, what comes first for elements that are floats */
    const char *loads[TYPE_COUNT], *stores[TYPE_COUNT]; /* of whole vectors */
    const char *subtraction;                            /* of the zero point, after any load */
    const char *copies[TYPE_COUNT][TYPE_COUNT];         /* a whole V_COPY, by the types that it is from and to */

    const char *to_sum;        /* a V_FMA of floats that adds to a tile's sum, if that has a form of its own */
    const char *outside_loops; /* likewise a V_FMA of integers that stands in no loop of its function */

    /* A V_FMA that takes the place of a load: `$a` times the broadcast `$E`, or times the weights at `$p`, which
     * it leaves in `$b`. */
    const char *by_scalar, *by_memory;
    const char *scalar_load; /* if `by_scalar` takes its scalar from the register `$b`, what puts it there */

    const struct dialect *masked; /* its loads, stores and subtraction take a mask; may be NULL */
    const char *cast;             /* to the type of a lane, where an element may not fit that */
    int registers;                /* of a vector that takes several registers: a form with `$l` is printed for each */
};

extern const struct dialect arm_bytes;

void print_dialect(struct text *out, const struct block *block, const struct vector_mode *mode);

#endif
