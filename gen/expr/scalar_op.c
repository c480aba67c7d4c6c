#include "expr/scalar_op.h"

#include "base/arith.h"
#include "expr/elementary.h"
#include "expr/exponential.h"
#include "expr/fixed_functions.h"
#include "expr/integer_values.h"

#include <math.h>
#include <string.h>

/* ---- Reference values. Every activation lets a NaN through, as PyTorch's do. ---- */

static double clamped(double x, double min, double max) {
    return smaller(max, larger(min, x));
}

static double real_softplus(double x) {
    return larger(0, x) + log1p(exp(-fabs(x)));
}

static const float SELU_ALPHA = 1.67326324F, SELU_SCALE = 1.05070099F;
static const float GELU_LINEAR = 1.59576912F, GELU_CUBIC = 0.0713548163F; /* twice those within its tanh */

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
VALUE(softplus, real_softplus(x[0]))
VALUE(softsign, x[0] / (1 + fabs(x[0])))
VALUE(mish, x[0] * tanh(real_softplus(x[0])))
VALUE(selu, SELU_SCALE * (x[0] < 0 ? SELU_ALPHA * expm1(x[0]) : x[0]))
VALUE(gelu, x[0] * erfc(-x[0] / sqrt(2)) / 2)
VALUE(gelu_tanh, x[0] / (1 + exp(-x[0] * (GELU_LINEAR + GELU_CUBIC * x[0] * x[0]))))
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
VALUE(not_equal, x[0] != x[1])
VALUE(less_equal, x[0] <= x[1])
VALUE(greater_equal, x[0] >= x[1])
VALUE(and, x[0] != 0 && x[1] != 0)
VALUE(or, x[0] != 0 || x[1] != 0)
VALUE(xor, (x[0] != 0) != (x[1] != 0))
VALUE(is_nan, isnan(x[0]) != 0)
VALUE(is_inf, isinf(x[0]) != 0)
VALUE(where, x[0] != 0 ? x[1] : x[2])
VALUE(exponent_field, float_bits((float)x[0]) >> 23)
VALUE(floor_div, floor((double)nearest_float(x[0] / x[1])))
VALUE(round, isinf(x[0]) ? x[0] : x[0] - remainder(x[0], 1))
VALUE(sign, (x[0] > 0) - (x[0] < 0))
VALUE(square, x[0] * x[0])
VALUE(squared_difference, (x[0] - x[1]) * (x[0] - x[1]))
VALUE(rsqrt, 1 / sqrt(x[0]))
VALUE(exp, exp(x[0]))
VALUE(log, log(x[0]))
VALUE(expm1, expm1(x[0]))
VALUE(log1p, log1p(x[0]))
VALUE(erf, erf(x[0]))
VALUE(sin, sin(x[0]))
VALUE(cos, cos(x[0]))
VALUE(tan, tan(x[0]))
VALUE(asin, asin(x[0]))
VALUE(acos, acos(x[0]))
VALUE(atan, atan(x[0]))
VALUE(atan2, atan2(x[0], x[1]))
VALUE(sinh, sinh(x[0]))
VALUE(cosh, cosh(x[0]))
VALUE(asinh, asinh(x[0]))
VALUE(acosh, acosh(x[0]))
VALUE(atanh, atanh(x[0]))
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

/* The denominator stops growing at the limit, so from there the numerator falls from 1 to 0. */
static int sigmoid(struct expr *e, const int *x) {
    int denominator = logistic_denominator(e, clamp_real(e, x[0], -87, INFINITY));
    return binary(e, SCALAR_DIV, clamp_real(e, with_real(e, SCALAR_ADD, 88, x[0]), 0, 1), denominator);
}

/* Below the limit the result is as good as 0. */
static int silu(struct expr *e, const int *x) {
    int limited = clamp_real(e, x[0], -87, INFINITY);
    return binary(e, SCALAR_DIV, limited, logistic_denominator(e, limited));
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
    static const float factors[] = {2.0F / 13, 2.0F / 11, 2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2};
    int u = exponential(e, binary(e, SCALAR_SMALLER, x[0], negation(e, x)));
    int s = binary(e, SCALAR_DIV, u, with_real(e, SCALAR_ADD, 2, u));
    int sum = polynomial(e, square(e, &s), factors, COUNT_OF(factors));
    return ternary(e, SCALAR_FMA, sum, s, clamp_real(e, x[0], 0, INFINITY));
}

static int softsign(struct expr *e, const int *x) {
    int limited = clamp_real(e, x[0], -1e9F, 1e9F);
    return binary(e, SCALAR_DIV, limited, with_real(e, SCALAR_ADD, 1, magnitude(e, &limited)));
}

/* x n / (n + 2), with n = e^x (e^x + 2). */
static int mish(struct expr *e, const int *x) {
    int limited = clamp_real(e, x[0], -87, INFINITY), u = exponential(e, clamp_real(e, limited, -INFINITY, 20));
    int n = binary(e, SCALAR_MUL, u, with_real(e, SCALAR_ADD, 2, u));
    return binary(e, SCALAR_MUL, limited, binary(e, SCALAR_DIV, n, with_real(e, SCALAR_ADD, 2, n)));
}

static int selu(struct expr *e, const int *x) {
    struct signed_parts parts = split_at_zero(e, x[0]);
    int positive = with_real(e, SCALAR_MUL, SELU_SCALE, parts.positive), m = exponential_less_one(e, parts.negative);
    return ternary(e, SCALAR_FMA, m, real_constant(e, SELU_SCALE * SELU_ALPHA), positive);
}

/* x times the sigmoid of z. */
static int gated(struct expr *e, int x, int z) {
    return binary(e, SCALAR_DIV, x, logistic_denominator(e, clamp_real(e, z, -87, INFINITY)));
}

/* Below the limit the result is as good as 0, and the exponential has stopped growing. */
static int gelu(struct expr *e, const int *x) {
    int limited = clamp_real(e, x[0], -24, INFINITY);
    return gated(e, limited, normal_logit(e, limited));
}

static int gelu_tanh(struct expr *e, const int *x) {
    int limited = clamp_real(e, x[0], -24, INFINITY), squared = clamp_real(e, square(e, &limited), -INFINITY, 576);
    int slope = polynomial(e, squared, (const float[]){GELU_CUBIC, GELU_LINEAR}, 2);
    return gated(e, limited, binary(e, SCALAR_MUL, slope, limited));
}

static int interpolate(struct expr *e, const int *x) {
    return ternary(e, SCALAR_FMA, binary(e, SCALAR_SUB, x[1], x[0]), x[2], x[0]);
}

/* ---- The table ---- */

/* C leaves it undefined when signed integers overflow. Of their quotients, only that by -1 can. */
#define WRAPPED(op) "(int32_t)((uint32_t)$a " op " (uint32_t)$b)"
#define NEGATED "(int32_t)(0u - (uint32_t)$a)"
#define QUOTIENT(usual) "$b == 0 ? 0 : $b == -1 ? " NEGATED " : " usual
#define REST(usual) "$b == 0 || $b == -1 ? 0 : " usual
#define ROUNDS_UP "($a % $b != 0 && ($a ^ $b) < 0)"

#define COMPARISON (IS_SPEC_OP | COMPARES)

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
    [SCALAR_ADD] = {"add", 2, 0, add_value, integer_add, V_ADD, .in_c = "$a + $b", .wrapping_c = WRAPPED("+")},
    [SCALAR_SUB] = {"sub", 2, 0, sub_value, integer_sub, V_SUB, .in_c = "$a - $b", .wrapping_c = WRAPPED("-")},
    [SCALAR_MUL] = {"mul", 2, 0, mul_value, integer_mul, V_MUL, .in_c = "$a * $b", .wrapping_c = WRAPPED("*")},
    [SCALAR_DIV] = {"div", 2, DIVIDES, div_value, integer_div, V_DIV, .in_c = "$a / $b",
                    .wrapping_c = QUOTIENT("$a / $b")},
    [SCALAR_PRELU] = {"prelu", 2, 0, leaky_relu_value, .formula = leaky_relu},
    [SCALAR_INTERPOLATE] = {"interpolate", 3, 0, interpolate_value, .formula = interpolate},

    /* What formulas come down to. A comparison with a NaN gives the second argument. */
    [SCALAR_FMA] = {"fma", 3, 0, fma_value, .opcode = V_FMA},
    [SCALAR_SMALLER] = {"smaller", 2, 0, smaller_value, integer_min, V_MIN, .in_c = "$a < $b ? $a : $b"},
    [SCALAR_LARGER] = {"larger", 2, 0, larger_value, integer_max, V_MAX, .in_c = "$a > $b ? $a : $b"},
    [SCALAR_TRUNCATE] = {"truncate", 1, 0, truncate_value, .opcode = V_TRUNCATE},
    [SCALAR_POWER_OF_TWO] = {"power_of_two", 1, 0, power_of_two_value, .opcode = V_EXPONENT},
    [SCALAR_EXPONENT_FIELD] = {"exponent_field", 1, 0, exponent_field_value, .opcode = V_FIELD},
    [SCALAR_FLOOR] = {"floor", 1, IS_SPEC_OP, floor_value, .opcode = V_FLOOR},
    [SCALAR_SQRT] = {"sqrt", 1, IS_SPEC_OP, sqrt_value, .opcode = V_SQRT},
    [SCALAR_LESS] = {"less", 2, COMPARISON, less_value, integer_less, V_LESS, .in_c = "$a < $b"},
    [SCALAR_EQUAL] = {"equal", 2, COMPARISON, equal_value, integer_equal, V_EQUAL, .in_c = "$a == $b"},
    [SCALAR_WHERE] = {"where", 3, 0, where_value, integer_where, V_SELECT, .in_c = "$a ? $b : $c"},

    [SCALAR_NOT_EQUAL] = {"not_equal", 2, COMPARISON, not_equal_value, integer_not_equal, .formula = unequal,
                          .in_c = "$a != $b"},
    [SCALAR_MAX] = {"max", 2, IS_SPEC_OP, max_value, integer_max, .formula = maximum, .in_c = "$a > $b ? $a : $b"},
    [SCALAR_MIN] = {"min", 2, IS_SPEC_OP, min_value, integer_min, .formula = minimum, .in_c = "$a < $b ? $a : $b"},
    [SCALAR_EXP] = {"exp", 1, IS_SPEC_OP, exp_value, .formula = whole_exponential},
    [SCALAR_LOG] = {"log", 1, IS_SPEC_OP, log_value, .formula = logarithm},
    [SCALAR_POW] = {"pow", 2, IS_SPEC_OP, pow_value, integer_pow, .formula = power},
    [SCALAR_RSQRT] = {"rsqrt", 1, IS_SPEC_OP, rsqrt_value, .formula = reciprocal_root},
    [SCALAR_SQUARED_DIFFERENCE] = {"squared_difference", 2, IS_SPEC_OP, squared_difference_value,
                                   integer_squared_difference, .formula = squared_difference,
                                   .wrapping_c = "(int32_t)(((uint32_t)$a - (uint32_t)$b) * "
                                                 "((uint32_t)$a - (uint32_t)$b))"},

    /* Quantising. The two roundings take a whole part and the fraction that is left of a number. */
    [SCALAR_TO_FLOAT] = {"to_float", 1, 0, same_value, .opcode = V_TO_REAL, .in_c = "(float)$a"},
    [SCALAR_TO_INTEGER] = {"to_integer", 1, 0, truncate_value, .opcode = V_TO_INTEGER, .in_c = "(int32_t)$a"},
    [SCALAR_TO_NEAREST] = {"to_nearest", 1, 0, round_value, .opcode = V_TO_NEAREST},
    [SCALAR_ROUND_EVEN] = {"round_even", 2, 0, round_even_value,
                           .in_c = "$a + ($a & 1 ? ($b >= 0.5f) - ($b <= -0.5f) : ($b > 0.5f) - ($b < -0.5f))"},
    [SCALAR_ROUND_AWAY] = {"round_away", 2, 0, round_away_value, .in_c = "$a + (int32_t)($b + $b)"},

    /* Fixed point, as expr/integer_values.h defines it. */
    [SCALAR_RESCALE] = {"rescale", 3, .integer = integer_rescale,
                        .in_c = "(int32_t)(((int64_t)$a * $b + ((int64_t)1 << ($c - 1))) >> $c)"},
    [SCALAR_MULTIPLY_HIGH] = {"multiply_high", 2, .integer = integer_multiply_high, V_MULTIPLY_HIGH},
    [SCALAR_MULTIPLY_FLOOR] = {"multiply_floor", 2, .integer = integer_multiply_floor, V_MULTIPLY_FLOOR},
    [SCALAR_SHIFT_TIES_UP] = {"shift_ties_up", 2, .integer = integer_shift_ties_up, V_ROUND_UP,
                              .in_c = "(($a >> $b) + 1) >> 1"},
    [SCALAR_SHIFT_TIES_AWAY] = {"shift_ties_away", 2, .integer = integer_shift_ties_away, V_ROUND_AWAY,
                                .in_c = "((($a + ($a >> 31)) >> $b) + 1) >> 1"},
    [SCALAR_SCALE] = {"scale", 2, .integer = integer_scale, V_SCALE},
    [SCALAR_SHIFT_DOWN] = {"shift_down", 2, .integer = integer_shift_down, V_SHIFT_DOWN, .in_c = "$a >> $b"},
    [SCALAR_RESCALE_WIDE] = {"rescale_wide", 3, .integer = integer_rescale_wide,
                             .in_c = "(int32_t)(((((int64_t)$a * 256 + $b) * ($c & 0xFFFF) >> ($c >> 16)) + 1) >> 1)"},
    [SCALAR_BITWISE_AND] = {"bitwise_and", 2, IS_SPEC_OP, .integer = integer_bitwise_and, .in_c = "$a & $b"},

    /* These take one byte, so generated code looks them up. */
    [SCALAR_FIXED_SIGMOID] = {"fixed_sigmoid", 3, .integer = fixed_sigmoid},
    [SCALAR_FIXED_TANH] = {"fixed_tanh", 3, .integer = fixed_tanh},
    [SCALAR_FIXED_HARD_SWISH] = {"fixed_hard_swish", 3, .integer = fixed_hard_swish},
    [SCALAR_FIXED_RSQRT] = {"fixed_rsqrt", 3, .integer = fixed_rsqrt},

    /* No other code names the rest. */
    {"elu", 2, IS_ACTIVATION, elu_value, .formula = elu, .parameters = {{"alpha", 1}}},
    {"softplus", 1, IS_ACTIVATION, softplus_value, .formula = softplus},
    {"softsign", 1, IS_ACTIVATION | IS_BOUNDED, softsign_value, .formula = softsign},
    {"mish", 1, IS_ACTIVATION, mish_value, .formula = mish},
    {"selu", 1, IS_ACTIVATION, selu_value, .formula = selu},
    {"gelu", 1, IS_ACTIVATION, gelu_value, .formula = gelu},
    {"gelu_tanh", 1, IS_ACTIVATION, gelu_tanh_value, .formula = gelu_tanh},

    {"neg", 1, IS_SPEC_OP, neg_value, integer_neg, .formula = negation, .wrapping_c = NEGATED},
    {"abs", 1, IS_SPEC_OP, abs_value, integer_abs, .formula = magnitude, .wrapping_c = "$a < 0 ? " NEGATED " : $a"},
    {"sign", 1, IS_SPEC_OP, sign_value, integer_sign, .formula = sign_of, .in_c = "($a > 0) - ($a < 0)"},
    {"square", 1, IS_SPEC_OP, square_value, integer_square, .formula = square,
     .wrapping_c = "(int32_t)((uint32_t)$a * (uint32_t)$a)"},
    {"floor_div", 2, IS_SPEC_OP | DIVIDES, floor_div_value, integer_floor_div, .formula = floored_quotient,
     .wrapping_c = QUOTIENT("$a / $b - " ROUNDS_UP)},
    {"mod", 2, IS_SPEC_OP | DIVIDES, mod_value, integer_mod, .formula = floored_modulo,
     .wrapping_c = REST("$a % $b + (" ROUNDS_UP " ? $b : 0)")},
    {"fmod", 2, IS_SPEC_OP | DIVIDES, remainder_value, integer_remainder, .formula = truncated_modulo,
     .wrapping_c = REST("$a % $b")},
    {"bitwise_or", 2, IS_SPEC_OP, .integer = integer_bitwise_or, .in_c = "$a | $b"},
    {"bitwise_xor", 2, IS_SPEC_OP, .integer = integer_bitwise_xor, .in_c = "$a ^ $b"},

    {"greater", 2, COMPARISON, greater_value, integer_greater, .formula = greater, .in_c = "$a > $b"},
    {"less_equal", 2, COMPARISON, less_equal_value, integer_less_equal, .formula = less_or_equal, .in_c = "$a <= $b"},
    {"greater_equal", 2, COMPARISON, greater_equal_value, integer_greater_equal, .formula = greater_or_equal,
     .in_c = "$a >= $b"},
    {"not", 1, COMPARISON, not_value, integer_not, .formula = is_zero, .in_c = "$a == 0"},
    {"and", 2, COMPARISON, and_value, integer_and, .formula = conjunction, .in_c = "($a != 0) & ($b != 0)"},
    {"or", 2, COMPARISON, or_value, integer_or, .formula = disjunction, .in_c = "($a | $b) != 0"},
    {"xor", 2, COMPARISON, xor_value, integer_xor, .formula = exclusive_disjunction, .in_c = "($a != 0) ^ ($b != 0)"},
    {"is_nan", 1, COMPARISON, is_nan_value, .formula = is_nan},
    {"is_inf", 1, COMPARISON, is_inf_value, .formula = is_infinite},

    {"reciprocal", 1, IS_SPEC_OP, reciprocal_value, .formula = reciprocal},
    {"ceil", 1, IS_SPEC_OP, ceil_value, .formula = ceiling},
    {"trunc", 1, IS_SPEC_OP, truncate_value, .formula = truncation},
    {"round", 1, IS_SPEC_OP, round_value, .formula = nearest_even},
    {"expm1", 1, IS_SPEC_OP, expm1_value, .formula = whole_exponential_less_one},
    {"log1p", 1, IS_SPEC_OP, log1p_value, .formula = logarithm_near_one},
    {"erf", 1, IS_SPEC_OP, erf_value, .formula = error_function},
    {"sin", 1, IS_SPEC_OP, sin_value, .formula = sine},
    {"cos", 1, IS_SPEC_OP, cos_value, .formula = cosine},
    {"tan", 1, IS_SPEC_OP, tan_value, .formula = tangent},
    {"asin", 1, IS_SPEC_OP, asin_value, .formula = arc_sine},
    {"acos", 1, IS_SPEC_OP, acos_value, .formula = arc_cosine},
    {"atan", 1, IS_SPEC_OP, atan_value, .formula = arc_tangent},
    {"atan2", 2, IS_SPEC_OP, atan2_value, .formula = angle_of},
    {"sinh", 1, IS_SPEC_OP, sinh_value, .formula = hyperbolic_sine},
    {"cosh", 1, IS_SPEC_OP, cosh_value, .formula = hyperbolic_cosine},
    {"asinh", 1, IS_SPEC_OP, asinh_value, .formula = area_sine},
    {"acosh", 1, IS_SPEC_OP, acosh_value, .formula = area_cosine},
    {"atanh", 1, IS_SPEC_OP, atanh_value, .formula = area_tangent},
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
