/* The inputs that no window reads, and the outputs that no input reaches, along one axis. */
#ifndef CONVGEN_TOOLS_EXPLAIN_COVERAGE_H
#define CONVGEN_TOOLS_EXPLAIN_COVERAGE_H

#include "graph/geometry.h"

enum { MAX_SURVEYED = 1 << 24, MAX_LISTED_GAPS = 64 };

struct gaps {
    int64_t count;
    int listed; /* the first stretches, each with both its ends */
    struct {
        int64_t first, last;
    } stretches[MAX_LISTED_GAPS];
};

struct coverage {
    struct gaps unread_inputs, bias_only_outputs;
};

/* False if the axis is longer than MAX_SURVEYED, or memory runs out. */
bool survey_axis(const struct geometry *geometry, int index, struct coverage *coverage);

#endif
