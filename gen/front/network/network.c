#include "front/network/network.h"

#include "base/arith.h"
#include "base/array.h"
#include "base/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void remove_node(struct node *node) {
    if (node->layer) layer_free(node->layer);
    free(node->layer);
    free(node->inputs);
    for (int axis = 0; axis < MAX_RANK; axis++) free(node->sources[axis]);
    free(node->next_sources);
    free(node->shares);
    *node = (struct node){.output = NO_VALUE};
}

void network_free(struct network *network) {
    for (int i = 0; i < network->node_count; i++) remove_node(&network->nodes[i]);
    for (int i = 0; i < network->value_count; i++) free(network->values[i].name);
    for (int i = 0; i < network->tensor_count; i++) free(network->tensors[i].tensor.values);
    free(network->tensors);
    free(network->nodes);
    free(network->values);
    text_free(&network->files);
    *network = (struct network){0};
}

int add_value(struct network *network, const char *name, struct shape shape, struct element_type element_type,
              convgen_error *error) {
    if (shape_count(&shape) < 1 || shape_count(&shape) > MAX_ELEMENTS) {
        error_set(error, "the result would be %s; a tensor has from 1 to %" PRId64 " elements",
                  shape_phrase(&shape).text, MAX_ELEMENTS);
        return NO_VALUE;
    }
    struct value value = {.name = strdup(name), .shape = shape, .element_type = element_type, .producer = NO_NODE};
    if (value.name && APPEND(network->values, network->value_count, value)) return network->value_count - 1;
    free(value.name);
    error_set(error, "out of memory");
    return NO_VALUE;
}

int add_node(struct network *network, struct node node, convgen_error *error) {
    const int *given = node.inputs;
    node.inputs = calloc((size_t)node.input_count + 1, sizeof *node.inputs); /* a kernel may gain one */
    if (node.inputs) memcpy(node.inputs, given, (size_t)node.input_count * sizeof *given);
    network->is_overfull = network->node_count == MAX_NODES;
    if (network->is_overfull || !node.inputs || !APPEND(network->nodes, network->node_count, node)) {
        error_set(error, network->is_overfull ? "the network has too many nodes" : "out of memory");
        remove_node(&node);
        return NO_NODE;
    }
    if (node.output != NO_VALUE) network->values[node.output].producer = network->node_count - 1;
    return network->node_count - 1;
}

int add_shared_tensor(struct network *network, struct tensor tensor) {
    struct shared_tensor shared = {tensor, 1};
    if (tensor.values && APPEND(network->tensors, network->tensor_count, shared)) return network->tensor_count - 1;
    free(tensor.values);
    return NO_VALUE;
}

struct phrase layer_phrase(const char *name) {
    return phrase("layer %s", quote_string(name).text);
}

bool node_geometry(const struct node *node, struct geometry *geometry, convgen_error *error) {
    struct warnings seen_before = {0};
    if (!resolve_geometry(node->layer, geometry, &seen_before, error)) return false;
    *geometry = joined_geometry(geometry);
    geometry->stream = (struct stream){0};
    geometry->baked_weights = geometry->baked_bias = NULL;
    return true;
}

const struct node *lone_kernel(const struct network *network) {
    int last = network->values[network->outputs[0]].producer;
    if (network->input_count != 1 || network->output_count != 1 || last == NO_NODE) return NULL;
    const struct node *node = &network->nodes[last];
    bool is_plain = node->kind == NODE_KERNEL && !node->is_dense && node->input_count == 1;
    return is_plain && node->inputs[0] == network->inputs[0] ? node : NULL;
}

int64_t network_multiply_adds(const struct network *network) {
    int64_t count = 0;
    for (int i = 0; i < network->node_count; i++) {
        struct geometry geometry;
        const struct node *node = &network->nodes[i];
        if (node->layer && !is_pool(node->layer->op) && node_geometry(node, &geometry, &(convgen_error){0}))
            count += min64(multiply_adds(&geometry), INT64_MAX - count);
    }
    return count;
}
