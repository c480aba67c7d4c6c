/* Counts the nodes that a model is sure to make in the network. Those that are folded or fused make none. */
#include "import/convert.h"
#include "network/limit.h"

#include <string.h>

struct tally {
    const struct conversion *c;
    json_t *computed; /* the op that makes each tensor that is sure to be no constant */
    int nodes;
};

static bool is_computed(const struct tally *tally, const json_t *node, size_t input) {
    const char *name = name_at(node, "inputs", input);
    return json_object_get(tally->computed, name) || find_value(tally->c->reader, name);
}

static bool reads_computed(const struct tally *tally, const json_t *node, const struct operator_entry *entry) {
    if (entry->convert == fold_shape) return false;
    size_t count = entry->traits & MAKES_NODE ? count_at(node, "inputs") : 1;
    for (size_t i = 0; i < count; i++)
        if (is_computed(tally, node, i)) return true;
    return false;
}

/* In QDQ form, the Relu may be part of the node before it. */
static bool quantises_a_relu(const struct tally *tally, const json_t *node) {
    return strcmp(text_at(node, "op"), "QuantizeLinear") == 0 &&
           strcmp(text_at(tally->computed, name_at(node, "inputs", 0)), "Relu") == 0;
}

static bool count_node(struct tally *tally, const json_t *node) {
    struct graph *graph = tally->c->graph;
    const struct operator_entry *entry = find_operator(graph->framework, text_at(node, "op"));
    if (!entry || !reads_computed(tally, node, entry)) return true;
    if (entry->traits & MAKES_NODE) tally->nodes++;
    if (quantises_a_relu(tally, node)) tally->nodes--;
    const char *output = name_at(node, "outputs", 0);
    return !*output || set_in(graph, tally->computed, output, json_incref(json_object_get(node, "op")));
}

bool check_node_count(const struct conversion *c, const json_t *nodes) {
    if (json_array_size(nodes) <= MAX_NODES) return true;
    struct tally tally = {c, json_object(), 0};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(nodes); i++) ok = count_node(&tally, json_array_get(nodes, i));
    json_decref(tally.computed);
    return ok && (tally.nodes <= MAX_NODES || refuse_size(json_array_size(nodes), c->error));
}
