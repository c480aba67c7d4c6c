/* The packing of weights and bias, as strided copies. The generator runs them to bake weights in, and prints them as
 * the kernel's `_pack`. */
#ifndef CONVGEN_PLAN_PACKING_H
#define CONVGEN_PLAN_PACKING_H

#include "plan/schedule.h"

enum { MAX_PACK_LOOPS = 5 + ROLE_COUNT, MAX_PACK_COPIES = 2 };

struct pack_loop {
    const char *index;
    int64_t count, from, to;
};

struct pack_copy {
    int64_t from, to;
    int loop_count;
    struct pack_loop loops[MAX_PACK_LOOPS]; /* outermost first */
};

/* Returns how many there are: one for the whole blocks, and one for a last, narrower block. */
int pack_copies(const struct schedule *schedule, bool of_bias, struct pack_copy copies[MAX_PACK_COPIES]);

/* The layer's baked weights and bias, packed; NULL if memory runs out. The caller frees them. */
float *pack_baked_weights(const struct schedule *schedule);

#endif
