#include "front/import/outline.h"

#include "base/array.h"
#include "front/import/convert.h"

#include <limits.h>

struct outlined_node {
    const struct operator_entry *entry; /* NULL if it is not supported */
    bool has_input;
    bool is_computed; /* its result is sure to be no constant */
    bool is_needed, may_be_fused;
};

struct outlined_input {
    int node, producer;
};

bool needs_outline(const struct model_graph *graph, size_t nodes) {
    return nodes > MAX_NODES && nodes < INT_MAX - FIRST_NODE_SOURCE && !graph->will_change;
}

int outline_node(struct outline *outline, const char *op) {
    struct outlined_node node = {.entry = find_operator(outline->graph, op)};
    outline->failed = outline->failed || !APPEND(outline->nodes, outline->node_count, node);
    return outline->failed ? UNKNOWN_SOURCE : FIRST_NODE_SOURCE + outline->node_count - 1;
}

static struct outlined_node *producer_of(const struct outline *outline, int source) {
    return source >= FIRST_NODE_SOURCE ? &outline->nodes[source - FIRST_NODE_SOURCE] : NULL;
}

/* Whether the node's result is computed if its next input is. */
static bool follows_next_input(const struct outlined_node *node) {
    if (!node->entry || node->entry->convert == fold_shape) return false;
    return !node->has_input || (node->entry->traits & MAKES_NODE);
}

static bool is_onnx_op(const struct outlined_node *node, const char *op) {
    return node->entry && strcmp(node->entry->name, op) == 0;
}

void outline_input(struct outline *outline, int source) {
    if (outline->failed) return;
    struct outlined_node *node = &outline->nodes[outline->node_count - 1], *producer = producer_of(outline, source);
    if (follows_next_input(node)) node->is_computed |= producer ? producer->is_computed : source == MODEL_INPUT;
    node->has_input = true;
    if (!producer) return;
    producer->may_be_fused |= is_onnx_op(producer, "Relu") && is_onnx_op(node, "QuantizeLinear");
    struct outlined_input reading = {outline->node_count - 1, source - FIRST_NODE_SOURCE};
    outline->failed = outline->reading_count == INT_MAX || !APPEND(outline->readings, outline->reading_count, reading);
}

void outline_output(struct outline *outline, int source) {
    struct outlined_node *producer = producer_of(outline, source);
    if (producer) producer->is_needed = true;
}

/* Backwards, since a node comes after those that it reads. */
static void find_needed(const struct outline *outline) {
    for (int i = outline->reading_count - 1; i >= 0; i--)
        outline->nodes[outline->readings[i].producer].is_needed |= outline->nodes[outline->readings[i].node].is_needed;
}

static bool makes_a_node(const struct outlined_node *node) {
    return node->is_needed && node->is_computed && (node->entry->traits & MAKES_NODE) && !node->may_be_fused;
}

bool check_outline(struct outline *outline) {
    int count = 0;
    find_needed(outline);
    for (int i = 0; i < outline->node_count; i++) count += makes_a_node(&outline->nodes[i]);
    free(outline->nodes);
    free(outline->readings);
    if (outline->failed) return OUT_OF_MEMORY(outline->graph->error);
    return count <= MAX_NODES || refuse_size((size_t)outline->node_count, outline->graph->error);
}
