/* A convolution or a pool as front/resolve gives it: `before` and `output` on every axis, and tensors as sizes and
 * strides. It holds nothing of frameworks, padding words or layouts. */
#ifndef CONVGEN_GRAPH_GEOMETRY_H
#define CONVGEN_GRAPH_GEOMETRY_H

#include "base/border.h"
#include "base/element_type.h"
#include "base/tensor.h"
#include "expr/quantised.h"

enum { MAX_KERNEL = 65536, MAX_TRANSPOSED_STRIDE = 4096, MAX_FILLED_PAD = 65536, MAX_AVERAGED = 1 << 21 };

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

/* Counts are in frames, which run along `dimension` of the input and the output. */
struct stream {
    struct shape block; /* the input of one call; rank 0 if the layer is no stream */
    int dimension;
    int64_t history; /* of the input, that a block's outputs reach back to */
};

struct geometry {
    enum reduction reduction;
    bool transposed;
    enum border border;
    bool counts_padding; /* in an average's divisor */

    /* From a sum, its first operand, to the output. Its second operand is what the output holds before, which needs the
     * channels innermost. In an integer layer it only clamps, and `output_bounds` is what is left of it. */
    struct expr epilogue;
    int own_result; /* the term at which the layer itself ends. Any after that are those of maps which it took in */

    int rank;
    struct axis axes[MAX_SPATIAL_AXES];
    int64_t batch, groups, group_inputs, group_outputs;
    struct shape input_shape, output_shape, weights_shape; /* a pool's weights have rank 0 */
    struct tensor_strides input, output;
    struct weights_strides weights;

    bool has_bias;
    const void *baked_weights, *baked_bias; /* the layer's own, or NULL */
    struct stream stream;

    struct quantization quantization;
    struct bounds output_bounds;
    double largest_ratio; /* of channel_ratio() */
};

static inline bool accumulates(const struct geometry *geometry) {
    return reads_operand(&geometry->epilogue, 1);
}

/* An epilogue's head takes in the addend, if there is one. Its tail goes on from there, as its first operand. */
struct expr epilogue_head(const struct expr *epilogue);
struct expr epilogue_tail(const struct expr *epilogue);

/* That which the layer itself ends with, or none. */
struct activation own_activation(const struct geometry *geometry);

/* Makes it the whole epilogue. A layer's own bounds have their ties rounded away from zero, whatever its rounding. */
void set_activation(struct geometry *geometry, const struct activation *activation, enum rounding rounding);

static inline bool is_streamed(const struct geometry *geometry) {
    return geometry->stream.block.rank > 0;
}

/* For a stream: a layer that is none, whose input is the history and then the block. */
struct geometry joined_geometry(const struct geometry *geometry);

/* What an integer layer's sums are multiplied by, in its framework's precision. */
double channel_ratio(const struct quantization *all, int64_t channel);

/* From an integer convolution's sum to its output, less the zero point and before the bounds. It is a chain of ops that
 * each take a constant. The ops are the same for every channel, and there are none if the layer scales nothing. */
struct expr requantisation(const struct geometry *geometry, int64_t channel);

/* As "conv" or "max_pool". */
const char *window_name(const struct geometry *geometry);

/* Those of a tensor in C order, whose first axis is the batch. */
struct tensor_strides dense_strides(const struct shape *shape, bool channels_last);

/* The most that either side of an axis of this size can be padded by. */
int64_t widest_pad(enum border border, int64_t size);

/* The distance that a dilated kernel covers. */
static inline int64_t dilated_size(const struct axis *axis) {
    return (axis->kernel - 1) * axis->dilation + 1;
}

/* Counts padded taps too, as the frameworks' profilers do; for a pool, the taps. Saturates. */
int64_t multiply_adds(const struct geometry *geometry);

#endif
