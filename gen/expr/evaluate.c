#include "expr/evaluate.h"

#include "base/type.h"

#include <inttypes.h>

static double value_of(const struct expr *expr, const struct term *term, const double *values) {
    if (term->op == SCALAR_CONSTANT) return term->is_integer ? (double)term->whole : term->real;
    const struct scalar_op_row *row = scalar_row(term->op);
    bool takes_integers = row->integer && expr->terms[term->arguments[0]].is_integer;
    double reals[MAX_ARGUMENTS] = {0};
    int64_t integers[MAX_ARGUMENTS] = {0};
    for (int i = 0; i < row->arity; i++) {
        reals[i] = values[term->arguments[i]];
        if (takes_integers) integers[i] = (int64_t)reals[i];
    }
    if (takes_integers) return (int32_t)row->integer(integers);
    return term->is_integer ? row->real(reals) : nearest_float(row->real(reals));
}

double evaluate(const struct expr *expr, const double operands[MAX_OPERANDS]) {
    double values[MAX_TERMS];
    if (expr->result < MAX_OPERANDS) return operands[expr->result];
    for (int i = 0; i <= expr->result; i++)
        values[i] = i < MAX_OPERANDS ? operands[i] : value_of(expr, &expr->terms[i], values);
    return values[expr->result];
}

void find_term_facts(const struct expr *expr, struct term_facts facts[MAX_TERMS]) {
    for (int i = 0; i < end_of_terms(expr); i++) {
        facts[i] = (struct term_facts){.is_needed = i == expr->result, .operands = i < MAX_OPERANDS ? 1U << i : 0};
        for (int j = 0; j < arity_of(&expr->terms[i]); j++)
            facts[i].operands |= facts[expr->terms[i].arguments[j]].operands;
    }
    for (int i = expr->result; i >= MAX_OPERANDS; i--) {
        for (int j = 0; facts[i].is_needed && j < arity_of(&expr->terms[i]); j++) {
            struct term_facts *argument = &facts[expr->terms[i].arguments[j]];
            if (!argument->is_needed) argument->last_use = i;
            argument->is_needed = true;
        }
    }
}

int count_terms(const struct expr *expr, int term) {
    struct expr part = *expr;
    struct term_facts facts[MAX_TERMS] = {{0}};
    int count = 0;
    part.result = term;
    find_term_facts(&part, facts);
    for (int i = MAX_OPERANDS; i <= term; i++) count += facts[i].is_needed && !is_constant_term(&part, i);
    return count;
}

bool reads_operand(const struct expr *expr, int operand) {
    struct term_facts facts[MAX_TERMS] = {{0}};
    find_term_facts(expr, facts);
    return facts[operand].is_needed;
}

/* `copies` has the new index of each earlier term. */
static int copy_term(struct expr *expr, const struct term *term, const int *copies, bool expands) {
    if (term->op == SCALAR_CONSTANT)
        return term->is_integer ? integer_constant(expr, term->whole) : real_constant(expr, term->real);
    int x[MAX_ARGUMENTS] = {0};
    for (int i = 0; i < arity_of(term); i++) x[i] = copies[term->arguments[i]];
    const struct scalar_op_row *row = scalar_row(term->op);
    return expands && row->formula ? row->formula(expr, x) : ternary(expr, term->op, x[0], x[1], x[2]);
}

static int copy_terms(struct expr *expr, const struct expr *from, const int *operands, bool expands) {
    struct term_facts facts[MAX_TERMS] = {{0}};
    int copies[MAX_TERMS] = {operands[0], operands[1], operands[2]};
    find_term_facts(from, facts);
    for (int i = MAX_OPERANDS; i <= from->result; i++)
        if (facts[i].is_needed) copies[i] = copy_term(expr, &from->terms[i], copies, expands);
    return expr->result = copies[from->result];
}

struct expr expand_formulas(const struct expr *expr) {
    struct expr expanded = *expr;
    expanded.count = 0;
    copy_terms(&expanded, expr, (const int[]){0, 1, 2}, true);
    return expanded;
}

int count_expanded_terms(const struct expr *expr) {
    int count = 0;
    for (const struct term *term = &expr->terms[MAX_OPERANDS]; term < &expr->terms[end_of_terms(expr)]; term++) {
        struct expr alone = {0};
        int x[MAX_ARGUMENTS] = {0};
        for (int i = 0; i < arity_of(term); i++)
            if (is_constant_term(expr, term->arguments[i]))
                x[i] = real_constant(&alone, expr->terms[term->arguments[i]].real);
        if (scalar_row(term->op)->formula) scalar_row(term->op)->formula(&alone, x);
        count += 1 + alone.count;
    }
    return count;
}

int substitute(struct expr *expr, const struct expr *inner, const int operands[MAX_OPERANDS]) {
    return copy_terms(expr, inner, operands, false);
}

struct expr terms_after(const struct expr *expr, int term) {
    struct expr cut = *expr, rest = {0};
    for (int i = term + 1; i <= cut.result; i++)
        for (int j = 0; j < arity_of(&cut.terms[i]); j++)
            if (cut.terms[i].arguments[j] == term) cut.terms[i].arguments[j] = 0;
    if (cut.result != term) substitute(&rest, &cut, (const int[]){0, 1, 2});
    return rest;
}

struct phrase expr_name(const struct expr *expr) {
    struct phrase name = {""};
    for (int i = MAX_OPERANDS; i <= expr->result; i++)
        if (!is_constant_term(expr, i))
            phrase_append(&name, "%s%s", *name.text ? "+" : "", scalar_name(expr->terms[i].op));
    return name;
}

static void print_term(struct text *out, const struct expr *expr, int index) {
    const struct term *term = &expr->terms[index];
    if (index < MAX_OPERANDS) {
        text_printf(out, "%c", 'a' + index);
    } else if (term->op == SCALAR_CONSTANT) {
        text_add(out, (term->is_integer ? phrase("%" PRId32, term->whole) : float_literal(term->real)).text);
    } else {
        text_printf(out, "%s(", scalar_name(term->op));
        for (int i = 0; i < arity_of(term); i++) {
            print_term(out, expr, term->arguments[i]);
            text_add(out, i + 1 < arity_of(term) ? ", " : ")");
        }
    }
}

void print_expr(struct text *out, const struct expr *expr) {
    print_term(out, expr, expr->result);
}
