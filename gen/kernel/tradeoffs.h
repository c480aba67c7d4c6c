/* What a kernel's time is for each amount of scratch. */
#ifndef CONVGEN_KERNEL_TRADEOFFS_H
#define CONVGEN_KERNEL_TRADEOFFS_H

#include "kernel/schedule.h"

enum { MAX_TRADEOFFS = 16 };

/* From the least scratch up. Each is what the planner picks from there on. */
struct tradeoffs {
    int count;
    struct tradeoff {
        int64_t bytes; /* for one part */
        double rank;   /* as the planner sees it, with its penalties */
        double cycles;
    } at[MAX_TRADEOFFS];
};

/* There are none if the layer has no schedule, and then plan_schedule() says why. */
struct tradeoffs find_tradeoffs(const struct stencil *stencil, struct options options);

/* The best that has at most so many bytes, or NULL. */
const struct tradeoff *best_within(const struct tradeoffs *tradeoffs, int64_t bytes);

/* What --optimize ram may cost, as a multiple of the time with no limit. */
#define TIME_FOR_LEAST_RAM 1.15

/* Sets the lowest limit on a layer's scratch that costs no more than that. */
void limit_to_least_scratch(const struct stencil *stencil, struct options *options);

#endif
