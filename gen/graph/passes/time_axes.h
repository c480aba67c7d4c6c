/* Follows a network's time axis from its inputs, and finds the nodes that can take a few frames at a time. */
#ifndef CONVGEN_GRAPH_PASSES_TIME_AXES_H
#define CONVGEN_GRAPH_PASSES_TIME_AXES_H

#include "graph/graph.h"

enum timing_kind {
    TIMELESS,  /* it does not follow from the signal */
    FRAMEWISE, /* a call computes only its newest frames */
    WINDOWED,  /* a call computes all of it, from as much of the signal as the model takes */
};

struct timing {
    enum timing_kind kind;
    int axis;
    int64_t length;   /* along that axis, in the model */
    int64_t up, down; /* it has `up` frames for every `down` of the signal */
    int64_t padded;   /* so many of its first frames are touched by padding */
};

/* Fills in one for each value. True if the axis is a spatial one of some convolution or pool. */
bool follow_time_axis(const struct graph *graph, int axis, struct timing *timings);

/* The index among a window's spatial axes of one of its tensors' axes. It is negative if that is none. */
int spatial_axis(const struct window *window, int axis);

/* The last frames of the input, which no output reads. It is negative if one reads beyond the end. */
static inline int64_t unread_frames(const struct axis *axis) {
    return axis->input - ((axis->output - 1) * axis->stride - axis->before + dilated_size(axis));
}

#endif
