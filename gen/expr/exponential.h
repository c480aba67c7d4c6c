/* e^x as terms of an expression, for the formulas that need it. It takes no library, and any target's vectors can
 * compute it. The argument is limited to the range from -87 to 88, so every result is finite. */
#ifndef CONVGEN_EXPR_EXPONENTIAL_H
#define CONVGEN_EXPR_EXPONENTIAL_H

#include "expr/expr.h"

int exponential(struct expr *e, int x);

/* e^x - 1, formed without cancellation, so that small values keep their precision. */
int exponential_less_one(struct expr *e, int x);

/* 1 + e^-x, for an x from -87 up. What it gives for a NaN is left open. */
int logistic_denominator(struct expr *e, int x);

#endif
