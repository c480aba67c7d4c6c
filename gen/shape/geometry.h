/* The resolve stage: each framework's rules reduce to `before` and `output` on every axis, and tensors to sizes and
 * strides. Later stages know nothing of frameworks, padding words or layouts. */
#ifndef CONVGEN_SHAPE_GEOMETRY_H
#define CONVGEN_SHAPE_GEOMETRY_H

#include "spec/layer.h"

enum { MAX_KERNEL = 65536, MAX_TRANSPOSED_STRIDE = 4096, MAX_FILLED_PAD = 65536 };

enum reduction { REDUCE_PRODUCTS, REDUCE_MAX, REDUCE_AVERAGE };

/* forward:     y[o] reads x[o * stride - before + k * dilation] * w[k]
 * transposed:  x[i] * w[k] adds into y[i * stride - before + k * dilation] */
struct axis {
    int64_t input, output, kernel, stride, dilation;
    int64_t before, after; /* transposed: what is cropped; a negative `after` adds outputs */
};

/* All strides are in elements. */
struct tensor_strides {
    int64_t batch, channel, spatial[MAX_SPATIAL_AXES];
};

struct weights_strides {
    int64_t group, output, input, spatial[MAX_SPATIAL_AXES];
};

struct geometry {
    enum reduction reduction;
    bool transposed;
    enum border border;
    bool counts_padding; /* in an average's divisor */
    struct activation activation;

    int rank;
    struct axis axes[MAX_SPATIAL_AXES];
    int64_t batch, groups, group_inputs, group_outputs;
    struct shape input_shape, output_shape, weights_shape; /* a pool's weights have rank 0 */
    struct tensor_strides input, output;
    struct weights_strides weights;

    bool has_bias;
    const float *baked_weights, *baked_bias; /* the layer's own, or NULL */
};

bool resolve_geometry(const struct layer *layer, struct geometry *geometry, struct warnings *warnings,
                      convgen_error *error);

/* The distance that a dilated kernel covers. */
static inline int64_t axis_span(const struct axis *axis) {
    return (axis->kernel - 1) * axis->dilation + 1;
}

/* Counts padded taps too, as the frameworks' profilers do; for a pool, the taps. Saturates. */
int64_t multiply_adds(const struct geometry *geometry);

#endif
