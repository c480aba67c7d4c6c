/* The packing of an integer layer. templates/integer_pack.c.in does the same in the kernel's `_pack`.
 *
 * First come the int32 rows of each block of channels: the bias, and one row for each step of the scaling. Then comes
 * each block's panel. It holds each row of taps and phase in turn, in steps of the mode's dot product. */
#ifndef CONVGEN_KERNEL_DIRECT_PANELS_H
#define CONVGEN_KERNEL_DIRECT_PANELS_H

#include "kernel/schedule.h"

struct tap_axis {
    int64_t count, stride;
};

/* It points at nothing, so it can outlive its schedule. */
struct panels {
    struct packing packing;
    int64_t lanes, step, depth;
    int64_t block;     /* channels */
    bool joins_groups; /* in a block, or else each group starts a new one */

    enum type given;
    int32_t shift; /* what is taken off a given weight */
    int64_t groups, outputs, inputs;
    struct weights_strides strides;
    int64_t origin, tap_step;
    struct tap_axis outer[MAX_OUTER_AXES], inner;
    struct tap_axis stack; /* the rows that lie within each tap of a run */

    int64_t tap_rounding;     /* a tap's weights fill a multiple of this */
    int32_t input_zero_point; /* which each run's correction takes off, if there is one */
};

struct panels make_panels(const struct schedule *schedule);

/* These two fill different parts of zeroed memory. The bias may be NULL. */
void pack_scalings(const struct panels *panels, const struct geometry *geometry, int32_t *words);
void pack_integers(const struct panels *panels, const void *weights, const int32_t *bias, int32_t *words);

#endif
