/* Elementwise nodes that lead from one tensor of bytes to another become one look-up. A byte has only 256 values, so
 * each is taken through the nodes here, with all the rounding that lies between them. */
#include "graph/op_class.h"
#include "graph/passes/rewrite.h"

#include <string.h>

enum { MOST_NODES = 32, MOST_SOURCES = MOST_NODES * MAX_OPERANDS };

/* Nodes whose results nothing else uses, but for the first's. Each comes before those that make its inputs. */
struct region {
    const struct rewriter *rewriter;
    struct node *nodes[MOST_NODES];
    int count;
    struct source {
        int value, uses;     /* within the region */
    } sources[MOST_SOURCES]; /* the tensors that come in from outside */
    int source_count;
};

static bool is_byte(const struct value *value) {
    return type_bytes(value->element_type.type) == 1;
}

static bool is_single_number(const struct value *value) {
    return value->kind == VALUE_CONSTANT && shape_count(&value->shape) == 1;
}

static void add_node(struct region *region, struct node *node) {
    region->nodes[region->count++] = node;
    for (int i = 0; i < node->inputs.count; i++) {
        if (is_single_number(input_of(region->rewriter->graph, node, i))) continue;
        struct source *source = region->sources, *end = source + region->source_count;
        while (source < end && source->value != node->inputs.at[i]) source++;
        if (source == end) region->sources[region->source_count++] = (struct source){node->inputs.at[i], 0};
        source->uses++;
    }
}

/* Takes in the node that makes one of the sources. False if none can be had. */
static bool grow(struct region *region) {
    const struct graph *graph = region->rewriter->graph;
    for (int i = 0; i < region->source_count && region->count < MOST_NODES; i++) {
        struct source source = region->sources[i];
        int producer = graph->values[source.value].producer;
        if (producer == NO_NODE || graph->nodes[producer].kind != NODE_ELEMENTWISE ||
            region->rewriter->users[source.value] != source.uses)
            continue;
        region->sources[i] = region->sources[--region->source_count];
        add_node(region, &graph->nodes[producer]);
        return true;
    }
    return false;
}

static bool starts_from_bytes(const struct region *region) {
    const struct graph *graph = region->rewriter->graph;
    const struct value *source = &graph->values[region->sources[0].value];
    return region->source_count == 1 && is_byte(source) &&
           same_shape(&source->shape, &output_of(graph, region->nodes[0], 0)->shape);
}

static double operand_for(const struct region *region, double (*results)[BYTE_VALUES], int value, int byte) {
    const struct graph *graph = region->rewriter->graph;
    enum type type = graph->values[value].element_type.type;
    if (value == region->sources[0].value) return element_at(&(uint8_t){(uint8_t)byte}, type, 0);
    for (int i = 0; i < region->count; i++)
        if (region->nodes[i]->outputs.at[0] == value) return results[i][byte];
    return element_at(constant_numbers(graph, value), type, 0);
}

/* A result is stored and read back, since a model's own integers may wrap round there. */
static void fill_table(const struct region *region, uint8_t table[BYTE_VALUES]) {
    const struct graph *graph = region->rewriter->graph;
    double results[MOST_NODES][BYTE_VALUES];
    for (int i = region->count - 1; i >= 0; i--) {
        const struct node *node = region->nodes[i];
        enum type type = output_of(graph, node, 0)->element_type.type;
        struct expr expr = stored_elementwise(graph, node);
        for (int byte = 0; byte < BYTE_VALUES; byte++) {
            double operands[MAX_OPERANDS] = {0};
            union {
                float real;
                int32_t whole;
            } stored;
            for (int j = 0; j < node->inputs.count; j++)
                operands[j] = operand_for(region, results, node->inputs.at[j], byte);
            set_element(&stored, type, 0, evaluate(&expr, operands));
            results[i][byte] = element_at(&stored, type, 0);
            if (i == 0) memcpy(&table[byte], &stored, 1);
        }
    }
}

static void replace_region(const struct region *region) {
    struct node *last = region->nodes[0];
    uint8_t table[BYTE_VALUES];
    fill_table(region, table);
    for (int i = 1; i < region->count; i++) remove_node(region->nodes[i]);
    last->op = &look_up_op;
    last->kind = NODE_LOOK_UP;
    last->inputs.count = 1;
    last->inputs.at[0] = region->sources[0].value;
    memcpy(last->results, table, sizeof table);
    region->rewriter->users[last->inputs.at[0]] -= region->sources[0].uses - 1;
}

/* It goes backwards, so that each region is as large as it can be. A node of one input stays as it is. */
bool fuse_tables(const struct rewriter *rewriter) {
    for (int i = rewriter->graph->node_count - 1; i >= 0; i--) {
        struct node *node = &rewriter->graph->nodes[i];
        if (node->kind != NODE_ELEMENTWISE || !is_byte(output_of(rewriter->graph, node, 0))) continue;
        struct region region = {rewriter, .count = 0}, largest = region;
        add_node(&region, node);
        do {
            if (starts_from_bytes(&region)) largest = region;
        } while (grow(&region));
        if (largest.count > 1 || (largest.count == 1 && node->inputs.count > 1)) replace_region(&largest);
    }
    return true;
}
