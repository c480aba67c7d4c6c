#include "base/array.h"
#include "graph/op_class.h"

#include <inttypes.h>
#include <stdio.h>

int refuse_build(struct builder *b, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!b->failed) (void)vsnprintf(b->error->message, sizeof b->error->message, format, arguments);
    va_end(arguments);
    b->failed = true;
    return NO_VALUE;
}

bool spend_bytes(struct builder *b, int64_t bytes) {
    if (!afford_bytes(b->graph, bytes))
        refuse_build(b, "the network's index tables, biases and batch norms pass their limit of %d MB in all",
                     MAX_DERIVED_BYTES >> 20);
    return !b->failed;
}

struct value value_at(const struct builder *b, int value) {
    return value == NO_VALUE ? (struct value){0} : b->graph->values[value];
}

static int new_value(struct builder *b, struct value value) {
    if (b->failed) return NO_VALUE;
    if (shape_count(&value.shape) < 1 || shape_count(&value.shape) > MAX_ELEMENTS)
        return refuse_build(b, "the result would be %s; a tensor has from 1 to %" PRId64 " elements",
                            shape_phrase(&value.shape).text, MAX_ELEMENTS);
    int index = add_value(b->graph, b->name, value);
    return index == NO_VALUE ? refuse_build(b, "out of memory") : index;
}

int build_value(struct builder *b, enum value_kind kind, struct shape shape, struct element_type type) {
    struct graph *graph = b->graph;
    if (kind == VALUE_INPUT && graph->input_count == MAX_IO)
        return refuse_build(b, "a network has at most %d inputs", MAX_IO);
    int value =
        new_value(b, (struct value){.kind = kind, .shape = shape, .element_type = type, .constant = NO_CONSTANT});
    if (kind == VALUE_INPUT && value != NO_VALUE) graph->inputs[graph->input_count++] = value;
    return value;
}

int build_shared_constant(struct builder *b, int constant, struct element_type type) {
    struct shape shape = b->graph->constants[constant].tensor.shape;
    return new_value(
        b, (struct value){.kind = VALUE_CONSTANT, .shape = shape, .element_type = type, .constant = constant});
}

int build_constant(struct builder *b, struct tensor tensor, struct element_type type) {
    int constant = add_constant(b->graph, tensor);
    return constant == NO_CONSTANT ? refuse_build(b, "out of memory") : build_shared_constant(b, constant, type);
}

int build_zeros(struct builder *b, struct shape shape, enum type type, void **numbers) {
    int64_t bytes = saturating_mul(shape_count(&shape), type_bytes(type));
    struct tensor tensor = {shape, type, !b->failed && spend_bytes(b, bytes) ? calloc((size_t)bytes + 1, 1) : NULL};
    int value = build_constant(b, tensor, (struct element_type){.type = type});
    *numbers = constant_numbers(b->graph, value);
    return value;
}

int build_from_shapes(struct builder *b, struct shape shape, enum type type, void **numbers) {
    int value = build_zeros(b, shape, type, numbers);
    if (!b->failed) b->graph->constants[value_at(b, value).constant].follows_from_shapes = true;
    return value;
}

static void add_outputs(struct builder *b, struct node *node, const struct value *results) {
    for (int i = 0; i < node->outputs.count && !b->failed; i++)
        node->outputs.at[i] = build_value(b, VALUE_COMPUTED, results[i].shape, results[i].element_type);
}

int build_node(struct builder *b, const struct op_class *op, struct node node, const struct value *results, int count) {
    struct graph *graph = b->graph;
    const int *given = node.inputs.at;
    node.op = op;
    node.kind = op->kind;
    node.inputs.at = calloc((size_t)node.inputs.count, sizeof(int));
    node.outputs = (struct ids){count, calloc((size_t)count + 1, sizeof(int))};
    graph->is_overfull |= graph->node_count == MAX_NODES;
    if (graph->is_overfull) refuse_build(b, "the network has too many nodes");
    if (node.inputs.at && node.outputs.at) {
        memcpy(node.inputs.at, given, (size_t)node.inputs.count * sizeof *given);
        add_outputs(b, &node, results);
    }
    if (b->failed || !node.inputs.at || !node.outputs.at || !APPEND(graph->nodes, graph->node_count, node)) {
        remove_node(&node);
        return refuse_build(b, "out of memory");
    }
    for (int i = 0; i < count; i++) graph->values[node.outputs.at[i]].producer = graph->node_count - 1;
    return count > 0 ? node.outputs.at[0] : NO_VALUE;
}

int build_like_input(struct builder *b, const struct op_class *op, struct node node, int input, struct shape shape) {
    struct value result = value_at(b, input);
    result.shape = shape;
    node.inputs = (struct ids){1, &input};
    return build_node(b, op, node, &result, 1);
}
