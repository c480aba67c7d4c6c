#include "expr/shorten.h"

enum { NO_TERM = -1 };

static bool is_number(const struct expr *expr, int term, float number) {
    return is_constant_term(expr, term) && expr->terms[term].real == number;
}

/* Whether the term is relu6(x + 3). */
static bool is_ramp_of(const struct expr *expr, int term, int x) {
    const struct term *clamp = &expr->terms[term];
    bool is_relu6 = clamp->op == SCALAR_RELU6 || (clamp->op == SCALAR_CLIP && is_number(expr, clamp->arguments[1], 0) &&
                                                  is_number(expr, clamp->arguments[2], 6));
    if (!is_relu6 || expr->terms[clamp->arguments[0]].op != SCALAR_ADD) return false;
    const uint8_t *addends = expr->terms[clamp->arguments[0]].arguments;
    return (addends[0] == x && is_number(expr, addends[1], 3)) || (addends[1] == x && is_number(expr, addends[0], 3));
}

/* The x of x * relu6(x + 3) / 6. As hard_swish it takes no division. */
static int hard_swish_argument(const struct expr *expr, const struct term *term) {
    if (term->op != SCALAR_DIV || !is_number(expr, term->arguments[1], 6)) return NO_TERM;
    const struct term *product = &expr->terms[term->arguments[0]];
    for (int i = 0; i < 2 && product->op == SCALAR_MUL; i++)
        if (is_ramp_of(expr, product->arguments[i], product->arguments[1 - i])) return product->arguments[1 - i];
    return NO_TERM;
}

void shorten(struct expr *expr) {
    struct expr given = *expr;
    for (struct term *term = &given.terms[MAX_OPERANDS]; term <= &given.terms[given.result]; term++) {
        int x = hard_swish_argument(&given, term);
        if (x != NO_TERM) *term = (struct term){SCALAR_HARD_SWISH, .arguments = {(uint8_t)x}};
    }
    expr->count = 0;
    substitute(expr, &given, (const int[]){0, 1, 2});
}
