/* What the x86 targets share. */
#ifndef CONVGEN_TARGET_X86_X86_H
#define CONVGEN_TARGET_X86_X86_H

#include "target/dialect.h"

extern const struct vector_mode avx2_floats, avx2_integers, avx2_dots, x86_maxima;
extern const struct vector_mode avx512_floats, avx512_integers, avx512_dots, vnni_integers, vnni_dots, vnni_wide_dots;

/* The immediate of a permutation that does the same within each four lanes, or -1. */
int quad_permutation(const struct instruction *permute, int lanes);

/* The block printer for libtcc. */
void print_machine_code(struct text *out, const struct block *block, const struct vector_mode *mode);

#endif
