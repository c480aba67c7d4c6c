/* A float convolution's weights and bias, as integers. */
#ifndef CONVGEN_TOOLS_QUANTIZE_WEIGHTS_H
#define CONVGEN_TOOLS_QUANTIZE_WEIGHTS_H

#include "graph/graph.h"

#include <jansson.h>

struct integer_weights {
    struct tensor weights, bias; /* the former in the layout that it had */
    float *scales;               /* of each output channel */
};

/* `means` lists that of each input channel, or is NULL. The caller frees the three arrays either way. False if memory
 * runs out. */
bool quantize_weights(const struct graph *graph, const struct node *node, float input_scale, const json_t *means,
                      struct integer_weights *result);

#endif
