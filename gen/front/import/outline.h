/* Just a model's operators and what each reads: enough to refuse one that is too large, in a fraction of the time that
 * decoding it takes. Nodes that are folded, fused or unused do not count towards the limit. */
#ifndef CONVGEN_FRONT_IMPORT_OUTLINE_H
#define CONVGEN_FRONT_IMPORT_OUTLINE_H

#include "front/import/model_graph.h"

/* A tensor's source is one of these, or what outline_node() gave. A constant's is unknown. */
enum { UNKNOWN_SOURCE, MODEL_INPUT, FIRST_NODE_SOURCE };

/* All zeros at first, but for the graph. A failed allocation sticks. */
struct outline {
    struct model_graph *graph;
    struct outlined_node *nodes;
    struct outlined_input *readings;
    int node_count, reading_count;
    bool failed;
};

/* Whether a model with so many nodes is worth an outline. */
bool needs_outline(const struct model_graph *graph, size_t nodes);

/* Each node in the file's order, followed by its inputs in theirs. Then the model's outputs. */
int outline_node(struct outline *outline, const char *op);
void outline_input(struct outline *outline, int source);
void outline_output(struct outline *outline, int source);

/* Refuses the model if its network is sure to have too many nodes. It frees the outline. */
bool check_outline(struct outline *outline);

#endif
