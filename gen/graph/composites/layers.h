/* The composites among a convolutional network's usual layers. Like all in this folder, each is only calls of the
 * builder, so no later stage knows of it. */
#ifndef CONVGEN_GRAPH_COMPOSITES_LAYERS_H
#define CONVGEN_GRAPH_COMPOSITES_LAYERS_H

#include "graph/build.h"

/* The same numbers in another element type. It makes no node for the type that the input has. */
int build_convert(struct builder *b, int input, struct element_type type);

/* The same for an input of a concat. */
int build_joinable(struct builder *b, int input, struct element_type type);

/* An expression of two operands of any types. Unless it has an exact form on their bytes, it goes through floats. */
int build_arithmetic(struct builder *b, const struct expr *expr, int first, int second, struct element_type type);

/* input * factors + shifts, and then the activation. A batch norm comes down to this. */
int build_scale_and_shift(struct builder *b, int input, int factors, int shifts, const struct activation *activation);

/* Of a 2-D input. `blocks_first` says whether a pixel's place in its block is the outer part of the channel. */
int build_pixel_shuffle(struct builder *b, int input, int64_t factor, bool channels_last, bool blocks_first);

/* For a stream: gives the input after the last `frames` of earlier calls, which a state keeps. */
int build_history(struct builder *b, int input, int axis, int64_t frames);
int build_last_frames(struct builder *b, int input, int axis, int64_t frames);

/* Each state takes its next value, once the graph has its outputs. Until then all hold what the last call left. */
void build_updates(struct builder *b, struct ids states, int *nexts);

/* Where a resized pixel lies among the given ones, and which of those is then the nearest. */
enum coordinates { HALF_PIXEL, PYTORCH_HALF_PIXEL, ALIGN_CORNERS, ASYMMETRIC, CENTRES, SYMMETRIC, CROPPED };
enum interpolation { NEAREST, LINEAR, CUBIC };
enum nearest { TIES_DOWN, TIES_UP, FLOOR, CEIL };

struct resizing {
    struct shape shape;
    float scales[MAX_RANK];
    enum interpolation interpolation;
    enum coordinates coordinates;
    enum nearest nearest;
    bool divides;  /* by the scale, or else it multiplies by the inverse */
    bool by_sizes; /* that inverse is the ratio of the sizes */

    bool antialiases;      /* the filter widens as the image shrinks */
    bool excludes_outside; /* taps beyond an edge are dropped, and do not repeat the edge */
    float cubic_factor;

    /* For CROPPED: the region's ends as shares of each axis, and what lies outside the image. */
    float starts[MAX_RANK], ends[MAX_RANK], filling;
};

int build_resize(struct builder *b, int input, const struct resizing *how);

#endif
