/* One way to read a layer, right or wrong, and its outputs: one at a time, from the definition. So a reading can be
 * dropped at its first wrong output, and can hold mistakes that no spec could say. */
#ifndef CONVGEN_TOOLS_CHECK_READING_H
#define CONVGEN_TOOLS_CHECK_READING_H

#include "graph/geometry.h"

/* The first three are those of `enum rounding`. */
enum rounding_way { WAY_DOUBLE, WAY_SINGLE, WAY_EVEN, WAY_AWAY, WAY_UP, WAY_TOWARDS_ZERO, WAY_DOWN, WAY_COUNT };

/* A tensor that was transposed where it should not have been: the sizes that it then has, and the stride that each had
 * before. Of rank 0 if it was not. */
struct axis_order {
    struct shape sizes;
    int64_t strides[MAX_DIMENSIONS];
};

struct reading {
    struct geometry geometry;
    unsigned flips; /* a bit for each axis of the kernel */
    enum rounding_way rounding;
    bool divides_by_kernel; /* even where a window hangs over the padding */
    bool pads_with_zero;    /* as stored: it may win a maximum, and is not the zero point */
    bool mirrors_edge;      /* a reflection that repeats the edge */
    bool reverses_channels; /* of the input, as BGR does */
    struct axis_order input, weights, output;
};

/* As they are stored. The bias may be NULL. */
struct operands {
    const void *input, *weights, *bias;
};

/* An output's place, whatever the layout. */
struct spot {
    int64_t image, channel, at[MAX_SPATIAL_AXES];
};

struct reading right_reading(const struct geometry *geometry);

/* From 0 to the output's count. */
struct spot nth_spot(const struct geometry *geometry, int64_t number);
int64_t spot_offset(const struct reading *reading, const struct spot *spot);

/* `bulk`, unless it is NULL, gets the sum of the terms' magnitudes: what a float's error is in proportion to. */
double read_output(const struct reading *reading, const struct operands *operands, const struct spot *spot,
                   double *bulk);

#endif
