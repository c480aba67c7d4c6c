#include "graph/print.h"

#include "base/json.h"
#include "graph/op_class.h"

#include <inttypes.h>

void print_value(struct text *out, const struct graph *graph, int index) {
    const struct value *value = &graph->values[index];
    const struct element_type *type = &value->element_type;
    text_printf(out, "v%d: %s [%s]", index, type_name(type->type), shape_join(&value->shape, ", ").text);
    if (type->scale > 0)
        text_printf(out, " (scale %s, zero point %" PRId32 ")", float_literal(type->scale).text, type->zero_point);
}

static void print_source(struct text *out, const struct graph *graph, int index) {
    static const char *const kinds[] = {NULL, "input", "constant", "parameter", "state"};
    print_value(out, graph, index);
    text_printf(out, " = %s  %s\n", kinds[graph->values[index].kind], quote_string(graph->values[index].name).text);
}

static void print_node(struct text *out, const struct graph *graph, const struct node *node) {
    for (int i = 0; i < node->outputs.count; i++) {
        print_value(out, graph, node->outputs.at[i]);
        text_add(out, i + 1 < node->outputs.count ? ", " : " = ");
    }
    text_printf(out, "%s(", node->op->name);
    for (int i = 0; i < node->inputs.count; i++)
        text_printf(out, "%s%s", i ? ", " : "",
                    node->inputs.at[i] == NO_VALUE ? "-" : phrase("v%d", node->inputs.at[i]).text);
    text_add(out, node->op->print ? ") {" : ")");
    if (node->op->print) node->op->print(out, graph, node);
    text_add(out, node->op->print ? "}" : "");
    if (node->outputs.count > 0) text_printf(out, "  %s", quote_string(output_of(graph, node, 0)->name).text);
    text_add(out, "\n");
}

/* A constant or a state stands before each node that reads it, so that those which no node reads are left out. */
struct text print_graph(const struct graph *graph) {
    struct text out = {0};
    for (int i = 0; i < graph->input_count; i++) print_source(&out, graph, graph->inputs[i]);
    for (int i = 0; i < graph->node_count; i++) {
        const struct node *node = &graph->nodes[i];
        for (int j = 0; j < node->inputs.count && node->kind != NODE_ASSIGN; j++)
            if (node->inputs.at[j] != NO_VALUE && input_of(graph, node, j)->kind > VALUE_INPUT)
                print_source(&out, graph, node->inputs.at[j]);
        print_node(&out, graph, node);
    }
    for (int i = 0; i < graph->output_count; i++) {
        if (graph->values[graph->outputs[i]].kind == VALUE_CONSTANT) print_source(&out, graph, graph->outputs[i]);
        text_printf(&out, "output v%d\n", graph->outputs[i]);
    }
    return out;
}
