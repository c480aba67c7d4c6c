/* The packing of weights for patches. A filter is one piece's taps in one phase, for one input and one output channel;
 * each is transformed in double precision, and leaves one value in the panels of every point. */
#ifndef CONVGEN_KERNEL_WINOGRAD_WEIGHT_TRANSFORM_H
#define CONVGEN_KERNEL_WINOGRAD_WEIGHT_TRANSFORM_H

#include "kernel/schedule.h"

/* It points at nothing, so it can outlive its schedule. */
struct filters {
    struct bundling bundling;
    struct weights_strides strides;
    int64_t origin, groups, inputs, outputs;
    int64_t first_panel, block, panel, point; /* a block's width; the floats of a block, and of a point */
};

struct filters make_filters(const struct schedule *schedule);

/* Where a filter's tap lies among the weights of its two channels, or -1 if it is past the kernel's end. Phases and
 * pieces are counted over all axes, and the tap over the two transformed ones. */
int64_t filter_tap(const struct filters *filters, int64_t phase, int64_t piece, int tap);

/* `panels` must be zeroed. */
void transform_filters(const struct filters *filters, const float *weights, float *panels);

#endif
