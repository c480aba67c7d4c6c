/* Chooses a tensor's scale and zero point from the values that it takes. Those go by twice: for their extremes, and
 * then for a histogram between them. */
#ifndef CONVGEN_TOOLS_QUANTIZE_RANGES_H
#define CONVGEN_TOOLS_QUANTIZE_RANGES_H

#include "base/element_type.h"
#include "base/tensor.h"

enum { HISTOGRAM_BINS = 2048 };

/* It starts as zeros. The range always has 0 in it, since padding needs that. */
struct histogram {
    float least, most;
    int64_t counts[HISTOGRAM_BINS];
};

/* False if a value is not finite. */
bool note_extremes(struct histogram *histogram, const float *values, int64_t count);
void note_counts(struct histogram *histogram, const float *values, int64_t count);

/* Adds each channel's mean to `means`. The channels lie along that axis. */
void add_means(double *means, const float *values, const struct shape *shape, int axis);

/* The int8 type that covers the range; and the one with the least squared error, which may cut off rare extremes. */
struct element_type covering_type(double least, double most);
struct element_type closest_type(const struct histogram *histogram);

#endif
