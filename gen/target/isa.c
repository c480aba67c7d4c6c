#include "target/isa.h"

#include "base/arith.h"
#include "base/words.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

static const struct isa *const isas[] = {&portable_isa,    &scalar_isa, &avx2_isa,         &avx512_isa,
                                         &avx512_vnni_isa, &neon_isa,   &neon_dotprod_isa, &cortex_m4_isa,
                                         &cortex_m55_isa,  &wasm_isa};

static unsigned host_features(void) {
    unsigned features = 0;
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
    /* These also ask whether the operating system saves the registers. */
    if (__builtin_cpu_supports("avx2")) features |= FEATURE_AVX2;
    if (__builtin_cpu_supports("fma")) features |= FEATURE_FMA;
    if (__builtin_cpu_supports("avx512f")) features |= FEATURE_AVX512F;
    if (__builtin_cpu_supports("avx512bw")) features |= FEATURE_AVX512BW;
    if (__builtin_cpu_supports("avx512vl")) features |= FEATURE_AVX512VL;
    if (__builtin_cpu_supports("avx512vnni")) features |= FEATURE_AVX512VNNI;
#elif defined(__aarch64__)
    features |= FEATURE_NEON;
#if defined(__linux__)
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) features |= FEATURE_DOTPROD;
#endif
#endif
    return features;
}

bool host_runs(const struct isa *isa, bool for_integers) {
    return (requirement_of(isa, for_integers)->features & ~host_features()) == 0;
}

/* The extensions for integers do nothing for floats, and would only tie their schedules to fewer machines. */
const struct isa *native_isa(bool for_integers) {
    static const struct isa *const best_first[] = {&avx512_vnni_isa, &neon_dotprod_isa, &avx512_isa, &avx2_isa,
                                                   &neon_isa};
    for (int i = for_integers ? 0 : 2; i < COUNT_OF(best_first); i++)
        if (host_runs(best_first[i], for_integers)) return best_first[i];
    return &portable_isa;
}

#define ON_X86 "(defined(__x86_64__) || defined(__i386__)) && (defined(__GNUC__) || defined(__clang__))"
#define ON_ARM "defined(__aarch64__) && defined(__GNUC__) && !defined(__ARM_BIG_ENDIAN)"

/* These three systems can be asked whether the CPU has dot products. Elsewhere the compiler's flags must promise them.
 */
int list_path_targets(bool for_integers, struct path_target targets[MAX_PATHS]) {
    int count = 0;
    targets[count++] = (struct path_target){for_integers ? &avx512_vnni_isa : &avx512_isa, "avx512", ON_X86};
    targets[count++] = (struct path_target){&avx2_isa, "avx2", ON_X86};
    if (for_integers)
        targets[count++] =
            (struct path_target){&neon_dotprod_isa, "dotprod",
                                 ON_ARM " && (defined(__linux__) || defined(__APPLE__) || defined(_WIN32) || "
                                        "defined(__ARM_FEATURE_DOTPROD))"};
    targets[count++] = (struct path_target){&neon_isa, "neon", ON_ARM};
    targets[count++] = (struct path_target){&portable_isa, "portable", "!(" ON_ARM ")"};
    return count;
}

/* Cores that people name, and for which a near spelling would be the wrong advice. */
static const char *target_for_core(const char *name) {
    static const char *const cores[][2] = {{"cortex-m0", "scalar"},
                                           {"cortex-m0plus", "scalar"},
                                           {"cortex-m3", "scalar"},
                                           {"cortex-m23", "scalar"},
                                           {"rv32", "scalar"},
                                           {"riscv", "scalar"},
                                           {"cortex-m7", "cortex-m4"},
                                           {"cortex-m33", "cortex-m4"},
                                           {"cortex-m85", "cortex-m55"},
                                           {"aarch64", "neon"},
                                           {"arm64", "neon"}};
    for (int i = 0; i < COUNT_OF(cores); i++)
        if (same_word(name, cores[i][0])) return cores[i][1];
    return NULL;
}

const struct isa *find_isa(const char *name, bool for_integers, convgen_error *error) {
    enum { NATIVE = COUNT_OF(isas) };
    struct word names[NATIVE + 4] = {[NATIVE] = {"native", NATIVE}, {"auto", NATIVE}, {"cuda", NATIVE}};
    for (int i = 0; i < NATIVE; i++) names[i] = (struct word){isas[i]->name, i};
    const struct word *word = find_word(names, name);
    if (word) return word->value == NATIVE ? native_isa(for_integers) : isas[word->value];
    const char *fitting = target_for_core(name);
    error_set(error, "unknown target \"%.40s\"%s", name,
              (fitting ? phrase("; for that core use %s", fitting) : word_advice(names, name)).text);
    return NULL;
}
