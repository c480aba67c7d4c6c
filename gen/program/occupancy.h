/* Which bytes of the arena are taken at which steps. */
#ifndef CONVGEN_PROGRAM_OCCUPANCY_H
#define CONVGEN_PROGRAM_OCCUPANCY_H

#include "program/timeline.h"

#include <stdbool.h>
#include <stdint.h>

/* Two lifetimes overlap if either starts within the other. So each node of the timeline has the bytes of the buffers
 * that start within it, and of those that last all through it. */
struct occupancy {
    int steps;
    struct ranges *starting, *lasting;
    int64_t patience; /* the ranges that may still be looked up in search of gaps */
};

/* False if memory runs out. Close it either way. */
bool open_occupancy(struct occupancy *occupancy, int steps);
void close_occupancy(struct occupancy *occupancy);

/* Takes the lowest bytes that are free for the whole lifetime. Where thousands of buffers are alive at once, finding
 * every gap would take quadratic time, so it may settle for the bytes above them all. False if memory runs out. */
bool occupy(struct occupancy *occupancy, struct lifetime lifetime, int64_t bytes, int64_t *start);

#endif
