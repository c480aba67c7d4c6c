#include "expr/exponential.h"

#include "base/arith.h"

/* e^x is power * (1 + rest). */
struct split {
    int power, rest;
};

/* For an x within half of ln 2: e^x - 1. */
static int series(struct expr *e, int x) {
    static const float factors[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1};
    return binary(e, SCALAR_MUL, polynomial(e, x, factors, COUNT_OF(factors)), x);
}

/* The power of two stays finite, since -ffast-math divides by way of a reciprocal, which makes an infinity a NaN. */
static struct split split_exponential(struct expr *e, int x) {
    const float log2_e = 1.44269504F, bias = 127;
    const float ln2_head = 0.693359375F, ln2_tail = -2.12194440e-4F; /* a whole number times the head is exact */
    x = clamp_real(e, x, -87, 88);
    int field = with_real(e, SCALAR_ADD, bias + 0.5F, with_real(e, SCALAR_MUL, log2_e, x));
    field = binary(e, SCALAR_LARGER, field, real_constant(e, 0)); /* no NaN may become an integer; x still carries it */
    field = unary(e, SCALAR_TRUNCATE, field);
    int halvings = with_real(e, SCALAR_SUB, bias, field), power = unary(e, SCALAR_POWER_OF_TWO, field);
    x = ternary(e, SCALAR_FMA, halvings, real_constant(e, ln2_head), x);
    x = ternary(e, SCALAR_FMA, halvings, real_constant(e, ln2_tail), x);
    return (struct split){power, series(e, x)};
}

int exponential(struct expr *e, int x) {
    struct split split = split_exponential(e, x);
    return ternary(e, SCALAR_FMA, split.power, split.rest, split.power);
}

int exponential_less_one(struct expr *e, int x) {
    struct split split = split_exponential(e, x);
    return ternary(e, SCALAR_FMA, split.power, split.rest, with_real(e, SCALAR_ADD, -1, split.power));
}

/* The denominator is 1 + e^-x. That stops growing at x = -88, so from there the numerator falls from 1 to 0. */
struct fraction logistic_fraction(struct expr *e, int x) {
    struct split split = split_exponential(e, with_real(e, SCALAR_MUL, -1, x));
    int one = real_constant(e, 1);
    int denominator = ternary(e, SCALAR_FMA, split.power, binary(e, SCALAR_ADD, one, split.rest), one);
    return (struct fraction){clamp_real(e, with_real(e, SCALAR_ADD, 89, x), 0, 1), denominator};
}
