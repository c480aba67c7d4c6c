#include "tools/quantize/weights.h"

#include "base/arith.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_BIAS = 1 << 30 };

/* Where the `index`-th weight of an output channel lies. The taps of one input channel follow each other. */
static int64_t weight_offset(const struct geometry *geometry, int64_t channel, int64_t index) {
    const struct weights_strides *strides = &geometry->weights;
    int64_t offset =
        channel / geometry->group_outputs * strides->group + channel % geometry->group_outputs * strides->output;
    for (int axis = geometry->rank - 1; axis >= 0; axis--)
        offset += take_digit(&index, geometry->axes[axis].kernel) * strides->spatial[axis];
    return offset + index * strides->input;
}

/* A channel whose weights are nearly 0 takes a coarser scale, at which its bias still fits. */
static float channel_scale(const struct geometry *geometry, const float *weights, int64_t channel, int64_t count,
                           double bias) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++) largest = larger(largest, fabsf(weights[weight_offset(geometry, channel, i)]));
    return (float)larger(larger(largest / INT8_MAX, fabs(bias) / LARGEST_BIAS), 1e-12);
}

/* Rounding the weights shifts an output's mean, which the bias can take back. */
static double mean_shift(const struct geometry *geometry, const float *weights, const struct integer_weights *rounded,
                         int64_t channel, const json_t *means) {
    int64_t count = shape_count(&rounded->weights.shape) / rounded->bias.shape.sizes[0],
            taps = count / geometry->group_inputs;
    double shift = 0;
    for (int64_t i = 0; i < count && !geometry->transposed; i++) {
        int64_t offset = weight_offset(geometry, channel, i),
                input = channel / geometry->group_outputs * geometry->group_inputs + i / taps;
        double error =
            element_at(rounded->weights.values, TYPE_INT8, offset) * rounded->scales[channel] - weights[offset];
        shift += error * json_real_value(json_array_get(means, (size_t)input));
    }
    return shift;
}

bool quantize_weights(const struct graph *graph, const struct node *node, float input_scale, const json_t *means,
                      struct integer_weights *result) {
    const struct geometry *geometry = &node->window.geometry;
    const struct tensor *given = &graph->constants[input_of(graph, node, WINDOW_WEIGHTS)->constant].tensor;
    const float *weights = given->values, *bias = constant_numbers(graph, node->inputs.at[WINDOW_BIAS]);
    int64_t channels = geometry->groups * geometry->group_outputs, count = shape_count(&given->shape) / channels;
    int8_t *bytes = calloc((size_t)(channels * count), sizeof *bytes);
    int32_t *words = calloc((size_t)channels, sizeof *words);
    float *scales = calloc((size_t)channels, sizeof *scales);
    *result = (struct integer_weights){{given->shape, TYPE_INT8, bytes}, {{1, {channels}}, TYPE_INT32, words}, scales};
    for (int64_t c = 0; bytes && words && scales && c < channels; c++) {
        double steps = bias ? (double)bias[c] / input_scale : 0;
        scales[c] = channel_scale(geometry, weights, c, count, steps);
        for (int64_t i = 0; i < count; i++) {
            int64_t offset = weight_offset(geometry, c, i);
            bytes[offset] = (int8_t)lround((double)weights[offset] / scales[c]);
        }
        words[c] =
            (int32_t)llround((steps - mean_shift(geometry, weights, result, c, means) / input_scale) / scales[c]);
    }
    return bytes && words && scales;
}
