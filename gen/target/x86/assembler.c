#include "target/x86/assembler.h"

void set_mask(struct assembler *assembler, uint32_t mask) {
    emit(assembler, X86_LOAD_MASK, MASK_REGISTER, 0, constant_operand(&assembler->statement, &mask, 1));
}

void emit_masked(struct assembler *assembler, enum x86_form form, int reg, struct x86_operand rm, bool zeroing) {
    add_instruction(&assembler->statement, (struct x86_instruction){form, reg, 0, rm, 0, MASK_REGISTER, zeroing});
}

void lower_blend(struct assembler *assembler, const struct instruction *blend, bool from_memory) {
    int to = blend->to;
    if (assembler->statement.avx512) set_mask(assembler, blend->mask);
    struct x86_operand rm = from_memory ? element(assembler, blend, 0) : in_register(blend->a);
    if (assembler->statement.avx512)
        emit_masked(assembler, X86_LOAD, to, rm, false);
    else
        emit_with(assembler, X86_BLEND, to, to, rm, (int)blend->mask);
}

void lower_across_lanes(struct assembler *assembler, int value, enum x86_form combine) {
    enum { SWAP_PAIRS = 0x4E, SWAP_NEIGHBOURS = 0xB1 };
    int other = assembler->last;
    assembler->holds_constant[other] = false;
    for (int distance = assembler->lanes / 2; distance > 0; distance /= 2) {
        int swap = distance == 2 || distance == 2 * QUAD ? SWAP_PAIRS : SWAP_NEIGHBOURS;
        if (distance < QUAD)
            emit_with(assembler, X86_PERMUTE_WITHIN_QUADS, other, 0, in_register(value), swap);
        else if (assembler->statement.avx512)
            emit_with(assembler, X86_PERMUTE_QUADS, other, value, in_register(value), swap);
        else
            emit_with(assembler, X86_PERMUTE_HALVES, other, value, in_register(value), 1);
        emit(assembler, combine, value, value, in_register(other));
    }
}
