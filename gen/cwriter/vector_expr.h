/* Writes an expression as vector instructions. */
#ifndef CONVGEN_CWRITER_VECTOR_EXPR_H
#define CONVGEN_CWRITER_VECTOR_EXPR_H

#include "cwriter/function.h"
#include "expr/registers.h"

/* If the expression gives an operand as it is, that must be in the result's register already. */
void emit_vector_expr(struct function *function, const struct expr *expr, const struct expr_registers *registers);

#endif
