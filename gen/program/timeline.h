/* A binary tree over a program's steps, in which any run of steps is a few nodes. Node n has the children 2n and
 * 2n + 1, and step s is the node `steps` + s. So an array for the nodes has 2 * `steps` entries. */
#ifndef CONVGEN_PROGRAM_TIMELINE_H
#define CONVGEN_PROGRAM_TIMELINE_H

#include <stddef.h>

enum { TIMELINE_LEVELS = 32 };

struct lifetime {
    int first, last; /* steps */
};

struct timeline_nodes {
    int count;
    size_t at[2 * TIMELINE_LEVELS];
};

/* Those that hold the step. */
struct timeline_nodes nodes_above(int steps, int step);

/* Those that make up the lifetime. */
struct timeline_nodes nodes_within(int steps, struct lifetime lifetime);

#endif
