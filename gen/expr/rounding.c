/* The formulas that are exact but for one rounding: signs, whole parts and comparisons. A truth value is 0 or 1. */
#include "expr/elementary.h"

#include <float.h>

int negation(struct expr *e, const int *x) {
    return with_real(e, SCALAR_MUL, -1, x[0]);
}

/* A difference from 0 is never -0. */
int magnitude(struct expr *e, const int *x) {
    return binary(e, SCALAR_LARGER, x[0], with_real(e, SCALAR_SUB, 0, x[0]));
}

int sign_of(struct expr *e, const int *x) {
    int zero = real_constant(e, 0), above = binary(e, SCALAR_LESS, zero, x[0]);
    return binary(e, SCALAR_SUB, above, binary(e, SCALAR_LESS, x[0], zero));
}

int square(struct expr *e, const int *x) {
    return binary(e, SCALAR_MUL, x[0], x[0]);
}

int squared_difference(struct expr *e, const int *x) {
    return square(e, (const int[]){binary(e, SCALAR_SUB, x[0], x[1])});
}

int reciprocal(struct expr *e, const int *x) {
    return with_real(e, SCALAR_DIV, 1, x[0]);
}

int reciprocal_root(struct expr *e, const int *x) {
    return with_real(e, SCALAR_DIV, 1, unary(e, SCALAR_SQRT, x[0]));
}

int ceiling(struct expr *e, const int *x) {
    return with_real(e, SCALAR_SUB, 0, unary(e, SCALAR_FLOOR, with_real(e, SCALAR_SUB, 0, x[0])));
}

int truncation(struct expr *e, const int *x) {
    int whole = unary(e, SCALAR_FLOOR, magnitude(e, x));
    return binary(e, SCALAR_MUL, whole, sign_of(e, x));
}

/* It goes up from the floor if the fraction is above a half, or is a half and the floor is odd. */
int nearest_even(struct expr *e, const int *x) {
    int below = unary(e, SCALAR_FLOOR, x[0]), half = with_real(e, SCALAR_MUL, 0.5F, below);
    int is_odd = binary(e, SCALAR_LESS, unary(e, SCALAR_FLOOR, half), half);
    int fraction = binary(e, SCALAR_SUB, x[0], below), is_tie = with_real(e, SCALAR_EQUAL, 0.5F, fraction);
    int step = ternary(e, SCALAR_FMA, is_tie, is_odd, with_real(e, SCALAR_LESS, 0.5F, fraction));
    return binary(e, SCALAR_ADD, below, step);
}

int floored_quotient(struct expr *e, const int *x) {
    return unary(e, SCALAR_FLOOR, binary(e, SCALAR_DIV, x[0], x[1]));
}

/* Of the magnitudes. Where the quotient was rounded up to a whole number, one divisor is given back. */
static int magnitude_modulo(struct expr *e, const int *x) {
    int dividend = magnitude(e, x), divisor = with_real(e, SCALAR_SMALLER, FLT_MAX, magnitude(e, x + 1));
    int times = floored_quotient(e, (const int[]){dividend, divisor});
    int rest = ternary(e, SCALAR_FMA, negation(e, &times), divisor, dividend);
    return ternary(e, SCALAR_FMA, binary(e, SCALAR_LESS, rest, real_constant(e, 0)), divisor, rest);
}

int truncated_modulo(struct expr *e, const int *x) {
    int rest = magnitude_modulo(e, x);
    return binary(e, SCALAR_MUL, rest, sign_of(e, x));
}

int floored_modulo(struct expr *e, const int *x) {
    int rest = truncated_modulo(e, x), product = binary(e, SCALAR_MUL, rest, sign_of(e, x + 1));
    int differs = binary(e, SCALAR_LESS, product, real_constant(e, 0));
    return ternary(e, SCALAR_WHERE, differs, binary(e, SCALAR_ADD, rest, x[1]), rest);
}

int greater(struct expr *e, const int *x) {
    return binary(e, SCALAR_LESS, x[1], x[0]);
}

/* With a NaN it is false, so it is not the opposite of `greater`. */
int less_or_equal(struct expr *e, const int *x) {
    int is_less = binary(e, SCALAR_LESS, x[0], x[1]);
    return binary(e, SCALAR_ADD, is_less, binary(e, SCALAR_EQUAL, x[0], x[1]));
}

int greater_or_equal(struct expr *e, const int *x) {
    return less_or_equal(e, (const int[]){x[1], x[0]});
}

int unequal(struct expr *e, const int *x) {
    return with_real(e, SCALAR_SUB, 1, binary(e, SCALAR_EQUAL, x[0], x[1]));
}

int is_zero(struct expr *e, const int *x) {
    return with_real(e, SCALAR_EQUAL, 0, x[0]);
}

int conjunction(struct expr *e, const int *x) {
    int first = is_zero(e, x);
    return with_real(e, SCALAR_SUB, 1, binary(e, SCALAR_LARGER, first, is_zero(e, x + 1)));
}

int disjunction(struct expr *e, const int *x) {
    int first = is_zero(e, x);
    return with_real(e, SCALAR_SUB, 1, binary(e, SCALAR_SMALLER, first, is_zero(e, x + 1)));
}

int exclusive_disjunction(struct expr *e, const int *x) {
    int first = is_zero(e, x);
    return unequal(e, (const int[]){first, is_zero(e, x + 1)});
}

/* Only a NaN is neither below 1 nor above 0. Compilers warn of a value that is compared with itself. */
static int is_number(struct expr *e, int x) {
    int is_low = binary(e, SCALAR_LESS, x, real_constant(e, 1));
    return binary(e, SCALAR_LARGER, is_low, with_real(e, SCALAR_LESS, 0, x));
}

int is_nan(struct expr *e, const int *x) {
    return with_real(e, SCALAR_SUB, 1, is_number(e, x[0]));
}

int is_infinite(struct expr *e, const int *x) {
    return with_real(e, SCALAR_LESS, FLT_MAX, magnitude(e, x));
}

/* The instruction passes on only its second argument's NaN. */
static int extreme(struct expr *e, enum scalar_op op, const int *x) {
    int keeps = is_number(e, x[0]);
    return ternary(e, SCALAR_WHERE, keeps, binary(e, op, x[0], x[1]), x[0]);
}

int maximum(struct expr *e, const int *x) {
    return extreme(e, SCALAR_LARGER, x);
}

int minimum(struct expr *e, const int *x) {
    return extreme(e, SCALAR_SMALLER, x);
}
