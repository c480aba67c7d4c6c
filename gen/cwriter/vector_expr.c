#include "cwriter/vector_expr.h"

#include "expr/integer_lanes.h"

static void set_to_constant(struct function *function, int to, const struct term *term) {
    if (term->is_integer)
        set_integer(function, to, term->whole);
    else if (computes_integers(function->mode))
        instruct(function, (struct instruction){.opcode = V_REAL_CONSTANT, .to = to, .values = {term->real}});
    else
        set_constant(function, to, term->real);
}

static enum opcode opcode_of(const struct function *function, const struct term *term) {
    if (computes_integers(function->mode)) return integer_lanes_opcode(term);
    return is_instruction(term->op) ? scalar_row(term->op)->opcode : V_UNSUPPORTED;
}

static void write_term(void *context, const struct term *term, int to, const int *x) {
    struct function *function = context;
    if (term->op == SCALAR_CONSTANT)
        set_to_constant(function, to, term);
    else
        instruct(function, (struct instruction){opcode_of(function, term), to, x[0], x[arity_of(term) > 1], .c = x[2]});
}

void emit_vector_expr(struct function *function, const struct expr *expr, const struct expr_registers *registers) {
    (void)assign_registers(expr, registers, &(struct term_writer){write_term, function});
}
