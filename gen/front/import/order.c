/* Sorts a model graph's nodes. The file's own order is kept where it is valid, since it tends to keep few tensors
 * alive. */
#include "base/json.h"
#include "front/import/model_graph.h"

#include <stdlib.h>
#include <string.h>

enum mark { UNSEEN, NEEDED, OPEN, PLACED };

struct visit {
    size_t node, input;
};

struct sorter {
    struct model_graph *graph;
    json_t *producers, *sorted;
    enum mark *marks;
    struct visit *stack;
};

/* A TFLite file does not tell an empty constant from an empty result. */
static void forget_if_empty(struct model_graph *graph, const char *name) {
    int place = constant_index(graph, name);
    if (place != NO_TENSOR && shape_count(&graph->tensor_table->tensors[place].shape) == 0)
        json_object_del(graph->constants, name);
}

static bool find_producers(struct sorter *sorter) {
    struct model_graph *graph = sorter->graph;
    for (size_t i = 0; i < json_array_size(graph->nodes); i++) {
        const json_t *node = json_array_get(graph->nodes, i);
        for (size_t j = 0; j < count_at(node, "outputs"); j++) {
            const char *name = name_at(node, "outputs", j);
            if (!*name) continue;
            forget_if_empty(graph, name);
            if (json_object_get(sorter->producers, name) || constant_index(graph, name) != NO_TENSOR)
                return REFUSE(graph->error, "the model is corrupt: the tensor %s has two sources",
                              quote_string(name).text);
            if (!set_in(graph, sorter->producers, name, json_integer((json_int_t)i))) return false;
        }
    }
    return true;
}

/* Depth first, through the nodes that are marked `from`. */
static bool visit_from(struct sorter *sorter, size_t first, enum mark from, enum mark to) {
    size_t depth = 0;
    if (sorter->marks[first] != from) return true;
    sorter->stack[depth++] = (struct visit){first, 0};
    while (depth > 0) {
        struct visit *top = &sorter->stack[depth - 1];
        json_t *node = json_array_get(sorter->graph->nodes, top->node);
        sorter->marks[top->node] = OPEN;
        if (top->input == count_at(node, "inputs")) {
            sorter->marks[top->node] = to;
            depth--;
            if (to == PLACED && !add_to(sorter->graph, sorter->sorted, json_incref(node))) return false;
            continue;
        }
        const char *name = name_at(node, "inputs", top->input++);
        const json_t *producer = json_object_get(sorter->producers, name);
        size_t next = (size_t)json_integer_value(producer);
        if (producer && sorter->marks[next] == OPEN)
            return REFUSE(sorter->graph->error, "the model has a cycle: the tensor %s depends on itself",
                          quote_string(name).text);
        if (producer && sorter->marks[next] == from) sorter->stack[depth++] = (struct visit){next, 0};
    }
    return true;
}

/* Nodes without outputs set variables, and so matter once a variable is needed. */
static bool visit_assignments(struct sorter *sorter) {
    const json_t *nodes = sorter->graph->nodes;
    bool reads_variable = false;
    for (size_t i = 0; i < json_array_size(nodes); i++)
        reads_variable |=
            sorter->marks[i] == NEEDED && strcmp(text_at(json_array_get(nodes, i), "op"), "VAR_HANDLE") == 0;
    for (size_t i = 0; reads_variable && i < json_array_size(nodes); i++)
        if (count_at(json_array_get(nodes, i), "outputs") == 0 && !visit_from(sorter, i, UNSEEN, NEEDED)) return false;
    return true;
}

static bool sort(struct sorter *sorter) {
    const struct model_graph *graph = sorter->graph;
    for (size_t i = 0; i < json_array_size(graph->outputs); i++) {
        const json_t *producer =
            json_object_get(sorter->producers, json_string_value(json_array_get(graph->outputs, i)));
        if (producer && !visit_from(sorter, (size_t)json_integer_value(producer), UNSEEN, NEEDED)) return false;
    }
    if (!visit_assignments(sorter)) return false;

    /* Nodes without inputs come first, so that a quantised node can see the scale of its output. */
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < json_array_size(graph->nodes); i++)
            if ((pass || !*name_at(json_array_get(graph->nodes, i), "inputs", 0)) &&
                !visit_from(sorter, i, NEEDED, PLACED))
                return false;
    return true;
}

json_t *order_nodes(struct model_graph *graph) {
    size_t count = json_array_size(graph->nodes) + 1;
    struct sorter sorter = {graph, json_object(), json_array(), calloc(count, sizeof(enum mark)),
                            calloc(count, sizeof(struct visit))};
    bool ok = ((sorter.producers && sorter.sorted && sorter.marks && sorter.stack) || OUT_OF_MEMORY(graph->error)) &&
              find_producers(&sorter) && sort(&sorter);
    json_decref(sorter.producers);
    free(sorter.marks);
    free(sorter.stack);
    if (!ok) json_decref(sorter.sorted);
    return ok ? sorter.sorted : NULL;
}
