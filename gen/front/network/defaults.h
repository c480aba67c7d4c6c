/* What each framework means where a layer of a network does not say. */
#ifndef CONVGEN_FRONT_NETWORK_DEFAULTS_H
#define CONVGEN_FRONT_NETWORK_DEFAULTS_H

#include "front/spec/layer.h"
#include "graph/composites/layers.h"

struct framework_defaults {
    bool channels_last;
    enum rounding rounding;
    bool inputs_first;            /* in a dense layer's weights */
    bool blocks_first;            /* among the channels that a pixel shuffle takes */
    float epsilon;                /* of a batch norm */
    enum coordinates coordinates; /* of a resize to the nearest pixel */
    enum nearest nearest;
    bool divides; /* a resize divides by its scale, or else it multiplies by the inverse */
};

const struct framework_defaults *defaults_of(enum framework framework);

#endif
