#include "expr/exponential.h"

#include "base/arith.h"

static const float LOG2_E = 1.44269504F, BIAS = 127;
static const float LN2_HEAD = 0.693359375F, LN2_TAIL = -2.12194440e-4F; /* a whole number times the head is exact */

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
    x = clamp_real(e, x, -87, 88);
    int field = with_real(e, SCALAR_ADD, BIAS + 0.5F, with_real(e, SCALAR_MUL, LOG2_E, x));
    field = binary(e, SCALAR_LARGER, field, real_constant(e, 0)); /* no NaN may become an integer; x still carries it */
    field = unary(e, SCALAR_TRUNCATE, field);
    int halvings = with_real(e, SCALAR_SUB, BIAS, field), power = unary(e, SCALAR_POWER_OF_TWO, field);
    x = ternary(e, SCALAR_FMA, halvings, real_constant(e, LN2_HEAD), x);
    x = ternary(e, SCALAR_FMA, halvings, real_constant(e, LN2_TAIL), x);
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

/* It needs no small result to be precise, and no NaN to pass, so it takes a third fewer ops than 1 + exponential(-x).
 * The polynomial has the least relative error for its degree, 1e-7. */
int logistic_denominator(struct expr *e, int x) {
    static const float factors[] = {-0.00829022937F, 0.0418983921F, -0.166676402F, 0.499991447F, -0.999999702F, 1};
    x = binary(e, SCALAR_SMALLER, x, real_constant(e, 87)); /* a NaN becomes the bound, and so no integer */
    int field = ternary(e, SCALAR_FMA, x, real_constant(e, -LOG2_E), real_constant(e, BIAS + 0.5F));
    field = unary(e, SCALAR_TRUNCATE, field);
    int doublings = with_real(e, SCALAR_ADD, -BIAS, field), power = unary(e, SCALAR_POWER_OF_TWO, field);
    x = ternary(e, SCALAR_FMA, doublings, real_constant(e, LN2_HEAD), x);
    x = ternary(e, SCALAR_FMA, doublings, real_constant(e, LN2_TAIL), x);
    int rest = polynomial(e, x, factors, COUNT_OF(factors));
    return ternary(e, SCALAR_FMA, power, rest, real_constant(e, 1));
}
