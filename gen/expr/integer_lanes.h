/* An expression on stored values, rewritten for vectors whose lanes hold an int32 or a float. */
#ifndef CONVGEN_EXPR_INTEGER_LANES_H
#define CONVGEN_EXPR_INTEGER_LANES_H

#include "expr/evaluate.h"

/* Gives exactly the same values, from ops that each have an instruction in such lanes. False if there are none. */
bool for_integer_lanes(const struct expr *stored, struct expr *result);

/* The instruction for a term of such an expression. */
enum opcode integer_lanes_opcode(const struct term *term);

bool has_real_terms(const struct expr *expr);

/* A vector store saturates, so this drops the final bounds that are the type's own. */
void leave_bounds_to_store(struct expr *expr, enum type type);

#endif
