#include "expr/linear_sum.h"

#include "base/arith.h"

#include <math.h>

enum { FINE_BITS = 8, STEEPEST = 8 };

/* In steps of the output. With slopes up to STEEPEST in all, neither a framework's sum nor a form here is half as far
 * from the true value. So only pairs that come this near to a tie can round differently. */
static const double NEAR_TIE = 1.0 / 256;

/* (a * coarse[0] + b * coarse[1] + ((a * fine[0] + b * fine[1]) >> FINE_BITS) + bias) >> shift */
struct form {
    int32_t coarse[2], fine[2];
    int64_t least_bias, most_bias; /* that give the right result for the pairs so far */
};

enum { COARSE_FORM, FINE_FORM, FORMS };

struct fit {
    const struct expr *exact;
    double slopes[2], offset; /* of the true value, plus a half */
    int least_input, shift;
    struct bounds bounds;
    struct form forms[FORMS];
};

static int32_t exact_result(const struct fit *fit, int a, int b) {
    return (int32_t)evaluate(fit->exact, (const double[MAX_OPERANDS]){a, b});
}

static void find_bounds(struct fit *fit) {
    fit->bounds = (struct bounds){INT32_MAX, INT32_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int32_t result =
            exact_result(fit, fit->least_input + corner % 2 * UINT8_MAX, fit->least_input + corner / 2 * UINT8_MAX);
        fit->bounds =
            (struct bounds){(int32_t)min64(fit->bounds.least, result), (int32_t)max64(fit->bounds.most, result)};
    }
}

/* With as many bits below the point as leave every partial sum within an int32. */
static void start_forms(struct fit *fit) {
    double largest = BYTE_VALUES * (fabs(fit->slopes[0]) + fabs(fit->slopes[1])) + fabs(fit->offset) + 1;
    while (ldexp(largest, fit->shift + 1) < INT32_MAX) fit->shift++;
    double bias = ldexp(fit->offset, fit->shift), slack = ldexp(NEAR_TIE / 4, fit->shift);
    for (struct form *form = fit->forms; form < fit->forms + FORMS; form++)
        *form = (struct form){.least_bias = (int64_t)(bias - slack), .most_bias = (int64_t)(bias + slack)};
    for (int i = 0; i < 2; i++) {
        int64_t precise = llround(ldexp(fit->slopes[i], fit->shift + FINE_BITS));
        fit->forms[COARSE_FORM].coarse[i] = (int32_t)llround(ldexp(fit->slopes[i], fit->shift));
        fit->forms[FINE_FORM].coarse[i] = (int32_t)floor_div(precise, 1 << FINE_BITS);
        fit->forms[FINE_FORM].fine[i] = (int32_t)floor_mod(precise, 1 << FINE_BITS);
    }
}

static void narrow_biases(struct fit *fit, int a, int b) {
    int64_t result = exact_result(fit, a, b), step = (int64_t)1 << fit->shift;
    for (struct form *form = fit->forms; form < fit->forms + FORMS; form++) {
        int64_t sum = (int64_t)a * form->coarse[0] + (int64_t)b * form->coarse[1] +
                      floor_div(a * form->fine[0] + b * form->fine[1], 1 << FINE_BITS);
        if (result > fit->bounds.least) form->least_bias = max64(form->least_bias, result * step - sum);
        if (result < fit->bounds.most) form->most_bias = min64(form->most_bias, (result + 1) * step - 1 - sum);
    }
}

static bool holds(const struct form *form) {
    return form->least_bias <= form->most_bias;
}

static void try_pairs(struct fit *fit) {
    int end = fit->least_input + BYTE_VALUES;
    for (int a = fit->least_input; a < end && (holds(&fit->forms[COARSE_FORM]) || holds(&fit->forms[FINE_FORM])); a++) {
        for (int b = fit->least_input; b < end; b++) {
            double value = a * fit->slopes[0] + b * fit->slopes[1] + fit->offset + NEAR_TIE;
            if (value - floor(value) <= 2 * NEAR_TIE) narrow_biases(fit, a, b);
        }
    }
}

static int weighted_sum(struct expr *e, const int32_t factors[2]) {
    int first = with_integer(e, SCALAR_MUL, 0, factors[0]);
    return binary(e, SCALAR_ADD, first, with_integer(e, SCALAR_MUL, 1, factors[1]));
}

static struct expr expr_of_form(const struct fit *fit, const struct form *form) {
    struct expr e = integer_expr(STORED_VALUES);
    int sum = weighted_sum(&e, form->coarse);
    if (form->fine[0] || form->fine[1])
        sum = binary(&e, SCALAR_ADD, sum, with_integer(&e, SCALAR_SHIFT_DOWN, weighted_sum(&e, form->fine), FINE_BITS));
    sum = with_integer(&e, SCALAR_SHIFT_DOWN, with_integer(&e, SCALAR_ADD, sum, (int32_t)form->least_bias), fit->shift);
    with_integer(&e, SCALAR_SMALLER, with_integer(&e, SCALAR_LARGER, sum, fit->bounds.least), fit->bounds.most);
    return e;
}

/* SCALAR_ADD or SCALAR_SUB if that is all that it does to two bytes, but for a clamp. */
static enum scalar_op sum_of_bytes(const struct expr *expr, const struct expr_types *types) {
    struct expr head = *expr;
    take_activation(&head);
    enum scalar_op op = head.terms[head.result].op;
    bool is_sum = expr->domain == REAL_NUMBERS && types->operand_count == 2 && (op == SCALAR_ADD || op == SCALAR_SUB) &&
                  has_integer_form(expr, types) && type_bytes(types->operands[0].type) == 1 &&
                  type_bytes(types->result.type) == 1;
    return is_sum ? op : SCALAR_NONE;
}

struct expr shortest_on_stored_values(const struct expr *expr, const struct expr_types *types) {
    struct expr exact = on_stored_values(expr, types);
    enum scalar_op op = sum_of_bytes(expr, types);
    if (op == SCALAR_NONE) return exact;
    struct fit fit = {&exact, .offset = types->result.zero_point + 0.5,
                      .least_input = type_least(types->operands[0].type)};
    for (int i = 0; i < 2; i++) {
        fit.slopes[i] = (i && op == SCALAR_SUB ? -1.0 : 1.0) * types->operands[i].scale / types->result.scale;
        fit.offset -= fit.slopes[i] * types->operands[i].zero_point;
    }
    if (fabs(fit.slopes[0]) + fabs(fit.slopes[1]) > STEEPEST) return exact;
    find_bounds(&fit);
    start_forms(&fit);
    try_pairs(&fit);
    for (const struct form *form = fit.forms; form < fit.forms + FORMS; form++)
        if (holds(form)) return expr_of_form(&fit, form);
    return exact;
}
