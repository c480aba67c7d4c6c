/* A call of a C function that the user supplies. */
#include "graph/op_class.h"

static void print(struct text *out, const struct graph *graph, const struct node *node) {
    (void)graph;
    text_add(out, node->function.text);
}

static const struct op_class external_op = {"external", NODE_EXTERNAL, NULL, print};

int build_external(struct builder *b, const char *function, struct ids inputs, struct value result) {
    return build_node(b, &external_op, (struct node){.inputs = inputs, .function = phrase("%s", function)}, &result, 1);
}
