/* Finds a node's entry among the operators of its model's format. */
#include "front/import/convert.h"

struct conversion at_node(const struct conversion *c, json_t *node) {
    struct conversion turned = *c;
    turned.node = node;
    bool is_call = json_object_get(c->graph->bodies, text_at(node, "function")) != NULL;
    turned.entry = is_call ? &function_call : find_operator(c->graph, text_at(node, "op"));
    if (json_object_get(c->graph->supplied, text_at(node, "op"))) turned.entry = &supplied_operator;
    return turned;
}
