/* A group is a run of steps that go through their tensors together, a strip of rows at a time. What they hand to each
 * other then stays in the cache, and takes only a line buffer: the rows that are still needed. Nothing is computed
 * twice, but at the seams where threads divide the rows into bands.
 *
 * A portion is one of those steps over a few rows. It is a step too, which the group's strips call as often as they
 * need it. The members themselves are neither planned nor written. */
#ifndef CONVGEN_PROGRAM_GROUP_H
#define CONVGEN_PROGRAM_GROUP_H

#include "kernel/tensor_ref.h"

enum { NO_GROUP = -1, MAX_MEMBERS = 12 };

/* For each of the portion's refs: its offset, and how far that moves from one repeat of the strip to the next. */
struct strip_call {
    int portion;
    int64_t offsets[MAX_REFS], advances[MAX_REFS];
};

struct strip {
    int band, first_call, call_count;
    int64_t repeats;
};

struct group {
    int first_step, last_step; /* all of it runs as the last */
    int bands;
    int64_t strip_rows; /* of the last step's output */
    int scratch;        /* a buffer that its kernels share, with a slot for each band; or NO_BUFFER */
    struct strip *strips;
    struct strip_call *calls;
    int strip_count, call_count;
};

#endif
