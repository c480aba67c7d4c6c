#include "target/cpu.h"

#include "base/arith.h"
#include "base/words.h"

const struct cpu generic_cpu = {"generic", 32 << 10, 512 << 10, &zen3_256_costs, &mixed_512_costs, 0.15, false};
const struct cpu avx512_cpu = {"generic", 32 << 10, 1024 << 10, &zen3_256_costs, &mixed_512_costs, 0.15, false};
const struct cpu aarch64_cpu = {"generic", 32 << 10, 256 << 10, &zen3_256_costs, &mixed_512_costs, 0.15, false};

/* It has no caches. The memory that a stage may take stands in for them. */
const struct cpu small_cpu = {"generic", 16 << 10, 64 << 10, &zen3_256_costs, &mixed_512_costs, 0, true};

enum { ZEN3, ZEN4, SKYLAKE };

static const struct cpu x86_cpus[] = {
    [ZEN3] = {"zen3", 32 << 10, 512 << 10, &zen3_256_costs, &mixed_512_costs, 0.04, false},
    [ZEN4] = {"zen4", 32 << 10, 1024 << 10, &zen3_256_costs, &zen4_512_costs, 0.04, false},
    [SKYLAKE] = {"skylake", 32 << 10, 1024 << 10, &zen3_256_costs, &skylake_512_costs, 0.3, false},
};

/* It goes by features, since a compiler knows no model that is newer than itself. Zen 5 and the Xeons from Ice Lake on
 * have other cores and caches than any that was measured. */
const struct cpu *native_cpu(void) {
#if defined(__GNUC__) && defined(__x86_64__)
    bool is_wide = __builtin_cpu_supports("avx512f");
    if (__builtin_cpu_is("amd") && !is_wide) return &x86_cpus[ZEN3];
    if (__builtin_cpu_is("amd") && !__builtin_cpu_supports("avx512vp2intersect")) return &x86_cpus[ZEN4];
    if (__builtin_cpu_is("intel") && is_wide && !__builtin_cpu_supports("avx512vbmi")) return &x86_cpus[SKYLAKE];
#endif
    return NULL;
}

bool find_cpu(const char *name, const struct cpu **cpu, convgen_error *error) {
    enum { GENERIC = COUNT_OF(x86_cpus), NATIVE };
    struct word names[NATIVE + 2] = {[GENERIC] = {"generic", GENERIC}, [NATIVE] = {"native", NATIVE}};
    for (int i = 0; i < GENERIC; i++) names[i] = (struct word){x86_cpus[i].name, i};
    const struct word *word = find_word(names, name);
    if (!word) return REFUSE(error, "unknown CPU \"%.40s\"%s", name, word_advice(names, name).text);
    *cpu = word->value == NATIVE ? native_cpu() : word->value == GENERIC ? NULL : &x86_cpus[word->value];
    return true;
}
