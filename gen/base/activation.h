/* The functions that a layer may end with. */
#ifndef CONVGEN_BASE_ACTIVATION_H
#define CONVGEN_BASE_ACTIVATION_H

#include "base/words.h"

enum activation_type {
    ACTIVATION_NONE,
    ACTIVATION_RELU,
    ACTIVATION_RELU6,
    ACTIVATION_SIGMOID,
    ACTIVATION_TANH,
    ACTIVATION_HARD_SWISH,
    ACTIVATION_SILU,
    ACTIVATION_LEAKY_RELU,
    ACTIVATION_CLIP,
    ACTIVATION_HARD_SIGMOID,
    ACTIVATION_ELU,
};

struct activation {
    enum activation_type type;
    float alpha;    /* of leaky_relu, elu and hard_sigmoid */
    float beta;     /* of hard_sigmoid */
    float min, max; /* of clip; infinite where there is no bound */
};

static inline bool only_clamps(const struct activation *activation) {
    return activation->type <= ACTIVATION_RELU6 || activation->type == ACTIVATION_CLIP;
}

double activated(const struct activation *activation, double x);

extern const struct word activation_words[];

#endif
