/* A group is a run of steps that go through their tensors together, a strip of rows at a time. What they hand to each
 * other then stays in the cache, and takes only a line buffer: the rows that are still needed. Nothing is computed
 * twice, but at the seams where threads divide the rows into bands.
 *
 * A portion is one of those steps over a few rows. It is a step too, which the group's strips call as often as they
 * need it. The members themselves are neither planned nor written.
 *
 * A group for the cache has its first members run as far ahead as the last one's strip needs. A group that is to save
 * RAM is paced: no member computes more than a strip's rows at a time, so the line buffers are as short as they can be.
 * It has one band, its output may overlap its input, and it may end in a reduction. */
#ifndef CONVGEN_PROGRAM_GROUP_H
#define CONVGEN_PROGRAM_GROUP_H

#include "kernel/tensor_ref.h"

enum { NO_GROUP = -1, MAX_MEMBERS = 32 };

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
    bool is_paced;
    int64_t strip_rows; /* of the last step's output */
    int scratch;        /* unless it is paced, a buffer that its kernels share, with a slot for each band */
    struct strip *strips;
    struct strip_call *calls;
    int strip_count, call_count;
};

#endif
