/* An instruction set, which is what --target names: the features that it needs, its vector modes, and the text that a
 * generated file must have to use them. */
#ifndef CONVGEN_TARGET_ISA_H
#define CONVGEN_TARGET_ISA_H

#include "target/cpu.h"
#include "target/mode.h"

enum feature {
    FEATURE_AVX2 = 1 << 0,
    FEATURE_FMA = 1 << 1,
    FEATURE_AVX512F = 1 << 2,
    FEATURE_AVX512BW = 1 << 3,
    FEATURE_AVX512VL = 1 << 4,
    FEATURE_AVX512VNNI = 1 << 5,
    FEATURE_NEON = 1 << 6,
    FEATURE_DOTPROD = 1 << 7,
    FEATURE_DSP = 1 << 8,
    FEATURE_MVE = 1 << 9,
    FEATURE_WASM_SIMD = 1 << 10,
};

/* A set of features, and how generated C asks for it. */
struct requirement {
    unsigned features;
    const char *attribute;  /* for the compiler's target attribute; NULL if functions need none */
    const char *cpuid_test; /* true on an x86 CPU that lacks them */
};

/* A macro, or in lower case a function, that is defined only in the files that use it. A list ends with NULLs. */
struct helper {
    const char *suffix, *definition;
};

struct isa {
    const char *name;
    const struct cpu *usual_cpu;
    struct requirement for_floats, for_integers;

    const struct vector_mode *floats, *integers; /* the latter has one product in each lane */
    const struct vector_mode *dots;              /* a dot product in each lane; may be NULL */
    const struct vector_mode *wide_dots;         /* where `dots` multiplies bytes: for weights with a zero point */
    const struct vector_mode *maxima;            /* bytes, for a max pool; may be NULL */
    const struct vector_mode *maps;              /* for elementwise steps with integers; NULL if those are plain C */

    /* Where a vector is a loop over its lanes: the same with one lane, for code that must have no loop. */
    const struct isa *loopless;

    const char *intrinsics;          /* their prefix */
    const char *prelude, *supported; /* templates */
    const char *float_guard;         /* one that follows the prelude if vectors hold floats; may be NULL */
    const struct helper *helpers;    /* may be NULL */
    const char *xcr0_bits;           /* the registers that an x86 system must save */

    /* For a compiler without intrinsics; may be NULL. `leave` is a statement for the end of such a function. */
    void (*print_machine_code)(struct text *out, const struct block *block, const struct vector_mode *mode);
    const char *leave;
};

extern const struct isa portable_isa, scalar_isa, avx2_isa, avx512_isa, avx512_vnni_isa;
extern const struct isa neon_isa, neon_dotprod_isa, cortex_m4_isa, cortex_m55_isa, wasm_isa;

static inline const struct requirement *requirement_of(const struct isa *isa, bool for_integers) {
    return for_integers ? &isa->for_integers : &isa->for_floats;
}

/* Whether the CPU that convgen itself runs on has it, and the best one that it has. */
bool host_runs(const struct isa *isa, bool for_integers);
const struct isa *native_isa(bool for_integers);

/* One of the instruction sets in a file for any machine, and the preprocessor's condition for compiling it. */
struct path_target {
    const struct isa *isa;
    const char *suffix, *condition;
};

/* The best first. Gives their count. */
enum { MAX_PATHS = 5 };
int list_path_targets(bool for_integers, struct path_target targets[MAX_PATHS]);

/* Also takes "native", and "auto" and "cuda", which stand for the same here. */
const struct isa *find_isa(const char *name, bool for_integers, convgen_error *error);

#endif
