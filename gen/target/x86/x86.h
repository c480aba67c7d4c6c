/* What the x86 targets share. */
#ifndef CONVGEN_TARGET_X86_X86_H
#define CONVGEN_TARGET_X86_X86_H

#include "target/dialect.h"
#include "templates.h"

extern const struct target avx2_integers, avx2_maxima, avx512_integers, avx512_maxima, vnni_integers, vnni_maxima;
extern const struct helper avx2_helpers[], avx512_helpers[];

/* Without vzeroupper, the host's SSE code would run slowly afterwards. */
#define X86_FACTS                                                                                                      \
    .l1_bytes = 32 << 10, .prelude = template_x86_prelude, .supported = template_x86_supported,                        \
    .print_machine_code = print_machine_code, .leave = "__asm__ volatile(\".byte 0xc5,0xf8,0x77\");\n"

#define AVX2_FACTS                                                                                                     \
    X86_FACTS, .name = "avx2", .cpu = CPU_AVX2, .l2_bytes = 512 << 10, .intrinsics = "_mm256", .features = "avx2,fma", \
               .helpers = avx2_helpers, .cpuid_test = "!(b & bit_AVX2)", .xcr0_bits = "0x06"

#define AVX512_FACTS                                                                                                   \
    X86_FACTS, .l2_bytes = 1024 << 10, .intrinsics = "_mm512", .helpers = avx512_helpers, .xcr0_bits = "0xE6"

/* The immediate of a permutation that does the same within each four lanes, or -1. */
int quad_permutation(const struct instruction *permute, int lanes);

/* The block printer for libtcc. */
void print_machine_code(struct text *out, const struct block *block, const struct target *target);

#endif
