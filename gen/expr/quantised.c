#include "expr/quantised.h"

#include "base/arith.h"

#include <math.h>

/* The bits that TFLite gives its operands below their point: before a sum, one of int16, and a squared difference. */
enum { ADDEND_SHIFT = 20, WIDE_ADDEND_SHIFT = 15, DIFFERENCE_SHIFT = 7 };

float scale_of(const struct element_type *type) {
    return type->scale > 0 ? type->scale : 1;
}

int64_t whole_steps(float value, float scale, enum rounding rounding) {
    float steps = fminf(fmaxf(value / scale, -0x1p31F), 0x1p31F);
    return (int64_t)(rounding == ROUNDING_EVEN ? steps - remainderf(steps, 1) : roundf(steps));
}

int32_t stored_as(const struct element_type *type, float value, enum rounding rounding) {
    int64_t stored = whole_steps(value, scale_of(type), rounding) + type->zero_point;
    return (int32_t)clamp64(stored, type_least(type->type), type_most(type->type));
}

struct bounds stored_bounds(const struct element_type *type, const struct activation *activation,
                            enum rounding rounding) {
    struct expr clamp = expr_of_activation(activation);
    float least = (float)evaluate(&clamp, (const double[MAX_OPERANDS]){-INFINITY});
    float most = (float)evaluate(&clamp, (const double[MAX_OPERANDS]){INFINITY});
    return (struct bounds){stored_as(type, least, rounding), stored_as(type, most, rounding)};
}

bool has_integer_form(const struct expr *expr, const struct expr_types *types) {
    const struct element_type *a = &types->operands[0], *b = &types->operands[1];
    struct expr head = *expr;
    struct activation activation = take_activation(&head);
    const struct term *term = &head.terms[head.result];
    bool is_tflites = term->op == SCALAR_PRELU || term->op == SCALAR_SQUARED_DIFFERENCE;
    bool has_formula = term->op == SCALAR_ADD || term->op == SCALAR_SUB || term->op == SCALAR_MUL ||
                       (is_tflites && types->rounding != ROUNDING_EVEN && type_bytes(a->type) == 1);
    return has_formula && term->arguments[0] == 0 && term->arguments[1] == 1 && only_clamps(&activation) &&
           type_bytes(a->type) <= 2 && a->type == b->type && a->scale > 0 && b->scale > 0 &&
           larger(a->scale, b->scale) < 0x1p18F * types->result.scale;
}

/* An expression on stored values, while it is built. */
struct quantiser {
    struct expr expr;
    const struct expr_types *types;
    struct bounds bounds; /* of the result, less its zero point */
};

static int plus(struct expr *e, int x, int32_t number) {
    if (number == 0) return x;
    return number > 0 ? with_integer(e, SCALAR_ADD, x, number) : with_integer(e, SCALAR_SUB, x, -number);
}

static int centred(struct quantiser *q, int operand) {
    return plus(&q->expr, operand, -q->types->operands[operand].zero_point);
}

static int dequantised(struct quantiser *q, int operand) {
    const struct element_type *type = &q->types->operands[operand];
    if (is_float_type(type->type)) return operand;
    int steps = unary(&q->expr, SCALAR_TO_FLOAT, centred(q, operand));
    return binary(&q->expr, SCALAR_MUL, steps, real_constant(&q->expr, scale_of(type)));
}

/* The bounds come before the rounding, so that no number is too large for an integer. A NaN gives the least. */
static int quantised(struct quantiser *q, int real) {
    struct expr *e = &q->expr;
    int steps = binary(e, SCALAR_DIV, real, real_constant(e, scale_of(&q->types->result)));
    steps = binary(e, SCALAR_LARGER, steps, real_constant(e, (float)q->bounds.least));
    steps = binary(e, SCALAR_SMALLER, steps, real_constant(e, (float)q->bounds.most));
    int whole = unary(e, SCALAR_TO_INTEGER, steps);
    int fraction = binary(e, SCALAR_SUB, steps, unary(e, SCALAR_TO_FLOAT, whole));
    return binary(e, q->types->rounding == ROUNDING_EVEN ? SCALAR_ROUND_EVEN : SCALAR_ROUND_AWAY, whole, fraction);
}

int append_rescaling(struct expr *expr, int x, struct fixed_point ratio, enum rounding rounding) {
    bool twice = rounding == ROUNDING_DOUBLE && ratio.exponent < 0;
    int multiplier = integer_constant(expr, ratio.multiplier);
    x = ternary(expr, SCALAR_RESCALE, x, multiplier, integer_constant(expr, twice ? 31 : 31 - ratio.exponent));
    return twice ? with_integer(expr, SCALAR_SHIFT_TIES_AWAY, x, -ratio.exponent - 1) : x;
}

int append_storing(struct expr *expr, int x, const struct element_type *type) {
    x = with_integer(expr, SCALAR_LARGER, x, type_least(type->type) - type->zero_point);
    x = with_integer(expr, SCALAR_SMALLER, x, type_most(type->type) - type->zero_point);
    return expr->result = plus(expr, x, type->zero_point);
}

static int rescaled(struct quantiser *q, int x, double ratio) {
    struct fixed_point fixed =
        fixed_point(smaller(fabs(ratio), type_bytes(q->types->result.type) > 1 ? INT16_MAX : LARGEST_RATIO));
    if (ratio < 0) fixed.multiplier = -fixed.multiplier;
    return append_rescaling(&q->expr, x, fixed, q->types->rounding);
}

static int bounded(struct quantiser *q, int x) {
    return with_integer(&q->expr, SCALAR_SMALLER, with_integer(&q->expr, SCALAR_LARGER, x, q->bounds.least),
                        q->bounds.most);
}

/* TFLite brings both operands to one fine scale, and rescales their sum or their difference. */
static int tflite_sum(struct quantiser *q, enum scalar_op op) {
    const struct element_type *given = q->types->operands;
    bool squares = op == SCALAR_SQUARED_DIFFERENCE;
    double common = 2 * larger(given[0].scale, given[1].scale);
    int x[2], steps = 1 << (squares ? DIFFERENCE_SHIFT : given->type == TYPE_INT16 ? WIDE_ADDEND_SHIFT : ADDEND_SHIFT);
    for (int i = 0; i < 2; i++)
        x[i] = rescaled(q, with_integer(&q->expr, SCALAR_MUL, centred(q, i), steps), given[i].scale / common);
    int sum = binary(&q->expr, squares ? SCALAR_SUB : op, x[0], x[1]);
    if (!squares) return rescaled(q, sum, common / steps / q->types->result.scale);
    return rescaled(q, binary(&q->expr, SCALAR_MUL, sum, sum),
                    common * common / steps / steps / q->types->result.scale);
}

static int tflite_product(struct quantiser *q, int first) {
    const struct element_type *given = q->types->operands;
    int product = binary(&q->expr, SCALAR_MUL, first, centred(q, 1));
    return rescaled(q, product, (double)given[0].scale * given[1].scale / q->types->result.scale);
}

static int tflite_arithmetic(struct quantiser *q, enum scalar_op op) {
    if (op != SCALAR_MUL && op != SCALAR_PRELU) return tflite_sum(q, op);
    int x = centred(q, 0);
    if (op == SCALAR_MUL) return tflite_product(q, x);
    double ratio = (double)q->types->operands[0].scale / q->types->result.scale;
    int above = rescaled(q, with_integer(&q->expr, SCALAR_LARGER, x, 0), ratio);
    return binary(&q->expr, SCALAR_ADD, above, tflite_product(q, with_integer(&q->expr, SCALAR_SMALLER, x, 0)));
}

/* The op that stands for this one where TFLite Micro has a form in fixed point for these types, or else none. */
static enum scalar_op fixed_form(enum scalar_op op, const struct expr_types *types) {
    const struct element_type *from = &types->operands[0], *to = &types->result;
    bool is_signed = from->type == TYPE_INT8 && to->type == TYPE_INT8 && from->scale < 8;
    if (op == SCALAR_SIGMOID && is_signed && to->scale == 1.0F / 256 && to->zero_point == INT8_MIN)
        return SCALAR_FIXED_SIGMOID;
    if (op == SCALAR_TANH && is_signed && to->scale == 1.0F / 128 && to->zero_point == 0) return SCALAR_FIXED_TANH;
    if (op == SCALAR_HARD_SWISH && type_bytes(from->type) == 1 && from->type == to->type &&
        from->scale < 128 * to->scale)
        return SCALAR_FIXED_HARD_SWISH;
    return op == SCALAR_RSQRT && from->type == TYPE_INT8 ? SCALAR_FIXED_RSQRT : SCALAR_NONE;
}

static int tflite_function(struct quantiser *q, enum scalar_op op) {
    int x = centred(q, 0), from = integer_constant(&q->expr, float_bits(q->types->operands[0].scale));
    return ternary(&q->expr, op, x, from, integer_constant(&q->expr, float_bits(q->types->result.scale)));
}

/* TFLite also computes in integers what is made of straight lines: one, or one for each sign. */
static int tflite_lines(struct quantiser *q, float negative_slope) {
    double from = scale_of(&q->types->operands[0]), to = scale_of(&q->types->result);
    int x = centred(q, 0);
    if (negative_slope == 1) return rescaled(q, x, from / to);
    int above = rescaled(q, with_integer(&q->expr, SCALAR_LARGER, x, 0), from / to);
    int below = rescaled(q, with_integer(&q->expr, SCALAR_SMALLER, x, 0), negative_slope * from / to);
    return binary(&q->expr, SCALAR_ADD, above, below);
}

static int through_floats(struct quantiser *q, const struct expr *expr) {
    int reals[MAX_OPERANDS] = {0};
    for (int i = 0; i < q->types->operand_count; i++) reals[i] = dequantised(q, i);
    return substitute(&q->expr, expr, reals);
}

/* The result less its zero point. `expr` has lost the clamp that it ended with, which the bounds stand for. */
static int centred_result(struct quantiser *q, const struct expr *expr) {
    const struct term *last = &expr->terms[expr->result];
    bool is_tflite = q->types->rounding != ROUNDING_EVEN && type_bytes(q->types->operands[0].type) <= 2;
    if (is_tflite && q->types->operand_count == 2 && has_integer_form(expr, q->types))
        return bounded(q, tflite_arithmetic(q, last->op));
    if (is_tflite && is_identity(expr)) return bounded(q, tflite_lines(q, 1));
    if (is_tflite && last->op == SCALAR_LEAKY_RELU && last->arguments[0] == 0)
        return bounded(q, tflite_lines(q, last_activation(expr).parameters[0]));
    if (is_tflite && last->op == find_scalar_op("abs") && last->arguments[0] == 0)
        return bounded(q, tflite_lines(q, -1));
    enum scalar_op fixed = is_tflite && last->arguments[0] == 0 ? fixed_form(last->op, q->types) : SCALAR_NONE;
    return fixed == SCALAR_NONE ? quantised(q, through_floats(q, expr)) : bounded(q, tflite_function(q, fixed));
}

struct expr on_stored_values(const struct expr *expr, const struct expr_types *types) {
    struct quantiser q = {.expr = {.domain = STORED_VALUES}, .types = types};
    if (expr->domain != REAL_NUMBERS) return *expr;
    for (int i = 0; i < types->operand_count; i++) q.expr.terms[i].is_integer = !is_float_type(types->operands[i].type);
    if (is_identity(expr) && same_element_type(&types->operands[0], &types->result)) return q.expr;
    if (is_float_type(types->result.type)) {
        through_floats(&q, expr);
        return q.expr;
    }
    struct expr head = *expr;
    struct activation last = last_activation(expr),
                      clamp = only_clamps(&last) ? take_activation(&head) : (struct activation){0};
    q.bounds = stored_bounds(&types->result, &clamp, types->rounding);
    q.bounds.least -= types->result.zero_point;
    q.bounds.most -= types->result.zero_point;
    q.expr.result = plus(&q.expr, centred_result(&q, &head), types->result.zero_point);
    return q.expr;
}
