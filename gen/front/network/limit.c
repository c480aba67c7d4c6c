#include "front/network/limit.h"

#include "base/arith.h"
#include "base/json.h"

enum { MAX_DERIVED_BYTES = 256 << 20 };

/* Some ops make no node if they would leave their input as it is. */
static bool makes_a_node(json_t *layer) {
    static const char *const may_make_none[] = {"constant", "reshape",    "flatten",  "squeeze",   "resize",
                                                "none",     "activation", "quantize", "dequantize"};
    const char *op = json_string_value(find_member(layer, "op"));
    for (int i = 0; op && i < COUNT_OF(may_make_none); i++)
        if (same_word(op, may_make_none[i])) return false;
    return true;
}

bool check_layer_count(const json_t *layers, convgen_error *error) {
    int nodes = 0;
    for (size_t i = 0; i < json_array_size(layers) && nodes <= MAX_NODES; i++)
        nodes += makes_a_node(json_array_get(layers, i));
    return nodes <= MAX_NODES || refuse_size(json_array_size(layers), error);
}

bool refuse_size(size_t layers, convgen_error *error) {
    if (layers > MAX_NODES) return REFUSE(error, "the network has %zu layers, and the limit is %d", layers, MAX_NODES);
    return REFUSE(error, "the network has %zu layers, but some count as several, and the limit is %d", layers,
                  MAX_NODES);
}

bool afford_bytes(struct network *network, int64_t bytes) {
    if (bytes > MAX_DERIVED_BYTES - network->derived_bytes) return false;
    network->derived_bytes += bytes;
    return true;
}

bool spend_bytes(struct network *network, int64_t bytes, convgen_error *error) {
    return afford_bytes(network, bytes) ||
           REFUSE(error, "the network's index tables, biases and batch norms pass their limit of %d MB in all",
                  MAX_DERIVED_BYTES >> 20);
}
