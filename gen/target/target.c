#include "target/target.h"

#include "base/arith.h"
#include "base/words.h"

#include <assert.h>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

static const struct target *const targets[] = {&portable_target,     &scalar_target,      &avx2_target,
                                               &avx512_target,       &avx512_vnni_target, &neon_target,
                                               &neon_dotprod_target, &cortex_m4_target,   &cortex_m55_target};

static bool has_level(enum cpu_level level) {
    switch (level) {
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
    /* These also ask whether the operating system saves the registers. */
    case CPU_AVX2: return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    case CPU_AVX512: return __builtin_cpu_supports("avx512f");
    case CPU_AVX512_BYTES: return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    case CPU_AVX512_VNNI: return has_level(CPU_AVX512_BYTES) && __builtin_cpu_supports("avx512vnni");
#endif
#if defined(__aarch64__) && defined(__linux__)
    case CPU_DOT_PRODUCT: return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#endif
#if defined(__aarch64__)
    case CPU_AARCH64: return true;
#endif
    default: return level == CPU_ANY;
    }
}

bool cpu_runs(const struct target *target, bool for_integers) {
    return has_level(target->cpu) && (!for_integers || has_level(target->integers->cpu));
}

/* The extensions for integers do nothing for floats, and would only tie their schedules to fewer machines. */
const struct target *native_target(bool for_integers) {
    static const struct target *const best_first[] = {&avx512_vnni_target, &neon_dotprod_target, &avx512_target,
                                                      &avx2_target, &neon_target};
    for (int i = for_integers ? 0 : 2; i < COUNT_OF(best_first); i++)
        if (cpu_runs(best_first[i], for_integers)) return best_first[i];
    return &portable_target;
}

static const struct target *copy_for_tcc(const struct target *target, struct family *room) {
    if (!target) return NULL;
    assert(room->count < COUNT_OF(room->members));
    struct target *copy = &room->members[room->count++];
    *copy = *target;
    if (copy->print_machine_code) copy->print_block = copy->print_machine_code;
    copy->features = NULL;
    copy->for_tcc = true;
    copy->integers = copy_for_tcc(target->integers, room);
    copy->dots = copy_for_tcc(target->dots, room);
    copy->maxima = copy_for_tcc(target->maxima, room);
    return copy;
}

const struct target *tcc_target(const struct target *target, struct family *room) {
#if defined(__x86_64__) && !defined(_WIN32)
    bool has_machine_code = target->print_machine_code != NULL;
#else
    bool has_machine_code = false; /* it follows the System V convention for x86-64 */
#endif
    room->count = 0;
    return copy_for_tcc(has_machine_code || target == &scalar_target ? target : portable_target.loopless, room);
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

const struct target *find_target(const char *name, bool for_integers, convgen_error *error) {
    enum { NATIVE = COUNT_OF(targets) };
    struct word names[NATIVE + 2] = {[NATIVE] = {"native", NATIVE}};
    for (int i = 0; i < NATIVE; i++) names[i] = (struct word){targets[i]->name, i};
    const struct word *word = find_word(names, name);
    if (word) return word->value == NATIVE ? native_target(for_integers) : targets[word->value];
    const char *fitting = target_for_core(name);
    error_set(error, "unknown target \"%.40s\"%s", name,
              (fitting ? phrase("; for that core use %s", fitting) : word_advice(names, name)).text);
    return NULL;
}
