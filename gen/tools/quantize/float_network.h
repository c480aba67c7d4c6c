/* A model's spec as the quantiser sees it: every layer names its inputs, batch norms are folded into convolutions, and
 * relus are the activations of the layers before them. */
#ifndef CONVGEN_TOOLS_QUANTIZE_FLOAT_NETWORK_H
#define CONVGEN_TOOLS_QUANTIZE_FLOAT_NETWORK_H

#include "front/import/import.h"

struct float_network {
    struct network network;
    json_t *layers;
    json_t *values;  /* the index of each name's value */
    json_t *windows; /* the index of the node that has a layer's folded weights, by that layer's name */
};

/* It gives every layer of the model a name. It refuses a model that has integer layers or a state. Close it either way.
 */
bool open_float_network(const struct model *model, struct float_network *floats, convgen_error *error);
void close_float_network(struct float_network *floats);

const struct value *named_value(const struct float_network *floats, const char *name);

/* Those of a layer's results, as a new list. */
json_t *result_names(const json_t *layer);

static inline const char *op_of(const json_t *layer) {
    return json_string_value(json_object_get(layer, "op"));
}

/* Whether the word is one of those in a list with a blank around each. */
bool is_among(const char *word, const char *words);

#endif
