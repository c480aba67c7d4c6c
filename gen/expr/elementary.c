#include "expr/elementary.h"

#include "base/arith.h"
#include "expr/exponential.h"

#include <float.h>

static const float PI = 3.14159265F;

/* a * factor + term. */
static int affine(struct expr *e, int a, float factor, float term) {
    int first = real_constant(e, factor);
    return ternary(e, SCALAR_FMA, a, first, real_constant(e, term));
}

static int is_negative(struct expr *e, int x) {
    return binary(e, SCALAR_LESS, x, real_constant(e, 0));
}

/* `negates` is 0 or 1. */
static int negated_if(struct expr *e, int negates, int x) {
    return binary(e, SCALAR_MUL, x, affine(e, negates, -2, 1));
}

/* x times a polynomial in its square. */
static int odd_polynomial(struct expr *e, int x, const float *factors, int count) {
    return binary(e, SCALAR_MUL, polynomial(e, square(e, &x), factors, count), x);
}

/* Whether a whole number is odd. */
static int is_odd(struct expr *e, int whole) {
    int half = with_real(e, SCALAR_MUL, 0.5F, whole);
    return binary(e, SCALAR_LESS, unary(e, SCALAR_FLOOR, half), half);
}

/* ---- Exponentials and logarithms ---- */

/* As the square of e^(x/2), it overflows and underflows where it should. */
int whole_exponential(struct expr *e, const int *x) {
    return square(e, (const int[]){exponential(e, with_real(e, SCALAR_MUL, 0.5F, x[0]))});
}

/* m (m + 2), with m = e^(x/2) - 1. */
int whole_exponential_less_one(struct expr *e, const int *x) {
    int m = exponential_less_one(e, with_real(e, SCALAR_MUL, 0.5F, x[0]));
    return binary(e, SCALAR_MUL, m, with_real(e, SCALAR_ADD, 2, m));
}

/* x is 2^n m, with m within a factor of sqrt(2) from 1, and log(m) is 2 atanh((m - 1) / (m + 1)). First x is moved by
 * 2^30 towards 1, so that the smallest and the largest floats need no rule of their own. */
static int finite_logarithm(struct expr *e, int x) {
    static const float factors[] = {2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2};
    int is_small = binary(e, SCALAR_LESS, x, real_constant(e, 1)), shift = affine(e, is_small, 60, 127 - 30);
    x = binary(e, SCALAR_MUL, x, unary(e, SCALAR_POWER_OF_TWO, shift));
    int field = unary(e, SCALAR_EXPONENT_FIELD, with_real(e, SCALAR_MUL, 1.41421356F, x));
    int m = binary(e, SCALAR_MUL, x, unary(e, SCALAR_POWER_OF_TWO, with_real(e, SCALAR_SUB, 254, field)));
    int n = binary(e, SCALAR_SUB, field, shift), less_one = with_real(e, SCALAR_ADD, -1, m);
    int ratio = binary(e, SCALAR_DIV, less_one, with_real(e, SCALAR_ADD, 1, m));
    int rest = odd_polynomial(e, ratio, factors, COUNT_OF(factors));
    return ternary(e, SCALAR_FMA, n, real_constant(e, 0.693147181F), rest);
}

/* The quotient that it adds is 0 / 1 for any usual x, -1 / 0 at 0, 1 / 0 at infinity, and else 0 / 0. */
int logarithm(struct expr *e, const int *x) {
    int finite =
        finite_logarithm(e, with_real(e, SCALAR_SMALLER, FLT_MAX, binary(e, SCALAR_LARGER, x[0], real_constant(e, 0))));
    int is_huge = with_real(e, SCALAR_LESS, FLT_MAX, x[0]);
    int numerator = binary(e, SCALAR_SUB, is_huge, is_zero(e, x));
    int denominator = binary(e, SCALAR_SUB, with_real(e, SCALAR_LESS, 0, x[0]), is_huge);
    return binary(e, SCALAR_ADD, finite, binary(e, SCALAR_DIV, numerator, denominator));
}

/* log(1 + u). For a small u it adds back what the sum has rounded away. */
static int logarithm_of_one_plus(struct expr *e, int u) {
    int rough = logarithm(e, (const int[]){with_real(e, SCALAR_ADD, 1, u)});
    int small = clamp_real(e, u, -0.5F, 1), sum = with_real(e, SCALAR_ADD, 1, small);
    int lost = binary(e, SCALAR_SUB, small, with_real(e, SCALAR_ADD, -1, sum));
    return binary(e, SCALAR_ADD, rough, binary(e, SCALAR_DIV, lost, sum));
}

int logarithm_near_one(struct expr *e, const int *x) {
    return logarithm_of_one_plus(e, x[0]);
}

/* A negative base with an exponent that is not whole gives 0 / 0. */
int power(struct expr *e, const int *x) {
    int size = magnitude(e, x), exponent = binary(e, SCALAR_MUL, logarithm(e, &size), x[1]);
    exponent = ternary(e, SCALAR_WHERE, is_zero(e, x + 1), x[1], exponent);
    int result = whole_exponential(e, &exponent), negative = is_negative(e, x[0]);
    result = negated_if(e, binary(e, SCALAR_MUL, is_odd(e, x[1]), negative), result);
    int is_broken = binary(e, SCALAR_LESS, unary(e, SCALAR_FLOOR, x[1]), x[1]);
    int exists = with_real(e, SCALAR_SUB, 1, binary(e, SCALAR_MUL, is_broken, negative));
    return binary(e, SCALAR_MUL, result, binary(e, SCALAR_DIV, exists, exists));
}

/* The factors are a minimax fit up to 6, from where the share is within 1e-9 of its end. */
int normal_logit(struct expr *e, int x) {
    static const float factors[] = {3.13541881e-09F,  -2.50537681e-07F, 7.746341e-06F, -0.000109564346F,
                                    -6.78210854e-05F, 0.072668694F,     1.59576929F};
    int limited = with_real(e, SCALAR_SMALLER, 36, square(e, &x));
    return binary(e, SCALAR_MUL, polynomial(e, limited, factors, COUNT_OF(factors)), x);
}

/* It is m / (m + 2), with m = e^z - 1 for the logit z of x sqrt(2). */
int error_function(struct expr *e, const int *x) {
    int m = exponential_less_one(e, normal_logit(e, with_real(e, SCALAR_MUL, 1.41421356F, clamp_real(e, x[0], -5, 5))));
    return binary(e, SCALAR_DIV, m, with_real(e, SCALAR_ADD, 2, m));
}

/* ---- Circular functions ---- */

/* The sine of x less `turns` times pi. Pi comes in short parts, so that each product is exact. */
static int reduced_sine(struct expr *e, int x, int turns) {
    static const float parts[] = {3.140625F, 0.000965118408203125F, 2.533197402954101562e-06F, 1.98418715e-09F};
    static const float factors[] = {
        1.0F / 6227020800.0F, -1.0F / 39916800.0F, 1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1};
    for (int i = 0; i < COUNT_OF(parts); i++) x = ternary(e, SCALAR_FMA, turns, real_constant(e, -parts[i]), x);
    return odd_polynomial(e, clamp_real(e, x, -2, 2), factors, COUNT_OF(factors));
}

int sine(struct expr *e, const int *x) {
    int turns = unary(e, SCALAR_FLOOR, affine(e, x[0], 1 / PI, 0.5F)), near = reduced_sine(e, x[0], turns);
    return negated_if(e, is_odd(e, turns), near);
}

int cosine(struct expr *e, const int *x) {
    int turns = unary(e, SCALAR_FLOOR, affine(e, x[0], 1 / PI, 1));
    int near = reduced_sine(e, x[0], with_real(e, SCALAR_ADD, -0.5F, turns));
    return negated_if(e, is_odd(e, turns), near);
}

int tangent(struct expr *e, const int *x) {
    int numerator = sine(e, x);
    return binary(e, SCALAR_DIV, numerator, cosine(e, x));
}

/* `whole` - angle where `mirrors` is 1, and else the angle. */
static int mirrored_if(struct expr *e, int mirrors, float whole, int angle) {
    int signed_angle = negated_if(e, mirrors, angle);
    return ternary(e, SCALAR_FMA, mirrors, real_constant(e, whole), signed_angle);
}

/* Also for -0, whose reciprocal is negative. */
static int has_sign_bit(struct expr *e, int x) {
    return is_negative(e, binary(e, SCALAR_SMALLER, reciprocal(e, &x), x));
}

/* Of the point with the height x[0]. The factors are a minimax fit for the first eighth of the circle. */
int angle_of(struct expr *e, const int *x) {
    static const float factors[] = {0.00284979818F, -0.0160682742F, 0.0426909588F,
                                    -0.0750424787F, 0.106409125F,   -0.142036393F,
                                    0.199926183F,   -0.333330721F,  1};
    int height = magnitude(e, x), width = magnitude(e, x + 1), is_steep = binary(e, SCALAR_LESS, width, height);
    int shorter = binary(e, SCALAR_SMALLER, width, height);
    int longer = with_real(e, SCALAR_LARGER, FLT_MIN, binary(e, SCALAR_LARGER, height, width));
    int angle = odd_polynomial(e, binary(e, SCALAR_DIV, shorter, longer), factors, COUNT_OF(factors));
    angle = mirrored_if(e, is_steep, PI / 2, angle);
    angle = mirrored_if(e, has_sign_bit(e, x[1]), PI, angle);
    return negated_if(e, has_sign_bit(e, x[0]), angle);
}

int arc_tangent(struct expr *e, const int *x) {
    return angle_of(e, (const int[]){x[0], real_constant(e, 1)});
}

/* sqrt(1 - x^2), which as a product keeps its precision near the ends. */
static int other_leg(struct expr *e, int x) {
    int less = with_real(e, SCALAR_SUB, 1, x);
    return unary(e, SCALAR_SQRT, binary(e, SCALAR_MUL, less, with_real(e, SCALAR_ADD, 1, x)));
}

int arc_sine(struct expr *e, const int *x) {
    return angle_of(e, (const int[]){x[0], other_leg(e, x[0])});
}

int arc_cosine(struct expr *e, const int *x) {
    return angle_of(e, (const int[]){other_leg(e, x[0]), x[0]});
}

/* ---- Hyperbolic functions ---- */

/* With h = e^(|x|/2), it is (h - 1/h) (h + 1/h) / 2. */
int hyperbolic_sine(struct expr *e, const int *x) {
    int m = exponential_less_one(e, with_real(e, SCALAR_MUL, 0.5F, magnitude(e, x)));
    int h = with_real(e, SCALAR_ADD, 1, m), difference = binary(e, SCALAR_ADD, m, binary(e, SCALAR_DIV, m, h));
    int mean = with_real(e, SCALAR_MUL, 0.5F, binary(e, SCALAR_ADD, h, reciprocal(e, &h)));
    int size = binary(e, SCALAR_MUL, difference, mean);
    return negated_if(e, is_negative(e, x[0]), size);
}

int hyperbolic_cosine(struct expr *e, const int *x) {
    int h = exponential(e, with_real(e, SCALAR_MUL, 0.5F, magnitude(e, x)));
    int large = binary(e, SCALAR_MUL, with_real(e, SCALAR_MUL, 0.5F, h), h);
    return binary(e, SCALAR_ADD, large, with_real(e, SCALAR_DIV, 0.25F, large));
}

/* log(1 + a + a^2 / (1 + sqrt(1 + a^2))) for the magnitude a. Beyond 1e9 the fraction is a itself. */
int area_sine(struct expr *e, const int *x) {
    int size = magnitude(e, x), limited = with_real(e, SCALAR_SMALLER, 1e9F, size);
    int root = unary(e, SCALAR_SQRT, ternary(e, SCALAR_FMA, limited, limited, real_constant(e, 1)));
    int share = binary(e, SCALAR_DIV, limited, with_real(e, SCALAR_ADD, 1, root));
    int area = logarithm_of_one_plus(e, ternary(e, SCALAR_FMA, size, share, size));
    return negated_if(e, is_negative(e, x[0]), area);
}

int area_cosine(struct expr *e, const int *x) {
    int less = with_real(e, SCALAR_ADD, -1, x[0]), root = unary(e, SCALAR_SQRT, less);
    int other_root = unary(e, SCALAR_SQRT, with_real(e, SCALAR_ADD, 1, x[0]));
    return logarithm_of_one_plus(e, ternary(e, SCALAR_FMA, root, other_root, less));
}

int area_tangent(struct expr *e, const int *x) {
    int size = magnitude(e, x), doubled = binary(e, SCALAR_ADD, size, size);
    int area = logarithm_of_one_plus(e, binary(e, SCALAR_DIV, doubled, with_real(e, SCALAR_SUB, 1, size)));
    area = with_real(e, SCALAR_MUL, 0.5F, area);
    return negated_if(e, is_negative(e, x[0]), area);
}
