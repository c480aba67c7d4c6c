/* Divides the steps into paced groups and lone steps, so that they take the least time within a budget of bytes. */
#ifndef CONVGEN_PROGRAM_RAM_PARTITION_H
#define CONVGEN_PROGRAM_RAM_PARTITION_H

#include "program/ram/prices.h"

enum { NOT_PACED = -1 };

/* The last stretch of the best partition of the steps before some step. */
struct stretch {
    double cycles; /* of all those steps; DBL_MAX if they do not fit */
    int first_step, pace;
};

struct partition {
    struct prices *prices;
    int64_t budget;
    struct stretch *ending_at; /* the caller's, with one more than there are steps */
};

/* Gives the cycles, or DBL_MAX if nothing fits. */
double find_partition(struct partition *partition, int64_t budget);

/* What a step of the stretch that ends at `end` gets, for all of its parts. */
int64_t scratch_in_partition(const struct partition *partition, int end, int step);

#endif
