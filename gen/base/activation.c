#include "base/activation.h"

#include <stddef.h>

/* clang-format off */
const struct word activation_words[] = {
    {"none", ACTIVATION_NONE}, {"linear", ACTIVATION_NONE},
    {"relu", ACTIVATION_RELU},
    {"relu6", ACTIVATION_RELU6},
    {"sigmoid", ACTIVATION_SIGMOID},
    {"tanh", ACTIVATION_TANH},
    {"hard_swish", ACTIVATION_HARD_SWISH}, {"hardswish", ACTIVATION_HARD_SWISH},
    {"silu", ACTIVATION_SILU}, {"swish", ACTIVATION_SILU},
    {"leaky_relu", ACTIVATION_LEAKY_RELU},
    {"clip", ACTIVATION_CLIP},
    {"hard_sigmoid", ACTIVATION_HARD_SIGMOID}, {"hardsigmoid", ACTIVATION_HARD_SIGMOID},
    {"elu", ACTIVATION_ELU},
    {NULL, 0},
};
/* clang-format on */
