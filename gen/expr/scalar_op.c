#include "expr/scalar_op.h"

#include "base/arith.h"
#include "expr/exponential.h"
#include "expr/integer_values.h"

#include <math.h>
#include <string.h>

/* ---- Reference values. Every activation lets a NaN through, as PyTorch's do. ---- */

static double clamped(double x, double min, double max) {
    return smaller(max, larger(min, x));
}

/* With the divisor's sign, where fmod() has the dividend's. */
static double real_modulo(double a, double b) {
    double rest = fmod(a, b);
    if (rest == 0) return copysign(0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* clang-format off */
#define VALUE(name, value) static double name##_value(const double *x) { return value; }

VALUE(same, x[0])
VALUE(relu, larger(0, x[0]))
VALUE(relu6, clamped(x[0], 0, 6))
VALUE(sigmoid, 1 / (1 + exp(-x[0])))
VALUE(tanh, tanh(x[0]))
VALUE(hard_swish, x[0] * clamped(x[0] + 3, 0, 6) / 6)
VALUE(silu, x[0] / (1 + exp(-x[0])))
VALUE(leaky_relu, x[0] < 0 ? x[1] * x[0] : x[0])
VALUE(clip, clamped(x[0], x[1], x[2]))
VALUE(hard_sigmoid, clamped(x[1] * x[0] + x[2], 0, 1))
VALUE(elu, x[0] < 0 ? x[1] * expm1(x[0]) : x[0])
VALUE(softplus, larger(0, x[0]) + log1p(exp(-fabs(x[0]))))
VALUE(add, x[0] + x[1])
VALUE(sub, x[0] - x[1])
VALUE(mul, x[0] * x[1])
VALUE(div, x[0] / x[1])
VALUE(interpolate, x[0] + (x[1] - x[0]) * x[2])
VALUE(fma, x[0] * x[1] + x[2])
VALUE(smaller, smaller(x[0], x[1]))
VALUE(larger, larger(x[0], x[1]))
VALUE(truncate, trunc(x[0]))
VALUE(power_of_two, x[0] > 0 ? exp2(x[0] - 127) : 0)
VALUE(round_even, x[0] + x[1] - remainder(x[0] + x[1], 1))
VALUE(round_away, round(x[0] + x[1]))
VALUE(mod, real_modulo(x[0], x[1]))
VALUE(remainder, fmod(x[0], x[1]))
VALUE(pow, pow(x[0], x[1]))
VALUE(max, isnan(x[0]) ? x[0] : larger(x[0], x[1]))
VALUE(min, isnan(x[0]) ? x[0] : smaller(x[0], x[1]))
VALUE(neg, -x[0])
VALUE(sqrt, sqrt(x[0]))
VALUE(reciprocal, 1 / x[0])
VALUE(floor, floor(x[0]))
VALUE(ceil, ceil(x[0]))
VALUE(abs, fabs(x[0]))
VALUE(equal, x[0] == x[1])
VALUE(less, x[0] < x[1])
VALUE(greater, x[0] > x[1])
VALUE(not, x[0] == 0)
/* clang-format on */

/* ---- Formulas. Their terms are computed in the order in which they are appended. ---- */

static int relu(struct expr *e, const int *x) {
    return clamp_real(e, x[0], 0, INFINITY);
}

static int relu6(struct expr *e, const int *x) {
    return clamp_real(e, x[0], 0, 6);
}

static int clip(struct expr *e, const int *x) {
    return clamp_real(e, x[0], e->terms[x[1]].real, e->terms[x[2]].real);
}

static int sigmoid(struct expr *e, const int *x) {
    struct fraction logistic = logistic_fraction(e, x[0]);
    return binary(e, SCALAR_DIV, logistic.numerator, logistic.denominator);
}

static int silu(struct expr *e, const int *x) {
    struct fraction logistic = logistic_fraction(e, x[0]);
    return binary(e, SCALAR_DIV, binary(e, SCALAR_MUL, x[0], logistic.numerator), logistic.denominator);
}

/* m / (m + 2), with m = e^2x - 1. */
static int hyperbolic_tangent(struct expr *e, const int *x) {
    int limited = clamp_real(e, x[0], -10, 10);
    int m = exponential_less_one(e, binary(e, SCALAR_ADD, limited, limited));
    return binary(e, SCALAR_DIV, m, with_real(e, SCALAR_ADD, 2, m));
}

/* The clamp comes last, or -ffast-math could multiply by 6 before it divides, and overflow. */
static int hard_swish(struct expr *e, const int *x) {
    int ramp = with_real(e, SCALAR_MUL, 1.0F / 6, with_real(e, SCALAR_ADD, 3, x[0]));
    return binary(e, SCALAR_MUL, x[0], clamp_real(e, ramp, 0, 1));
}

static int hard_sigmoid(struct expr *e, const int *x) {
    return clamp_real(e, binary(e, SCALAR_ADD, x[2], binary(e, SCALAR_MUL, x[1], x[0])), 0, 1);
}

struct signed_parts {
    int negative, positive;
};

static struct signed_parts split_at_zero(struct expr *e, int x) {
    int zero = real_constant(e, 0), negative = binary(e, SCALAR_SMALLER, zero, x);
    return (struct signed_parts){negative, binary(e, SCALAR_LARGER, zero, x)};
}

static int leaky_relu(struct expr *e, const int *x) {
    struct signed_parts parts = split_at_zero(e, x[0]);
    return ternary(e, SCALAR_FMA, parts.negative, x[1], parts.positive);
}

static int elu(struct expr *e, const int *x) {
    struct signed_parts parts = split_at_zero(e, x[0]);
    return ternary(e, SCALAR_FMA, exponential_less_one(e, parts.negative), x[1], parts.positive);
}

/* max(x, 0) + log(1 + u), with u = e^-|x|. That logarithm is 2 atanh(s), with s = u / (2 + u). Since s is at most a
 * third, seven terms of the series give it to a float's precision. */
static int softplus(struct expr *e, const int *x) {
    int u = exponential(e, binary(e, SCALAR_SMALLER, x[0], with_real(e, SCALAR_MUL, -1, x[0])));
    int s = binary(e, SCALAR_DIV, u, with_real(e, SCALAR_ADD, 2, u));
    int square = binary(e, SCALAR_MUL, s, s), sum = real_constant(e, 2.0F / 13);
    for (int n = 11; n > 0; n -= 2) sum = ternary(e, SCALAR_FMA, sum, square, real_constant(e, 2.0F / (float)n));
    return ternary(e, SCALAR_FMA, sum, s, clamp_real(e, x[0], 0, INFINITY));
}

static int interpolate(struct expr *e, const int *x) {
    return ternary(e, SCALAR_FMA, binary(e, SCALAR_SUB, x[1], x[0]), x[2], x[0]);
}

/* ---- The table ---- */

/* clang-format off */
static const struct scalar_op_row rows[] = {
    [SCALAR_NONE] = {"none", 0, IS_ACTIVATION | ONLY_CLAMPS, same_value, .alias = "linear"},
    [SCALAR_RELU] = {"relu", 1, IS_ACTIVATION | ONLY_CLAMPS, relu_value, .formula = relu},
    [SCALAR_RELU6] = {"relu6", 1, IS_ACTIVATION | ONLY_CLAMPS | IS_BOUNDED, relu6_value, .formula = relu6},
    [SCALAR_SIGMOID] = {"sigmoid", 1, IS_ACTIVATION | IS_BOUNDED, sigmoid_value, .formula = sigmoid},
    [SCALAR_TANH] = {"tanh", 1, IS_ACTIVATION | IS_BOUNDED, tanh_value, .formula = hyperbolic_tangent},
    [SCALAR_HARD_SWISH] = {"hard_swish", 1, IS_ACTIVATION, hard_swish_value, .formula = hard_swish,
                           .alias = "hardswish"},
    [SCALAR_SILU] = {"silu", 1, IS_ACTIVATION, silu_value, .formula = silu, .alias = "swish"},
    [SCALAR_LEAKY_RELU] = {"leaky_relu", 2, IS_ACTIVATION, leaky_relu_value, .formula = leaky_relu,
                           .parameters = {{"alpha", NAN}}},
    [SCALAR_CLIP] = {"clip", 3, IS_ACTIVATION | ONLY_CLAMPS | IS_BOUNDED, clip_value, .formula = clip,
                     .parameters = {{"min", -INFINITY}, {"max", INFINITY}}},
    [SCALAR_HARD_SIGMOID] = {"hard_sigmoid", 3, IS_ACTIVATION, hard_sigmoid_value, .formula = hard_sigmoid,
                             .alias = "hardsigmoid", .parameters = {{"alpha", 1.0F / 6}, {"beta", 0.5F}}},

    [SCALAR_CONSTANT] = {.name = "constant"},
    [SCALAR_ADD] = {"add", 2, 0, add_value, integer_add, V_ADD, .in_c = "$a + $b"},
    [SCALAR_SUB] = {"sub", 2, 0, sub_value, integer_sub, V_SUB, .in_c = "$a - $b"},
    [SCALAR_MUL] = {"mul", 2, 0, mul_value, integer_mul, V_MUL, .in_c = "$a * $b"},
    [SCALAR_DIV] = {"div", 2, DIVIDES, div_value, integer_div, V_DIV, .in_c = "$a / $b"},
    [SCALAR_PRELU] = {"prelu", 2, 0, leaky_relu_value, .formula = leaky_relu},
    [SCALAR_INTERPOLATE] = {"interpolate", 3, 0, interpolate_value, .formula = interpolate},

    /* What formulas come down to. A comparison with a NaN gives the second argument. */
    [SCALAR_FMA] = {"fma", 3, 0, fma_value, .opcode = V_FMA},
    [SCALAR_SMALLER] = {"smaller", 2, 0, smaller_value, integer_min, V_MIN, .in_c = "$a < $b ? $a : $b"},
    [SCALAR_LARGER] = {"larger", 2, 0, larger_value, integer_max, V_MAX, .in_c = "$a > $b ? $a : $b"},
    [SCALAR_TRUNCATE] = {"truncate", 1, 0, truncate_value, .opcode = V_TRUNCATE},
    [SCALAR_POWER_OF_TWO] = {"power_of_two", 1, 0, power_of_two_value, .opcode = V_EXPONENT},

    /* Quantising. The two roundings take a whole part and the fraction that is left of a number. */
    [SCALAR_TO_FLOAT] = {"to_float", 1, 0, same_value, .in_c = "(float)$a"},
    [SCALAR_TO_INTEGER] = {"to_integer", 1, 0, truncate_value, .in_c = "(int32_t)$a"},
    [SCALAR_ROUND_EVEN] = {"round_even", 2, 0, round_even_value,
                           .in_c = "$a + ($a & 1 ? ($b >= 0.5f) - ($b <= -0.5f) : ($b > 0.5f) - ($b < -0.5f))"},
    [SCALAR_ROUND_AWAY] = {"round_away", 2, 0, round_away_value, .in_c = "$a + ($b >= 0.5f) - ($b <= -0.5f)"},

    /* Fixed point, as expr/integer_values.h defines it. */
    [SCALAR_RESCALE] = {"rescale", 3, .integer = integer_rescale,
                        .in_c = "(int32_t)(((int64_t)$a * $b + ((int64_t)1 << ($c - 1))) >> $c)"},
    [SCALAR_MULTIPLY_HIGH] = {"multiply_high", 2, .integer = integer_multiply_high, V_MULTIPLY_HIGH},
    [SCALAR_MULTIPLY_FLOOR] = {"multiply_floor", 2, .integer = integer_multiply_floor, V_MULTIPLY_FLOOR},
    [SCALAR_SHIFT_TIES_UP] = {"shift_ties_up", 2, .integer = integer_shift_ties_up, V_ROUND_UP},
    [SCALAR_SHIFT_TIES_AWAY] = {"shift_ties_away", 2, .integer = integer_shift_ties_away, V_ROUND_AWAY,
                                .in_c = "((($a + ($a >> 31)) >> $b) + 1) >> 1"},
    [SCALAR_SCALE] = {"scale", 2, .integer = integer_scale, V_SCALE},

    /* No other code names the rest. */
    {"elu", 2, IS_ACTIVATION, elu_value, .formula = elu, .parameters = {{"alpha", 1}}},
    {"softplus", 1, IS_ACTIVATION, softplus_value, .formula = softplus},

    /* A model may have these on constants alone. */
    {"floor_div", 2, DIVIDES, .real = div_value, integer_floor_div},
    {"mod", 2, DIVIDES, .real = mod_value, integer_mod},
    {"remainder", 2, DIVIDES, .real = remainder_value, integer_remainder},
    {"pow", 2, .real = pow_value, integer_pow},
    {"max", 2, .real = max_value, integer_max},
    {"min", 2, .real = min_value, integer_min},
    {"neg", 1, .real = neg_value, integer_neg},
    {"sqrt", 1, .real = sqrt_value},
    {"reciprocal", 1, .real = reciprocal_value},
    {"floor", 1, .real = floor_value},
    {"ceil", 1, .real = ceil_value},
    {"abs", 1, .real = abs_value, integer_abs},
    {"equal", 2, COMPARES, .real = equal_value, integer_equal},
    {"less", 2, COMPARES, .real = less_value, integer_less},
    {"greater", 2, COMPARES, .real = greater_value, integer_greater},
    {"not", 1, COMPARES, .real = not_value, integer_not},
};
/* clang-format on */

_Static_assert(COUNT_OF(rows) <= MAX_SCALAR_OPS, "lists of ops need more room");

const struct scalar_op_row *scalar_row(enum scalar_op op) {
    return &rows[op];
}

int count_scalar_ops(void) {
    return COUNT_OF(rows);
}

enum scalar_op find_scalar_op(const char *name) {
    for (int op = 0; op < COUNT_OF(rows); op++)
        if (strcmp(rows[op].name, name) == 0) return (enum scalar_op)op;
    return SCALAR_NONE;
}
