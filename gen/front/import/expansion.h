/* For a converter that gives other nodes in place of its own. */
#ifndef CONVGEN_FRONT_IMPORT_EXPANSION_H
#define CONVGEN_FRONT_IMPORT_EXPANSION_H

#include "front/import/convert.h"

/* Under this key, a new node's attributes may hold those of the node that it stands for. It gets the ones that its
 * operator declares, and that it lacks. */
#define OFFERED "offered attributes"

/* The name for a tensor within the expansion. Each conversion of a node has its own. */
json_t *inner_name(const struct conversion *c, const char *name);

/* These take their JSON. A node is paid for from the room, which is what ends a loop or a recursion that never would.
 */
bool add_node(struct conversion *c, json_t *node);
bool add_new_node(struct conversion *c, const char *op, json_t *inputs, json_t *outputs, json_t *attributes);

#endif
