/* Layers whose sums are long enough to drift. */
#ifndef CONVGEN_TESTS_SUMS_H
#define CONVGEN_TESTS_SUMS_H

#include "support/trials.h"

/* Adds each layer `draws` times: with the planner's schedule, and then with drawn ones. */
void add_long_sums(struct trials *trials, int draws);

/* The shortest such sums, with no loops. */
void add_unrolled_long_sums(struct trials *trials);

#endif
