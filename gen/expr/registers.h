/* Gives each term of an expression a register, with its formulas written out, and reuses one as soon as its term is no
 * longer needed. A constant is set anew where it is used, so that it holds no register in between. */
#ifndef CONVGEN_EXPR_REGISTERS_H
#define CONVGEN_EXPR_REGISTERS_H

#include "expr/evaluate.h"

/* The most temporaries that a kernel's activation may need, and a map's expression. */
enum { ACTIVATION_REGISTERS = 4, MAP_REGISTERS = 10 };

struct expr_registers {
    int operands[MAX_OPERANDS]; /* they keep their values, unless one is also the result's */
    int result;
    int first_temporary; /* as many follow as temporaries_for() says */
};

/* It is shown each term in turn, with its register and those of its arguments. A constant has none of the latter. */
struct term_writer {
    void (*write)(void *context, const struct term *term, int to, const int *arguments);
    void *context;
};

/* Gives the count of temporaries. The writer may be NULL. */
int assign_registers(const struct expr *expr, const struct expr_registers *registers, const struct term_writer *writer);

/* With the first operand in the result's register, or else with none there. */
int temporaries_for(const struct expr *expr, bool in_place);

#endif
