#include "base/activation.h"

#include <math.h>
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

double activated(const struct activation *activation, double x) {
    switch (activation->type) {
    case ACTIVATION_NONE: break;
    case ACTIVATION_RELU: return fmax(x, 0);
    case ACTIVATION_RELU6: return fmin(fmax(x, 0), 6);
    case ACTIVATION_CLIP: return fmin(fmax(x, activation->min), activation->max);
    case ACTIVATION_SIGMOID: return 1 / (1 + exp(-x));
    case ACTIVATION_TANH: return tanh(x);
    case ACTIVATION_HARD_SWISH: return x * fmin(fmax(x + 3, 0), 6) / 6;
    case ACTIVATION_SILU: return x / (1 + exp(-x));
    case ACTIVATION_LEAKY_RELU: return x < 0 ? activation->alpha * x : x;
    case ACTIVATION_HARD_SIGMOID: return fmin(fmax(activation->alpha * x + activation->beta, 0), 1);
    case ACTIVATION_ELU: return x < 0 ? activation->alpha * expm1(x) : x;
    }
    return x;
}
