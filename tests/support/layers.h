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

/* With `weights`, they and any bias are baked in. */
struct text spec_for(const struct naive_layer *layer, const float *weights, const float *bias);

#endif
