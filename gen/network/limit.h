/* The limit on a network's size. It is one on nodes, of which a layer may make several, or none. */
#ifndef CONVGEN_NETWORK_LIMIT_H
#define CONVGEN_NETWORK_LIMIT_H

#include "base/error.h"

#include <jansson.h>

/* Refuses a spec's layers if it is plain, without reading them, that they make too many nodes. */
bool check_layer_count(const json_t *layers, convgen_error *error);

/* For a network of so many layers, whose nodes are too many. */
bool refuse_size(size_t layers, convgen_error *error);

#endif
