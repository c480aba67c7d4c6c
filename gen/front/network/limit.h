/* The limits on a network's size. One is on nodes, of which a layer may make several, or none. The other is on memory
 * that grows with the layers but not with the file: index tables, values for each channel, and copies of weights. */
#ifndef CONVGEN_FRONT_NETWORK_LIMIT_H
#define CONVGEN_FRONT_NETWORK_LIMIT_H

#include "front/network/network.h"

#include <jansson.h>

/* Refuses a spec's layers if it is plain, without reading them, that they make too many nodes. */
bool check_layer_count(const json_t *layers, convgen_error *error);

/* For a network of so many layers, whose nodes are too many. */
bool refuse_size(size_t layers, convgen_error *error);

/* Counts so many bytes against the second limit. False, with nothing counted, if they do not fit. */
bool afford_bytes(struct network *network, int64_t bytes);
bool spend_bytes(struct network *network, int64_t bytes, convgen_error *error);

#endif
