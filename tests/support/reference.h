/* The naive reference: one output at a time, in double, from the definitions. It shares no code with the generator. */
#ifndef CONVGEN_TESTS_REFERENCE_H
#define CONVGEN_TESTS_REFERENCE_H

#include <stdbool.h>

enum naive_op { CONV, CONV_TRANSPOSE, MAX_POOL, AVERAGE_POOL };
enum naive_fill { ZEROS, REFLECT, REPLICATE, CIRCULAR };

/* LEAKY has a slope of 0.125, and CLIP the bounds -0.5 and 0.75. */
enum naive_activation { IDENTITY, RELU, RELU6, SIGMOID, TANH, HARD_SWISH, SILU, LEAKY, CLIP, ACTIVATIONS };

enum naive_numbers { FLOATS, SIGNED_BYTES, UNSIGNED_BYTES };
enum naive_rounding { TWICE, ONCE, IN_FLOATS };

/* All zeros in a float layer. In an integer one, the tensors' floats are the stored whole numbers. */
struct naive_integers {
    enum naive_numbers input, weights;
    bool raw;
    enum naive_rounding rounding;
    int input_zero, weights_zero, output_zero;
    float input_scale, weights_scale, output_scale;
    float scale_growth; /* of the weights' scale from channel to channel, for the first 64; 0 if all have the same */
};

struct naive_axis {
    long input, output, kernel, stride, dilation, before, after;
};

struct naive_layer {
    enum naive_op op;
    enum naive_fill fill;
    enum naive_activation activation;
    bool channels_last, has_bias, counts_padding;
    int rank;
    long batch, inputs, outputs, groups;
    struct naive_axis axes[3];
    char weights_layout[6]; /* as a spec gives it */
    struct naive_integers integers;
};

long naive_input_count(const struct naive_layer *layer);
long naive_output_count(const struct naive_layer *layer);

/* Returns the count, which is 0 for a pool. */
long naive_weights_shape(const struct naive_layer *layer, long shape[5]);

float naive_weights_scale(const struct naive_integers *integers, long channel);

double naive_activate(enum naive_activation activation, double value);
void naive_compute(const struct naive_layer *layer, const float *input, const float *weights, const float *bias,
                   double *output);

#endif
