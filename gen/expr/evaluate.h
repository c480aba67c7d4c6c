/* What needs the table of scalar ops: an expression's value, what it reads, its text, and its formulas written out. */
#ifndef CONVGEN_EXPR_EVALUATE_H
#define CONVGEN_EXPR_EVALUATE_H

#include "base/text.h"
#include "expr/scalar_op.h"

static inline int arity_of(const struct term *term) {
    return scalar_row(term->op)->arity;
}

/* The reference value. Each term is rounded to its type, as generated code rounds it. */
double evaluate(const struct expr *expr, const double operands[MAX_OPERANDS]);

struct term_facts {
    bool is_needed;    /* by the result */
    int last_use;      /* the last needed term that takes it */
    unsigned operands; /* a bit for each that it depends on */
};

void find_term_facts(const struct expr *expr, struct term_facts facts[MAX_TERMS]);

/* Of the ops that go into this term, with its own. */
int count_terms(const struct expr *expr, int term);

bool reads_operand(const struct expr *expr, int operand);

/* The same value from ops that are vector instructions, with each formula written out. */
struct expr expand_formulas(const struct expr *expr);

/* At least as many terms as the expression has, with its formulas written out or not. It may be more than would fit. */
int count_expanded_terms(const struct expr *expr);

/* Appends the terms that `inner` needs, with these terms for its operands, and gives its result. */
int substitute(struct expr *expr, const struct expr *inner, const int operands[MAX_OPERANDS]);

/* What follows a term, with that as its first operand. All that the result needs of the operands must go through it. */
struct expr terms_after(const struct expr *expr, int term);

/* As "add+relu": the ops in their order. It is empty if there are none. */
struct phrase expr_name(const struct expr *expr);

/* As "relu(add(a, b))". */
void print_expr(struct text *out, const struct expr *expr);

#endif
