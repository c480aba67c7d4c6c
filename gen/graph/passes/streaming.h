/* Turns a network of a fixed length into a stream. */
#ifndef CONVGEN_GRAPH_PASSES_STREAMING_H
#define CONVGEN_GRAPH_PASSES_STREAMING_H

#include "graph/graph.h"

/* What is 0 is left to the network. */
struct stream_request {
    bool is_wanted;
    int axis;
    int64_t block;
};

/* It needs the pads folded into their convolutions. */
bool make_stream(struct graph *graph, const struct stream_request *request, struct warnings *warnings,
                 convgen_error *error);

#endif
