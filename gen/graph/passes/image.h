/* Has a network take its picture as bytes, with the channels last. */
#ifndef CONVGEN_GRAPH_PASSES_IMAGE_H
#define CONVGEN_GRAPH_PASSES_IMAGE_H

#include "graph/graph.h"

enum { MAX_IMAGE_CHANNELS = 4 };

/* None, one for all channels, or one for each. */
struct channel_numbers {
    int count;
    float at[MAX_IMAGE_CHANNELS];
};

/* The model gets (pixel - mean) * scale. */
struct image_request {
    bool is_wanted;
    struct channel_numbers mean, scale;
};

/* It goes before the other passes, which then fuse what it adds. */
bool take_image(struct graph *graph, const struct image_request *request, convgen_error *error);

#endif
