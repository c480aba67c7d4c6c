/* Machine code as asm statements of bare bytes, which tcc assembles although it knows no AVX. The statement's
 * constraints put the C pointers in general registers, and tcc leaves the vector registers alone in between. */
#ifndef CONVGEN_TARGET_X86_STATEMENT_H
#define CONVGEN_TARGET_X86_STATEMENT_H

#include "target/isa.h"
#include "target/x86/encoder.h"

enum { STATEMENT_POINTERS = 5 };

struct statement {
    struct text *out;
    const struct block *block;
    bool avx512;
    struct text bytes;
    int pointer_count;
    struct binding {
        const char *name; /* NULL for the pool of constants */
        bool takes_address;
        int64_t offset;
    } pointers[STATEMENT_POINTERS];
};

/* Use an operand in the very next instruction: asking for another may end the statement. */
struct x86_operand element_operand(struct statement *statement, const char *pointer, int64_t offset, enum type type);
struct x86_operand variable_operand(struct statement *statement, const char *name);
struct x86_operand constant_operand(struct statement *statement, const void *words, int count);

void add_instruction(struct statement *statement, struct x86_instruction instruction);
void end_statement(struct statement *statement);

#endif
