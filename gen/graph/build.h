/* The builder adds values and nodes to a graph, and infers the shape and the type of each result. A call gives the new
 * value. After a refusal, it and all later calls give NO_VALUE and leave the first message alone, so calls can be
 * nested and checked once.
 *
 * Each kind of node has a file in graph/ops, with its call, its shape inference and its `eval`. graph/composites has
 * the operators that are made of several nodes. */
#ifndef CONVGEN_GRAPH_BUILD_H
#define CONVGEN_GRAPH_BUILD_H

#include "graph/graph.h"

struct builder {
    struct graph *graph;
    convgen_error *error;
    const char *name;       /* for the values that it adds */
    enum rounding rounding; /* of elementwise results that are integers */
    bool failed;
    bool blames_shapes; /* the cause was the size of an input, which another --input-shape might mend */
};

/* Fails the builder, and gives NO_VALUE. */
int refuse_build(struct builder *b, const char *format, ...) PRINTF_LIKE(2);
#define REFUSE_BUILD_SHAPES(b, ...) ((b)->blames_shapes = true, refuse_build(b, __VA_ARGS__))

/* afford_bytes(), with a refusal. */
bool spend_bytes(struct builder *b, int64_t bytes);

/* A copy, since adding to the graph moves its values. For NO_VALUE it is a scalar. */
struct value value_at(const struct builder *b, int value);

/* ---- Values that no node computes ---- */

/* An input also joins the graph's inputs. */
int build_value(struct builder *b, enum value_kind kind, struct shape shape, struct element_type type);

/* The first takes the tensor's numbers, also if it fails. The second is for those that the graph has already. */
int build_constant(struct builder *b, struct tensor tensor, struct element_type type);
int build_shared_constant(struct builder *b, int constant, struct element_type type);

/* A constant for the caller to fill in, within the budget for such. `numbers` is NULL after a refusal. */
int build_zeros(struct builder *b, struct shape shape, enum type type, void **numbers);

/* The same, for numbers that follow from shapes alone. */
int build_from_shapes(struct builder *b, struct shape shape, enum type type, void **numbers);

/* ---- Nodes ---- */

/* `weights` and `bias` may be NO_VALUE. The geometry's scales for each channel must outlast the graph. */
int build_window(struct builder *b, const struct window *window, int input, int weights, int bias);

/* The inputs are the operands. `second` is NO_VALUE for an expression of one. */
int build_expression(struct builder *b, const struct expr *expr, struct ids inputs, struct element_type type);
int build_elementwise(struct builder *b, const struct expr *expr, int first, int second, struct element_type type);
int build_softmax(struct builder *b, int input, struct softmax softmax, struct element_type type);

/* These two take integers as they are stored, and give sums and products of them as int32. */
int build_reduce(struct builder *b, int input, struct reduce reduce);
int build_lines(struct builder *b, struct lines lines, struct ids inputs, struct shape shape);

/* Of floats. Each has its matrices in its last two axes, and the others are broadcast. */
int build_matmul(struct builder *b, int left, int right);

/* `result` has the shape and the type. */
int build_external(struct builder *b, const char *function, struct ids inputs, struct value result);

/* The inputs have one element type. */
int build_concat(struct builder *b, struct ids inputs, int axis);
int build_pad(struct builder *b, int input, struct pad pad, const int64_t *after);

/* These take the tables, also if they fail. new_index_table() gives one of zeros, or NULL after a refusal. */
int build_resample(struct builder *b, int input, struct index_tables tables, struct shape shape);
int build_blend(struct builder *b, int input, struct index_tables tables, const struct expr *blend,
                struct value result);
void *new_index_table(struct builder *b, int64_t length);

void build_assign(struct builder *b, int input, int state);

/* By Python's rules. */
int build_slice(struct builder *b, int input, struct slice slice, const int64_t *ends);

/* The sizes add up to that of the axis. The other outputs are the values that follow the first. */
int build_split(struct builder *b, int input, int axis, int count, const int64_t *sizes);
int build_transpose(struct builder *b, int input, const int *order);

/* The first makes no node for the shape that the input has. The second has its integers stand for other numbers. */
int build_reshape(struct builder *b, int input, struct shape shape);
int build_reinterpret(struct builder *b, int input, struct element_type type);

#endif
