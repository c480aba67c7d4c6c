/* The formulas of the elementary functions, and of rounding and comparing. They take no library, and any target's
 * vectors can compute them. docs/models.md states their errors. */
#ifndef CONVGEN_EXPR_ELEMENTARY_H
#define CONVGEN_EXPR_ELEMENTARY_H

#include "expr/expr.h"

/* It appends the terms for an op with the arguments x, and gives the last. */
typedef int formula(struct expr *e, const int *x);

formula negation, magnitude, sign_of, square, squared_difference, reciprocal, reciprocal_root;
formula ceiling, truncation, nearest_even, floored_quotient, floored_modulo, truncated_modulo;
formula greater, less_or_equal, greater_or_equal, unequal, is_zero, is_nan, is_infinite, maximum, minimum;
formula conjunction, disjunction, exclusive_disjunction;
formula whole_exponential, whole_exponential_less_one, logarithm, logarithm_near_one, power, error_function;
formula sine, cosine, tangent, arc_sine, arc_cosine, arc_tangent, angle_of;
formula hyperbolic_sine, hyperbolic_cosine, area_sine, area_cosine, area_tangent;

/* The z whose sigmoid is the share of a normal distribution that lies below x. */
int normal_logit(struct expr *e, int x);

#endif
