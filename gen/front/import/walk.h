/* Converts a model graph's nodes in order. It goes on past one that is refused, so that a refusal can list them all. */
#ifndef CONVGEN_FRONT_IMPORT_WALK_H
#define CONVGEN_FRONT_IMPORT_WALK_H

#include "front/import/blockers.h"

/* False only if it could not go on; the blockers say whether all went well. With a `listing`, each node's outputs join
 * that, and no nodes are fused, so that every tensor is there. */
bool convert_nodes(const struct conversion *c, const json_t *nodes, struct blockers *blockers, json_t *listing);

/* An output may be a constant, which no layer has needed so far. */
bool define_outputs(const struct conversion *c);

/* Adds {"name", "dtype", "shape", "op", "status"} to the listing. What is not known is null. */
bool list_tensor(const struct conversion *c, json_t *listing, const char *name, const char *op, const char *status);

#endif
