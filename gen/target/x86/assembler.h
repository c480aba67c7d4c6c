/* What the parts of the machine-code printer share. Register numbers are the CPU's. */
#ifndef CONVGEN_TARGET_X86_ASSEMBLER_H
#define CONVGEN_TARGET_X86_ASSEMBLER_H

#include "target/x86/statement.h"

enum { MASK_REGISTER = 1 };

struct assembler {
    struct statement statement;
    const struct vector_mode *mode;
    int lanes;
    int last; /* the highest register: free wherever sums are combined or stored, and elsewhere unless it has a name */
    bool holds_constant[MAX_REGISTERS];
    uint32_t constants[MAX_REGISTERS];
};

static inline struct x86_operand in_register(int reg) {
    return (struct x86_operand){.reg = reg};
}

static inline struct x86_operand element(struct assembler *assembler, const struct instruction *instruction,
                                         int64_t offset) {
    return element_operand(&assembler->statement, instruction->pointer, instruction->offset + offset,
                           instruction->type);
}

static inline void emit_with(struct assembler *assembler, enum x86_form form, int reg, int source,
                             struct x86_operand rm, int immediate) {
    add_instruction(&assembler->statement, (struct x86_instruction){form, reg, source, rm, immediate, 0, false});
}

static inline void emit(struct assembler *assembler, enum x86_form form, int reg, int source, struct x86_operand rm) {
    emit_with(assembler, form, reg, source, rm, 0);
}

void set_mask(struct assembler *assembler, uint32_t mask);
void emit_masked(struct assembler *assembler, enum x86_form form, int reg, struct x86_operand rm, bool zeroing);

/* V_BLEND, or the same with the lanes of register `a`. */
void lower_blend(struct assembler *assembler, const struct instruction *blend, bool from_memory);
void lower_across_lanes(struct assembler *assembler, int value, enum x86_form combine);

/* False if the instruction only moves lanes of 32 bits, and so is the same as for floats. */
bool lower_integer(struct assembler *assembler, const struct instruction *instruction);

/* V_COPY, V_COPY_SQUARE, V_FILL or V_LOOK_UP. */
void lower_copy(struct assembler *assembler, const struct instruction *copy);

#endif
