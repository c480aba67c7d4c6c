/* Takes a chain down a band of its rows, strip by strip. It says which rows each member computes in each, and which
 * rows the line buffers hold. */
#ifndef CONVGEN_PROGRAM_SWEEP_H
#define CONVGEN_PROGRAM_SWEEP_H

#include "program/rows.h"

struct line_buffer {
    int64_t first, end; /* the rows that it holds */
    struct range moved; /* its rows, counted from its start, that go to the front before the strip */
    bool has_kept_rows; /* from one strip to the next, so far */
};

struct row_sweep {
    const struct chain *chain;
    int64_t strip_rows;
    struct range rows[MAX_MEMBERS]; /* in the strip at hand */
    int64_t ends[MAX_MEMBERS];      /* where each member stops in this band */
    struct line_buffer lines[MAX_CHAIN_TENSORS];
};

/* The last member's rows, in one of `bands` near-equal bands. */
struct range band_rows(const struct chain *chain, int band, int bands);

/* Written as `for (struct row_sweep sweep = begin_sweep(...); next_strip(&sweep);)`. */
struct row_sweep begin_sweep(const struct chain *chain, struct range band, int64_t strip_rows);
bool next_strip(struct row_sweep *sweep);

#endif
