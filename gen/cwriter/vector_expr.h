/* Writes an expression as vector instructions. It gives each term a register, and reuses one as soon as its term is no
 * longer needed. A constant is set anew where it is used, so that it holds no register in between. */
#ifndef CONVGEN_CWRITER_VECTOR_EXPR_H
#define CONVGEN_CWRITER_VECTOR_EXPR_H

#include "cwriter/function.h"
#include "expr/evaluate.h"

struct expr_registers {
    int operands[MAX_OPERANDS]; /* they keep their values, unless one is also the result's */
    int result;
    int first_temporary; /* as many follow as temporaries_for() says */
};

/* If the expression gives an operand as it is, that must be in the result's register already. */
void emit_vector_expr(struct function *function, const struct expr *expr, const struct expr_registers *registers);

/* With the first operand in the result's register, or else with none there. */
int temporaries_for(const struct expr *expr, bool in_place);

#endif
