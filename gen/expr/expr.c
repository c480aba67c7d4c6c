#include "expr/expr.h"

#include <assert.h>
#include <math.h>

static int append_term(struct expr *expr, struct term term) {
    assert(end_of_terms(expr) < MAX_TERMS);
    expr->result = MAX_OPERANDS + expr->count++;
    expr->terms[expr->result] = term;
    return expr->result;
}

int real_constant(struct expr *expr, float value) {
    return append_term(expr, (struct term){SCALAR_CONSTANT, false, .real = value});
}

int integer_constant(struct expr *expr, int32_t value) {
    return append_term(expr, (struct term){SCALAR_CONSTANT, true, .whole = value});
}

int ternary(struct expr *expr, enum scalar_op op, int a, int b, int c) {
    bool is_integer =
        op == SCALAR_TO_INTEGER || op == SCALAR_TO_NEAREST || (op != SCALAR_TO_FLOAT && expr->terms[a].is_integer);
    return append_term(expr, (struct term){(uint8_t)op, is_integer, .arguments = {(uint8_t)a, (uint8_t)b, (uint8_t)c}});
}

int binary(struct expr *expr, enum scalar_op op, int a, int b) {
    return ternary(expr, op, a, b, b);
}

int unary(struct expr *expr, enum scalar_op op, int a) {
    return ternary(expr, op, a, a, a);
}

int with_real(struct expr *expr, enum scalar_op op, float constant, int a) {
    return binary(expr, op, real_constant(expr, constant), a);
}

int with_integer(struct expr *expr, enum scalar_op op, int a, int32_t constant) {
    return binary(expr, op, a, integer_constant(expr, constant));
}

int clamp_real(struct expr *expr, int a, float min, float max) {
    if (!isinf(min)) a = with_real(expr, SCALAR_LARGER, min, a);
    return isinf(max) ? a : with_real(expr, SCALAR_SMALLER, max, a);
}

struct expr expr_of_op(enum scalar_op op) {
    struct expr expr = {0};
    ternary(&expr, op, 0, 1, 2);
    return expr;
}

struct expr integer_expr(enum domain domain) {
    return (struct expr){domain, .terms = {{.is_integer = true}, {.is_integer = true}, {.is_integer = true}}};
}

int polynomial(struct expr *expr, int x, const float *factors, int count) {
    int sum = real_constant(expr, factors[0]);
    for (int i = 1; i < count; i++) sum = ternary(expr, SCALAR_FMA, sum, x, real_constant(expr, factors[i]));
    return sum;
}
