#include "graph/interpret.h"

#include "graph/op_class.h"

#include <stdlib.h>
#include <string.h>

static bool allocate(struct interpreter *interpreter, int value) {
    void **numbers = &interpreter->numbers[value];
    if (!*numbers) *numbers = malloc((size_t)value_bytes(&interpreter->graph->values[value]));
    return *numbers != NULL;
}

bool open_interpreter(struct interpreter *interpreter, const struct graph *graph) {
    *interpreter = (struct interpreter){graph, calloc((size_t)graph->value_count, sizeof(void *))};
    for (int i = 0; interpreter->numbers && i < graph->value_count; i++) {
        const struct value *value = &graph->values[i];
        interpreter->numbers[i] = constant_numbers(graph, i);
        if (value->kind != VALUE_STATE) continue;
        if (!allocate(interpreter, i)) return false;
        if (initial_numbers(graph, i))
            memcpy(interpreter->numbers[i], initial_numbers(graph, i), (size_t)value_bytes(value));
        else
            memset(interpreter->numbers[i], value->element_type.zero_point, (size_t)value_bytes(value));
    }
    return interpreter->numbers != NULL;
}

void close_interpreter(struct interpreter *interpreter) {
    for (int i = 0; interpreter->numbers && i < interpreter->graph->value_count; i++) {
        enum value_kind kind = interpreter->graph->values[i].kind;
        if (kind == VALUE_COMPUTED || kind == VALUE_STATE) free(interpreter->numbers[i]);
    }
    free((void *)interpreter->numbers);
    interpreter->numbers = NULL;
}

bool interpret_node(struct interpreter *interpreter, const struct node *node) {
    for (int i = 0; i < node->outputs.count; i++)
        if (!allocate(interpreter, node->outputs.at[i])) return false;
    node->op->eval(interpreter->graph, node, interpreter->numbers);
    return true;
}

bool interpret(struct interpreter *interpreter) {
    for (int i = 0; i < interpreter->graph->node_count; i++)
        if (!interpret_node(interpreter, &interpreter->graph->nodes[i])) return false;
    return true;
}
