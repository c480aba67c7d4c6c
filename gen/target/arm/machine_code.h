/* The block printer for libtcc on AArch64. */
#ifndef CONVGEN_TARGET_ARM_MACHINE_CODE_H
#define CONVGEN_TARGET_ARM_MACHINE_CODE_H

#include "target/mode.h"

void print_a64_code(struct text *out, const struct block *block, const struct vector_mode *mode);

#endif
