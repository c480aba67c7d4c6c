/* The x86 instruction sets. */
#include "target/isa.h"
#include "target/x86/x86.h"
#include "templates.h"

/* clang-format off */
#define X86_HELPERS \
    {"FMA", template_x86_fma}, {"RELOAD", template_reload}, {"ADD", template_x86_add}, {"DOT", template_x86_dot}, \
    {"DOT_PAIRS", template_x86_dot_pairs}, {"REAL", template_x86_real}, {"LOAD", template_x86_load}, \
    {"STORE", template_x86_store}, {"WIDEN", template_x86_widen}, {"word", template_word}, \
    {"pair", template_x86_pair}, {"transpose", template_x86_transpose}, {"round_up", template_x86_round_up}, \
    {"look_up", template_x86_look_up}
/* clang-format on */

static const struct helper avx2_helpers[] = {
    X86_HELPERS, {"multiply_high", template_avx2_multiply_high}, {"narrow", template_avx2_narrow}, {0}};
static const struct helper avx512_helpers[] = {X86_HELPERS, {"multiply_high", template_avx512_multiply_high}, {0}};

/* Without vzeroupper, the host's SSE code would run slowly afterwards. */
#define X86                                                                                                            \
    .maxima = &x86_maxima, .prelude = template_x86_prelude, .supported = template_x86_supported,                       \
    .print_machine_code = print_machine_code, .leave = "__asm__ volatile(\".byte 0xc5,0xf8,0x77\");\n"

#define NEEDS_AVX2 FEATURE_AVX2 | FEATURE_FMA, "avx2,fma", "!(b & bit_AVX2)"

const struct isa avx2_isa = {
    X86,
    .name = "avx2",
    .usual_cpu = &generic_cpu,
    .for_floats = {NEEDS_AVX2},
    .for_integers = {NEEDS_AVX2},
    .floats = &avx2_floats,
    .integers = &avx2_integers,
    .dots = &avx2_dots,
    .maps = &avx2_integers,
    .intrinsics = "_mm256",
    .helpers = avx2_helpers,
    .xcr0_bits = "0x06",
};

#define AVX512                                                                                                         \
    X86, .usual_cpu = &avx512_cpu, .for_floats = {FEATURE_AVX512F, "avx512f", "!(b & bit_AVX512F)"},                   \
         .floats = &avx512_floats, .maps = &avx512_integers, .intrinsics = "_mm512", .helpers = avx512_helpers,        \
         .xcr0_bits = "0xE6"

const struct isa avx512_isa = {
    AVX512,
    .name = "avx512",
    .for_integers = {FEATURE_AVX512F | FEATURE_AVX512BW | FEATURE_AVX512VL, "avx512f,avx512bw,avx512vl",
                     "!(b & bit_AVX512BW) || !(b & bit_AVX512VL)"},
    .integers = &avx512_integers,
    .dots = &avx512_dots,
};

const struct isa avx512_vnni_isa = {
    AVX512,
    .name = "avx512-vnni",
    .for_integers = {FEATURE_AVX512F | FEATURE_AVX512BW | FEATURE_AVX512VL | FEATURE_AVX512VNNI,
                     "avx512f,avx512bw,avx512vl,avx512vnni",
                     "!(b & bit_AVX512BW) || !(b & bit_AVX512VL) || !(c & bit_AVX512VNNI)"},
    .integers = &vnni_integers,
    .dots = &vnni_dots,
    .wide_dots = &vnni_wide_dots,
};
