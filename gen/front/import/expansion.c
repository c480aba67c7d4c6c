#include "front/import/expansion.h"

#include <string.h>

enum { ROOM_PER_NODE = 128 };

json_t *inner_name(const struct conversion *c, const char *name) {
    c->graph->room -= c->graph->room > 0 ? (int64_t)strlen(name) / ROOM_PER_BYTE : 0;
    return json_sprintf("%s@%d", name, c->serial);
}

bool add_node(struct conversion *c, json_t *node) {
    if (!add_to(c->graph, c->expansion, node)) return false;
    return use_room(c->graph, ROOM_PER_NODE + (int64_t)count_at(node, "inputs") + (int64_t)count_at(node, "outputs")) ||
           REFUSE(c->error, "it unrolls into far too many nodes for a file of this size");
}

bool add_new_node(struct conversion *c, const char *op, json_t *inputs, json_t *outputs, json_t *attributes) {
    return add_node(c, json_pack("{ss sO so so so}", "op", op, "name", json_object_get(c->node, "name"), "inputs",
                                 inputs, "outputs", outputs, "attributes", attributes));
}
