#include "expr/integer_lanes.h"

enum { FRACTION_BITS = 31, HALF = 1 << 30, MOST_NEW_TERMS = 4 /* for one that is rewritten */ };

struct rewriting {
    const struct expr *from;
    struct expr *to;
    int copies[MAX_TERMS]; /* the new index of each term so far */
};

enum { NO_FORM = -1 };

enum opcode integer_lanes_opcode(const struct term *term) {
    static const enum opcode of_reals[OPCODE_COUNT] = {
        [V_ADD] = V_REAL_ADD, [V_SUB] = V_REAL_SUB, [V_MUL] = V_REAL_MUL,   [V_DIV] = V_REAL_DIV,
        [V_MIN] = V_REAL_MIN, [V_MAX] = V_REAL_MAX, [V_TO_REAL] = V_TO_REAL};
    enum opcode opcode = scalar_row(term->op)->opcode;
    if (!term->is_integer) return of_reals[opcode] ? of_reals[opcode] : V_UNSUPPORTED;
    bool is_plain = opcode == V_ADD || opcode == V_SUB || opcode == V_MUL || opcode == V_MIN || opcode == V_MAX;
    return is_plain || opcode >= V_MULTIPLY_HIGH ? opcode : V_UNSUPPORTED;
}

static int32_t constant_argument(const struct expr *expr, const struct term *term, int argument) {
    return expr->terms[term->arguments[argument]].whole;
}

/* TFLite shifts the operand of a sum that has the larger scale up, only to halve it. */
static int halved_product(struct rewriting *r, const struct term *product) {
    if (product->op != SCALAR_MUL || !is_constant_term(r->from, product->arguments[1]) ||
        constant_argument(r->from, product, 1) % 2)
        return NO_FORM;
    return with_integer(r->to, SCALAR_MUL, r->copies[product->arguments[0]],
                        constant_argument(r->from, product, 1) / 2);
}

/* A ratio from 1 up would have to enlarge its argument first, which could overflow. */
static int rescaled(struct rewriting *r, const struct term *term) {
    int32_t multiplier = constant_argument(r->from, term, 1), shift = constant_argument(r->from, term, 2);
    int x = r->copies[term->arguments[0]];
    if (multiplier < HALF || shift < FRACTION_BITS || shift > 2 * FRACTION_BITS) return NO_FORM;
    if (shift > FRACTION_BITS)
        return with_integer(r->to, SCALAR_SHIFT_TIES_UP, with_integer(r->to, SCALAR_MULTIPLY_FLOOR, x, multiplier),
                            shift - FRACTION_BITS - 1);
    int halved = multiplier == HALF ? halved_product(r, &r->from->terms[term->arguments[0]]) : NO_FORM;
    return halved != NO_FORM ? halved : with_integer(r->to, SCALAR_MULTIPLY_HIGH, x, multiplier);
}

/* Both roundings take a number's whole part and its fraction. Twice the fraction reaches 1 from a half on. */
static int rounded(struct rewriting *r, const struct term *term) {
    int whole = term->arguments[0], fraction = r->copies[term->arguments[1]];
    if (term->op == SCALAR_ROUND_EVEN)
        return unary(r->to, SCALAR_TO_NEAREST, r->copies[r->from->terms[whole].arguments[0]]);
    int step = unary(r->to, SCALAR_TO_INTEGER, binary(r->to, SCALAR_ADD, fraction, fraction));
    return binary(r->to, SCALAR_ADD, r->copies[whole], step);
}

static int rewritten(struct rewriting *r, const struct term *term) {
    const uint8_t *x = term->arguments;
    if (term->op == SCALAR_CONSTANT)
        return term->is_integer ? integer_constant(r->to, term->whole) : real_constant(r->to, term->real);
    if (term->op == SCALAR_RESCALE) return rescaled(r, term);
    if (term->op == SCALAR_ROUND_EVEN || term->op == SCALAR_ROUND_AWAY) return rounded(r, term);
    if (integer_lanes_opcode(term) == V_UNSUPPORTED) return NO_FORM;
    return binary(r->to, term->op, r->copies[x[0]], r->copies[x[arity_of(term) > 1]]);
}

bool for_integer_lanes(const struct expr *stored, struct expr *result) {
    struct rewriting r = {stored, result, {0, 1, 2}};
    struct term_facts facts[MAX_TERMS] = {{0}};
    find_term_facts(stored, facts);
    *result = *stored;
    result->count = 0;
    for (int i = MAX_OPERANDS; i <= stored->result; i++) {
        if (!facts[i].is_needed) continue;
        if (end_of_terms(result) + MOST_NEW_TERMS > MAX_TERMS) return false;
        r.copies[i] = rewritten(&r, &stored->terms[i]);
        if (r.copies[i] == NO_FORM) return false;
    }
    result->result = r.copies[stored->result];
    return true;
}

bool has_real_terms(const struct expr *expr) {
    for (int i = MAX_OPERANDS; i <= expr->result; i++)
        if (!expr->terms[i].is_integer) return true;
    return false;
}

/* The first argument of a term that is this op with a constant, or else the term itself with `*constant` left alone. */
static int strip_op(const struct expr *expr, int index, enum scalar_op op, int32_t *constant) {
    const struct term *term = &expr->terms[index];
    if (term->op != op || !term->is_integer || !is_constant_term(expr, term->arguments[1])) return index;
    *constant = constant_argument(expr, term, 1);
    return term->arguments[0];
}

/* After a shift there is room for the zero point, so the bounds can come last. */
void leave_bounds_to_store(struct expr *expr, enum type type) {
    int32_t added = 0, taken = 0, least = INT16_MIN, most = INT16_MAX;
    int x = strip_op(expr, strip_op(expr, expr->result, SCALAR_ADD, &added), SCALAR_SUB, &taken);
    x = strip_op(expr, strip_op(expr, x, SCALAR_SMALLER, &most), SCALAR_LARGER, &least);
    enum scalar_op op = expr->terms[x].op;
    bool is_shift = op == SCALAR_SHIFT_DOWN || op == SCALAR_SHIFT_TIES_UP || op == SCALAR_SHIFT_TIES_AWAY;
    if (!is_shift || type_bytes(type) > 1 || most == INT16_MAX || end_of_terms(expr) + 6 > MAX_TERMS) return;
    added -= taken;
    expr->result = added ? with_integer(expr, SCALAR_ADD, x, added) : x;
    if (least + added > type_least(type)) with_integer(expr, SCALAR_LARGER, expr->result, least + added);
    if (most + added < type_most(type)) with_integer(expr, SCALAR_SMALLER, expr->result, most + added);
}
