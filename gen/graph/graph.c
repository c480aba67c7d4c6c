#include "graph/graph.h"

#include "base/array.h"
#include "base/json.h"

void remove_node(struct node *node) {
    free(node->inputs.at);
    free(node->outputs.at);
    for (int axis = 0; axis < MAX_RANK; axis++) free(node->tables.sources[axis]);
    free(node->tables.next_sources);
    free(node->tables.shares);
    *node = (struct node){0};
}

void graph_free(struct graph *graph) {
    for (int i = 0; i < graph->node_count; i++) remove_node(&graph->nodes[i]);
    for (int i = 0; i < graph->value_count; i++) free(graph->values[i].name);
    for (int i = 0; i < graph->constant_count; i++)
        if (!graph->constants[i].is_borrowed) free(graph->constants[i].tensor.values);
    free(graph->constants);
    free(graph->nodes);
    free(graph->values);
    *graph = (struct graph){0};
}

int add_value(struct graph *graph, const char *name, struct value value) {
    value.name = strdup(name);
    value.producer = NO_NODE;
    if (value.name && APPEND(graph->values, graph->value_count, value)) return graph->value_count - 1;
    free(value.name);
    return NO_VALUE;
}

int borrow_constant(struct graph *graph, struct tensor tensor) {
    struct constant constant = {tensor, 1, .is_borrowed = true};
    return tensor.values && APPEND(graph->constants, graph->constant_count, constant) ? graph->constant_count - 1
                                                                                      : NO_CONSTANT;
}

int add_constant(struct graph *graph, struct tensor tensor) {
    int constant = borrow_constant(graph, tensor);
    if (constant == NO_CONSTANT)
        free(tensor.values);
    else
        graph->constants[constant].is_borrowed = false;
    return constant;
}

bool rename_value(struct graph *graph, int value, const char *name) {
    char *copy = strdup(name);
    if (!copy) return false;
    free(graph->values[value].name);
    graph->values[value].name = copy;
    return true;
}

bool afford_bytes(struct graph *graph, int64_t bytes) {
    if (bytes > MAX_DERIVED_BYTES - graph->derived_bytes) return false;
    graph->derived_bytes += bytes;
    return true;
}

const void *initial_numbers(const struct graph *graph, int state) {
    int constant = graph->values[state].constant;
    return constant == NO_CONSTANT ? NULL : graph->constants[constant].tensor.values;
}

void *constant_numbers(const struct graph *graph, int value) {
    if (value == NO_VALUE || graph->values[value].kind != VALUE_CONSTANT) return NULL;
    return graph->constants[graph->values[value].constant].tensor.values;
}

const struct node *lone_window(const struct graph *graph) {
    int last = graph->values[graph->outputs[0]].producer;
    if (graph->input_count != 1 || graph->output_count != 1 || last == NO_NODE) return NULL;
    const struct node *node = &graph->nodes[last];
    bool is_plain = node->kind == NODE_WINDOW && !node->window.is_dense && node->inputs.at[WINDOW_ADDEND] == NO_VALUE &&
                    node->window.geometry.own_result == node->window.geometry.epilogue.result;
    return is_plain && (graph->is_layer || node->inputs.at[WINDOW_INPUT] == graph->inputs[0]) ? node : NULL;
}

int64_t node_multiply_adds(const struct graph *graph, const struct node *node) {
    if (node->kind != NODE_MATMUL) return node->kind == NODE_WINDOW ? multiply_adds(&node->window.geometry) : 0;
    const struct shape *left = &input_of(graph, node, 0)->shape;
    return shape_count(&output_of(graph, node, 0)->shape) * left->sizes[left->rank - 1];
}

int64_t graph_multiply_adds(const struct graph *graph) {
    int64_t count = 0;
    for (int i = 0; i < graph->node_count; i++) {
        const struct node *node = &graph->nodes[i];
        if (node->kind != NODE_WINDOW || node->window.geometry.reduction == REDUCE_PRODUCTS)
            count += min64(node_multiply_adds(graph, node), INT64_MAX - count);
    }
    return count;
}

bool has_integer_windows(const struct graph *graph) {
    for (int i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].kind == NODE_WINDOW && is_integer(&graph->nodes[i].window.geometry.quantization))
            return true;
    return false;
}

struct phrase layer_phrase(const char *name) {
    return phrase("layer %s", quote_string(name).text);
}
