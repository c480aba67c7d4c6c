/* What each kind of node provides, and what the files in graph/ops share. */
#ifndef CONVGEN_GRAPH_OP_CLASS_H
#define CONVGEN_GRAPH_OP_CLASS_H

#include "graph/build.h"

struct op_class {
    const char *name;
    enum node_kind kind;

    /* The plain reference. It gets the numbers of every value, in C order, and writes those of the node's outputs.
     * NULL if only generated code can compute it. */
    void (*eval)(const struct graph *graph, const struct node *node, void *const *numbers);

    /* Its attributes, for a dump; may be NULL. */
    void (*print)(struct text *out, const struct graph *graph, const struct node *node);
};

/* Adds the node, and an output for each of `results`, which have their shapes and types. It copies the list of inputs,
 * and takes the node's tables, also if it fails. Gives the first output. */
int build_node(struct builder *b, const struct op_class *op, struct node node, const struct value *results, int count);

/* The same for one output of the first input's type. */
int build_like_input(struct builder *b, const struct op_class *op, struct node node, int input, struct shape shape);

/* No call of the builder makes this one, but a pass. */
extern const struct op_class look_up_op;

/* What an elementwise node computes from its inputs as they are stored. */
struct expr stored_elementwise(const struct graph *graph, const struct node *node);

/* A place in a tensor, which next_index() moves on in C order. That gives false at the end. */
struct index {
    int64_t at[MAX_RANK];
};

bool next_index(struct index *index, const struct shape *shape);
int64_t offset_of(const struct index *index, const struct shape *shape);

/* In a tensor of the shape `own`, which is repeated to fill `whole`. */
int64_t broadcast_offset(const struct index *index, const struct shape *whole, const struct shape *own);

/* What a line's op makes of two stored values. Integers wrap round. */
double combined(enum scalar_op op, enum type type, double a, double b);

/* Copies one element of a value's type. */
void move_element(const struct value *value, const void *from, int64_t from_offset, void *to, int64_t to_offset);

#endif
