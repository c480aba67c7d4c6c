/* The memory that a chain takes when it runs in strips. */
#ifndef CONVGEN_PROGRAM_FOOTPRINT_H
#define CONVGEN_PROGRAM_FOOTPRINT_H

#include "program/sweep.h"

struct footprint {
    int64_t line_bytes[MAX_CHAIN_TENSORS]; /* in each band; 0 unless the tensor is inner */
    bool outlasts_strips[MAX_CHAIN_TENSORS];
    int output; /* the buffer that may overlap one of the inputs, or NO_BUFFER */
    struct overlap overlap;
    int64_t calls, moved_bytes;
};

struct footprint measure_footprint(const struct chain *chain, int bands, int64_t strip_rows);

/* Gives the chain's buffers the sizes, lifetimes and overlap that they have in a group. */
void apply_footprint(struct program *program, const struct chain *chain, int bands, const struct footprint *footprint);

#endif
