/* A float convolution's weights and bias, as integers. */
#ifndef CONVGEN_TOOLS_QUANTIZE_WEIGHTS_H
#define CONVGEN_TOOLS_QUANTIZE_WEIGHTS_H

#include "graph/graph.h"

struct integer_weights {
    struct tensor weights, bias; /* the former in the layout that it had */
    float *scales;               /* of each output channel */
};

/* The caller frees the three arrays either way. False if memory runs out. */
bool quantize_weights(const struct graph *graph, const struct node *node, float input_scale,
                      struct integer_weights *result);

#endif
