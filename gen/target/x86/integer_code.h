/* What the machine code of integers and that of copies share. */
#ifndef CONVGEN_TARGET_X86_INTEGER_CODE_H
#define CONVGEN_TARGET_X86_INTEGER_CODE_H

#include "target/x86/assembler.h"

enum { QUAD_BYTES = 16 };

/* Every element of this many bytes has the value. */
struct x86_operand repeated(struct assembler *assembler, int32_t value, int bytes);

/* Into so many lanes of the type `as`, less the zero point. */
void load_bytes(struct assembler *assembler, const struct instruction *load, enum type as, int lanes);

/* The first `count` bytes of a register's first quad, `stride` apart, from byte `start` of the address on. */
void store_bytes(struct assembler *assembler, const struct instruction *store, int from, int start, int count);

#endif
