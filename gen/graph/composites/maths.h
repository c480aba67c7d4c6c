/* Scalar ops on tensors of any type. A *plain* integer has no scale, and stands for itself. A bool is a plain uint8. */
#ifndef CONVGEN_GRAPH_COMPOSITES_MATHS_H
#define CONVGEN_GRAPH_COMPOSITES_MATHS_H

#include "graph/build.h"

static inline bool holds_floats(const struct builder *b, int value) {
    return is_float_type(value_at(b, value).element_type.type);
}

/* The numbers that it stands for. */
int build_floats(struct builder *b, int input);

/* A scalar. */
int build_number(struct builder *b, double number, enum type type);

/* An op of a spec, with as many inputs as it has arguments. `type` is the result's, unless that is a bool. Plain
 * integers wrap round. */
int build_scalar_op(struct builder *b, enum scalar_op op, const int *inputs, struct element_type type);

/* The same in the first input's type. The second may be NO_VALUE, or a number. */
int build_op(struct builder *b, enum scalar_op op, int first, int second);
int build_op_with(struct builder *b, enum scalar_op op, int first, double number);

/* The stored values in another type, with no scale. Floats lose their fractions, and integers their upper bits. */
int build_cast(struct builder *b, int input, enum type type);

/* The two choices have one element type. */
int build_where(struct builder *b, int condition, int chosen, int other);

#endif
