/* The order in which tuning tries schedules. */
#ifndef CONVGEN_TOOLS_TUNE_CANDIDATES_H
#define CONVGEN_TOOLS_TUNE_CANDIDATES_H

#include "kernel/schedule.h"

struct candidate {
    struct choice choice;
    double cycles;
};

struct candidates {
    struct candidate *list; /* the caller frees it */
    size_t count;
    bool failed;
};

/* The cost model's favourites first, with every kind of schedule early on, since the model errs most between kinds. */
struct candidates list_candidates(const struct stencil *stencil, const struct options *options);

enum { MAX_NEIGHBOURS = 8 };

/* The same tile in larger and smaller spans and chunks. Gives how many there are; they may not fit the layer. */
int list_neighbours(const struct schedule *schedule, struct choice neighbours[MAX_NEIGHBOURS]);

#endif
