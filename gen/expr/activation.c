#include "expr/activation.h"

#include <stddef.h>

struct activation_words activation_words(void) {
    struct activation_words words = {{{NULL, 0}}};
    struct word *next = words.list;
    for (int op = 0; op < count_scalar_ops(); op++) {
        const struct scalar_op_row *row = scalar_row((enum scalar_op)op);
        if (!(row->traits & IS_ACTIVATION)) continue;
        *next++ = (struct word){row->name, op};
        if (row->alias) *next++ = (struct word){row->alias, op};
    }
    return words;
}

struct activation default_activation(enum scalar_op op) {
    return (struct activation){op, {scalar_row(op)->parameters[0].otherwise, scalar_row(op)->parameters[1].otherwise}};
}

void append_activation(struct expr *expr, const struct activation *activation) {
    int x[MAX_ARGUMENTS] = {expr->result};
    for (int i = 1; i < scalar_row(activation->op)->arity; i++)
        x[i] = real_constant(expr, activation->parameters[i - 1]);
    if (activation->op != SCALAR_NONE) ternary(expr, activation->op, x[0], x[1], x[2]);
}

struct expr expr_of_activation(const struct activation *activation) {
    struct expr expr = {0};
    append_activation(&expr, activation);
    return expr;
}

struct activation last_activation(const struct expr *expr) {
    const struct term *last = &expr->terms[expr->result];
    struct activation activation = {.op = has_trait(last->op, IS_ACTIVATION) ? last->op : SCALAR_NONE};
    for (int i = 1; i < scalar_row(activation.op)->arity; i++)
        activation.parameters[i - 1] = expr->terms[last->arguments[i]].real;
    return activation;
}

struct activation take_activation(struct expr *expr) {
    struct activation activation = last_activation(expr);
    if (activation.op != SCALAR_NONE) expr->result = expr->terms[expr->result].arguments[0];
    return activation;
}
