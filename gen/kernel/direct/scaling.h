/* An integer layer's requantisation as a tile runs it: a few vector instructions, whose constants are packed with the
 * weights, since they differ from channel to channel. */
#ifndef CONVGEN_KERNEL_DIRECT_SCALING_H
#define CONVGEN_KERNEL_DIRECT_SCALING_H

#include "graph/geometry.h"
#include "target/instruction.h"

enum { MAX_SCALING_STEPS = 6 };

/* Each step is `sum = opcode(sum, parameter)`, with a parameter for each output channel. */
struct scaling {
    int count;
    struct {
        enum opcode opcode;
        int32_t parameter;
    } steps[MAX_SCALING_STEPS];
};

/* The opcodes are the same for every channel. There are none unless the layer is an integer convolution that scales. */
struct scaling channel_scaling(const struct geometry *geometry, int64_t channel);

/* AVERAGE_FACTOR * sum, through V_MULTIPLY_FLOOR and V_ROUND_UP, is sum / divisor to the nearest whole number. One
 * multiplier errs a little upwards, so that ties go away from zero, and the other so that they go towards it. */
enum { AVERAGE_FACTOR = 4 };

struct reciprocal {
    int32_t away, towards, shift;
};

struct reciprocal reciprocal_of(int64_t divisor);

#endif
