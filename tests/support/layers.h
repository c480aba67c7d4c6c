/* Seeded random layers, and the spec that says the same as a naive layer. */
#ifndef CONVGEN_TESTS_LAYERS_H
#define CONVGEN_TESTS_LAYERS_H

#include "base/text.h"
#include "support/reference.h"

struct dice {
    uint64_t state;
};

/* The stream differs with $CONVGEN_TEST_SEED, for searching beyond the fixed cases. */
struct dice seeded_dice(uint64_t seed);

/* From `least` to `most`, both included. */
long roll(struct dice *dice, long least, long most);

/* Short binary fractions between -1 and 1. The caller frees them. */
float *random_values(struct dice *dice, long count);

/* Sets every axis's `output` from the rest, by PyTorch's rules. False if the layer would be refused. */
bool size_outputs(struct naive_layer *layer, bool ceil_mode);

struct naive_layer random_layer(struct dice *dice, long most_multiply_adds);

/* Makes it an integer layer of any kind, with scales that spread its outputs over their range. */
void quantise(struct naive_layer *layer, struct dice *dice);

/* A 1-D layer with as many outputs as inputs, and an axis for it that is padded by half the kernel. */
struct naive_layer line_layer(enum naive_op op, long channels, long groups, struct naive_axis axis);
struct naive_axis same_axis(long input, long kernel);

/* With `weights`, they and any bias are baked in. */
struct text spec_for(const struct naive_layer *layer, const float *weights, const float *bias);

#endif
