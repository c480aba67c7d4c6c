/* Gives the inputs of a concat a home in its result, so that they are written there and need no copy. The layout then
 * takes each home whose strides suit the step that writes it. */
#include "program/passes.h"

#include <stdlib.h>

/* Whether its step can write with gaps. One that adds to its output must be free to write over the addend. */
static bool can_be_housed(const struct graph *graph, int value) {
    for (int i = 0; i < graph->output_count; i++)
        if (graph->outputs[i] == value) return false;
    if (graph->values[value].producer == NO_NODE) return false;
    const struct node *node = &graph->nodes[graph->values[value].producer];
    switch (node->kind) {
    case NODE_WINDOW: return !node->window.is_dense && node->inputs.at[WINDOW_ADDEND] == NO_VALUE;
    case NODE_ELEMENTWISE:
    case NODE_LOOK_UP:
    case NODE_RESAMPLE:
    case NODE_PAD: return true;
    case NODE_CONCAT: return !node->rolls;
    default: return false;
    }
}

/* It goes backwards. Where each concat repeats the inputs of the one before it, as in a DenseNet, the largest then gets
 * them all, and the others are views of it. A result that is in use for longer may need more memory, so there are no
 * homes where RAM comes first. */
bool find_homes(struct program *program, const struct options *options, convgen_error *error) {
    const struct graph *graph = program->graph;
    if (needs_least_ram(options)) return true;
    struct home *homes = program->homes = calloc((size_t)graph->value_count, sizeof *homes);
    if (!homes) return OUT_OF_MEMORY(error);
    for (int index = graph->node_count - 1; index >= 0; index--) {
        const struct node *node = &graph->nodes[index];
        int64_t start = 0;
        for (int i = 0; node->kind == NODE_CONCAT && !node->rolls && i < node->inputs.count; i++) {
            int value = node->inputs.at[i];
            if (!homes[value].concat && can_be_housed(graph, value)) homes[value] = (struct home){node, start};
            start += graph->values[value].shape.sizes[node->axis];
        }
    }
    return true;
}
