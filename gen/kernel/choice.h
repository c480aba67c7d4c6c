/* The free decisions for one kernel. The planner searches among them, and a schedule file stores them. */
#ifndef CONVGEN_KERNEL_CHOICE_H
#define CONVGEN_KERNEL_CHOICE_H

#include "base/words.h"
#include "kernel/winograd/patches.h"

enum algorithm { ALGORITHM_DIRECT, ALGORITHM_PATCHES };

/* With dots the lanes hold output channels too, and each adds up several inputs in one step. With pairs each output
 * channel has two lanes, for the even and the odd input channels, so that half a vector of outputs wastes none. */
enum lanes { LANES_CHANNELS, LANES_PIXELS, LANES_INPUTS, LANES_TAPS, LANES_DOTS, LANES_PAIRS, LANES_COUNT };

extern const struct word lanes_words[];

/* What is copied to the scratch, for the tiles to read there. */
enum staging {
    STAGE_NOTHING,
    STAGE_SPAN,    /* a span's input in each row that its taps reach */
    STAGE_REDUCED, /* for a pool: one row, with the maximum or the sum of those rows */
    STAGE_PLANE,   /* all rows of a chunk's input, once for all of its outputs */
    STAGE_STACKED, /* as a span, with the rows side by side in each pixel: a short kernel becomes one long dot product
                    */
    STAGE_WORDS,   /* as a span, in planes of int32: a Cortex-M0 loads only those from a constant offset */
    STAGING_COUNT,
};

/* All else in a schedule follows from it. */
struct choice {
    enum algorithm algorithm;
    int channel_vectors;

    /* Direct: the tiles of a span and the blocks of a chunk, where 0 leaves them to a rule.
     * Patches: the most patches of a bundle, and the vectors of a chunk. */
    int span, chunk;

    /* Direct only. */
    enum lanes lanes;
    int inner; /* the axis that tiles run along */
    int pixel_vectors;
    enum staging staging;

    struct winograd_variant variants[2]; /* patches only: of the last two axes */
};

/* Whether it is one of Winograd's algorithms, which round differently from a direct sum. */
bool is_transformed(const struct choice *choice);

#endif
