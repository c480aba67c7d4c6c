/* What the resolve stage gives: `before` and `output` on every axis, and tensors as sizes and strides. It holds nothing
 * of frameworks, padding words or layouts. */
#ifndef CONVGEN_GRAPH_GEOMETRY_H
#define CONVGEN_GRAPH_GEOMETRY_H

#include "base/activation.h"
#include "base/border.h"
#include "base/element_type.h"
#include "base/tensor.h"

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

/* What `_push` buffers between calls, for a layer or a network. */
struct framing {
    struct shape block, output;
    struct element_type input_element_type, output_element_type;
    int dimension;
    int64_t history; /* frames of input that it keeps ahead of the block */
};

struct geometry {
    enum reduction reduction;
    bool transposed;
    enum border border;
    bool counts_padding; /* in an average's divisor */
    bool accumulates;    /* what the output holds is added before the activation; only with its channels innermost */
    struct activation activation;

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
    int32_t least_output, most_output; /* all that is left of an integer layer's activation */
    double largest_ratio;              /* of channel_ratio() */
};

static inline bool is_streamed(const struct geometry *geometry) {
    return geometry->stream.block.rank > 0;
}

/* What the kernel computes: for a stream, a layer whose input is the history and then the block. */
struct geometry joined_geometry(const struct geometry *geometry);

struct framing layer_framing(const struct geometry *geometry);

/* The fewest frames of input that give whole frames of output, and how many those are. */
int64_t frames_in(const struct framing *framing);
int64_t frames_out(const struct framing *framing);

/* In frames of output, where blocks are buffered. */
int64_t framing_latency(const struct framing *framing);

/* What an integer layer's sums are multiplied by, in its framework's precision. */
double channel_ratio(const struct quantization *all, int64_t channel);

/* All that is left of an activation that only clamps, for an integer output. */
void quantised_bounds(const struct element_type *output, const struct activation *activation, int32_t *least,
                      int32_t *most);

/* The distance that a dilated kernel covers. */
static inline int64_t axis_span(const struct axis *axis) {
    return (axis->kernel - 1) * axis->dilation + 1;
}

/* Counts padded taps too, as the frameworks' profilers do; for a pool, the taps. Saturates. */
int64_t multiply_adds(const struct geometry *geometry);

#endif
