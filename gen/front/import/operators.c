/* Finds a node's entry among the operators of its model's format. */
#include "front/import/convert.h"

struct conversion at_node(const struct conversion *c, json_t *node) {
    struct conversion turned = *c;
    turned.node = node;
    turned.entry = find_operator(c->graph, text_at(node, "op"));
    return turned;
}
