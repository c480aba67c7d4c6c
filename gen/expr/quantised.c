#include "expr/quantised.h"

#include "base/arith.h"

#include <math.h>

enum { ADDEND_SHIFT = 20 };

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
    bool has_formula = term->op == SCALAR_ADD || term->op == SCALAR_SUB || term->op == SCALAR_MUL;
    return has_formula && term->arguments[0] == 0 && term->arguments[1] == 1 && only_clamps(&activation) &&
           type_bytes(a->type) == 1 && a->type == b->type && a->scale > 0 && b->scale > 0 &&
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

/* TFLite's product with a multiplier and a shift. */
static int rescaled(struct quantiser *q, int x, double ratio) {
    struct expr *e = &q->expr;
    struct fixed_point fixed = fixed_point(smaller(fabs(ratio), LARGEST_RATIO));
    bool twice = q->types->rounding == ROUNDING_DOUBLE && fixed.exponent < 0;
    int multiplier = integer_constant(e, ratio < 0 ? -fixed.multiplier : fixed.multiplier);
    x = ternary(e, SCALAR_RESCALE, x, multiplier, integer_constant(e, twice ? 31 : 31 - fixed.exponent));
    return twice ? with_integer(e, SCALAR_SHIFT_TIES_AWAY, x, -fixed.exponent - 1) : x;
}

static int bounded(struct quantiser *q, int x) {
    return with_integer(&q->expr, SCALAR_SMALLER, with_integer(&q->expr, SCALAR_LARGER, x, q->bounds.least),
                        q->bounds.most);
}

/* TFLite brings both addends to one fine scale, and rescales their sum. A product it rescales at once. */
static int tflite_arithmetic(struct quantiser *q, enum scalar_op op) {
    const struct element_type *given = q->types->operands;
    double common = 2 * larger(given[0].scale, given[1].scale);
    int x[2];
    for (int i = 0; i < 2; i++) {
        x[i] = centred(q, i);
        if (op != SCALAR_MUL)
            x[i] = rescaled(q, with_integer(&q->expr, SCALAR_MUL, x[i], 1 << ADDEND_SHIFT), given[i].scale / common);
    }
    double scale = op == SCALAR_MUL ? (double)given[0].scale * given[1].scale : common / (1 << ADDEND_SHIFT);
    return rescaled(q, binary(&q->expr, op, x[0], x[1]), scale / q->types->result.scale);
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
    bool is_tflite = q->types->rounding != ROUNDING_EVEN && type_bytes(q->types->operands[0].type) == 1;
    if (is_tflite && q->types->operand_count == 2 && has_integer_form(expr, q->types))
        return bounded(q, tflite_arithmetic(q, last->op));
    if (is_tflite && is_identity(expr)) return bounded(q, tflite_lines(q, 1));
    if (is_tflite && last->op == SCALAR_LEAKY_RELU && last->arguments[0] == 0)
        return bounded(q, tflite_lines(q, last_activation(expr).parameters[0]));
    return quantised(q, through_floats(q, expr));
}

struct expr on_stored_values(const struct expr *expr, const struct expr_types *types) {
    struct quantiser q = {.types = types};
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
