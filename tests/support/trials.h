/* Compiles generated kernels, runs them between guard pages, and compares them with the naive reference. */
#ifndef CONVGEN_TESTS_TRIALS_H
#define CONVGEN_TESTS_TRIALS_H

#include "support/generator.h"
#include "support/layers.h"

struct trial {
    struct naive_layer layer;
    const char *spec; /* NULL for the spec that says the same as the layer */
    bool baked, full_unroll;
    bool any_schedule;           /* one drawn from all that the layer allows, in place of the planner's */
    bool prefers_patches;        /* that draw is from the schedules with patches, if there are any */
    const struct choice *choice; /* or else this very one */
    int threads;                 /* 0 is 1 */

    /* If set, these stand in for random values. With them each output must be right to its own size. */
    const float *input, *weights;
};

/* The kernels share one file, which compiles much faster than many. */
void run_trials(const struct trial *trials, int count, const struct target *target, struct dice *dice);

/* The same through the library and libtcc. */
void run_jit_trials(const struct trial *trials, int count, const struct target *target, struct dice *dice);

#endif
