/* What the front end gives: a graph, with what reports and messages need to know of where it came from. A spec of one
 * layer gives one too. */
#ifndef CONVGEN_FRONT_NETWORK_NETWORK_H
#define CONVGEN_FRONT_NETWORK_NETWORK_H

#include "front/resolve/resolve.h"
#include "graph/build.h"
#include "graph/passes/image.h"
#include "graph/passes/streaming.h"

struct network {
    struct graph graph;
    char name[MAX_NAME_LENGTH + 1]; /* may be empty */
    struct layer **specs;           /* that its windows point at */
    int spec_count;
    struct warnings warnings;
    struct text files; /* that were read for it, each path ending in a NUL */
};

void network_free(struct network *network);

/* An empty layer that the network owns, or NULL if memory runs out. */
struct layer *add_spec(struct network *network);

/* The window of a resolved layer, after its history if it is a stream. The layer must outlast the graph. */
int build_layer(struct builder *b, const struct layer *layer, const struct geometry *geometry, bool is_dense,
                const int inputs[WINDOW_ADDEND]);

/* The graph of that layer alone, which borrows its weights. Free it either way. */
bool layer_graph(const struct layer *layer, const struct geometry *geometry, struct graph *graph, convgen_error *error);

/* A window as its spec would be, now that the passes have changed it. It borrows all that it points at. */
struct layer layer_of_node(const struct graph *graph, const struct node *node);

#endif
