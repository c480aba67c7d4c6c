#include "expr/registers.h"

#include <stddef.h>

enum { NO_TERM = -1, MOST_TEMPORARIES = MAX_TERMS };

struct allocator {
    const struct term_writer *writer; /* NULL if registers are only counted */
    struct expr expr;
    struct expr_registers given;
    struct term_facts facts[MAX_TERMS];
    int registers[MAX_TERMS];

    /* The term in each temporary. The first is for constants. */
    int holders[MOST_TEMPORARIES], temporaries;
};

static void write_term(const struct allocator *allocator, int term, int to, const int *arguments) {
    const struct term_writer *writer = allocator->writer;
    if (writer) writer->write(writer->context, &allocator->expr.terms[term], to, arguments);
}

static int hold(struct allocator *allocator, int temporary, int term) {
    while (allocator->temporaries <= temporary) allocator->holders[allocator->temporaries++] = NO_TERM;
    allocator->holders[temporary] = term;
    return allocator->registers[term] = allocator->given.first_temporary + temporary;
}

static bool is_free(const struct allocator *allocator, int temporary, int now) {
    int holder = temporary < allocator->temporaries ? allocator->holders[temporary] : NO_TERM;
    return holder == NO_TERM || allocator->facts[holder].last_use < now;
}

static int take_temporary(struct allocator *allocator, int term, int now) {
    int temporary = 1;
    while (!is_free(allocator, temporary, now)) temporary++;
    return hold(allocator, temporary, term);
}

static void load_constant(struct allocator *allocator, int term, int now, bool needs_own_register) {
    if (!needs_own_register && allocator->temporaries > 0 && allocator->holders[0] == term) return;
    int to = needs_own_register ? take_temporary(allocator, term, now) : hold(allocator, 0, term);
    write_term(allocator, term, to, NULL);
}

/* Where a term has several, only the last is in the register for constants. */
static void load_constants(struct allocator *allocator, int index) {
    const struct term *term = &allocator->expr.terms[index];
    int last = NO_TERM;
    for (int i = 0; i < arity_of(term); i++)
        if (is_constant_term(&allocator->expr, term->arguments[i])) last = term->arguments[i];
    for (int i = 0; i < arity_of(term); i++)
        if (is_constant_term(&allocator->expr, term->arguments[i]))
            load_constant(allocator, term->arguments[i], index, term->arguments[i] != last);
}

/* Whether the term's register will pass, from term to term, to a multiply-add that adds to it before the last. That
 * must not be the result's register, which a target would take for the sum of a tile, and pin there with `asm`. */
static bool becomes_addend(const struct allocator *allocator, int index) {
    int user = allocator->facts[index].last_use;
    const struct term *term = &allocator->expr.terms[user];
    if (user == allocator->expr.result) return false;
    return (term->op == SCALAR_FMA && term->arguments[2] == index) || becomes_addend(allocator, user);
}

/* A multiply-add overwrites its addend if it can, as the instruction itself does. */
static int result_register(struct allocator *allocator, int index) {
    const struct term *term = &allocator->expr.terms[index];
    if (index == allocator->expr.result) return allocator->given.result;
    for (int i = 0; i < arity_of(term); i++) {
        int argument = term->arguments[term->op == SCALAR_FMA ? (i + 2) % 3 : i], reg = allocator->registers[argument];
        if (allocator->facts[argument].last_use != index) continue;
        if (reg == allocator->given.result && !becomes_addend(allocator, index)) return reg;
        if (reg > allocator->given.first_temporary)
            return hold(allocator, reg - allocator->given.first_temporary, index);
    }
    return take_temporary(allocator, index, index);
}

static void assign_term(struct allocator *allocator, int index) {
    const struct term *term = &allocator->expr.terms[index];
    int x[MAX_ARGUMENTS] = {0};
    load_constants(allocator, index);
    for (int i = 0; i < arity_of(term); i++) x[i] = allocator->registers[term->arguments[i]];
    int to = allocator->registers[index] = result_register(allocator, index);
    write_term(allocator, index, to, x);
}

int assign_registers(const struct expr *expr, const struct expr_registers *registers,
                     const struct term_writer *writer) {
    struct allocator allocator = {writer, expand_formulas(expr), *registers, .temporaries = 0};
    int result = allocator.expr.result;
    find_term_facts(&allocator.expr, allocator.facts);
    for (int i = 0; i < MAX_OPERANDS; i++) allocator.registers[i] = registers->operands[i];
    for (int i = MAX_OPERANDS; i <= result; i++)
        if (allocator.facts[i].is_needed && !is_constant_term(&allocator.expr, i)) assign_term(&allocator, i);
    if (is_constant_term(&allocator.expr, result)) write_term(&allocator, result, registers->result, NULL);
    return allocator.temporaries;
}

int temporaries_for(const struct expr *expr, bool in_place) {
    return assign_registers(expr, &(struct expr_registers){{!in_place, 2, 3}, 0, 4}, NULL);
}
