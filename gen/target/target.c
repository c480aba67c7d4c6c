#include "target/target.h"

#include "base/words.h"

const struct target *native_target(void) {
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
    /* These also ask whether the operating system saves the registers. */
    if (__builtin_cpu_supports("avx512f")) return &avx512_target;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return &avx2_target;
#endif
    return &portable_target;
}

bool cpu_runs(const struct target *target) {
    return !target->features || (native_target()->features && target->lanes <= native_target()->lanes);
}

struct target tcc_target(const struct target *target) {
#if !defined(__x86_64__) || defined(_WIN32)
    target = &portable_target; /* the machine code follows the System V convention for x86-64 */
#endif
    struct target variant = target->print_machine_code ? *target : *target->loopless;
    if (variant.print_machine_code) variant.print_block = variant.print_machine_code;
    variant.features = NULL;
    variant.for_tcc = true;
    return variant;
}

const struct target *find_target(const char *name, convgen_error *error) {
    static const struct word names[] = {{"portable", 0}, {"avx2", 1}, {"avx512", 2}, {"native", 3}, {NULL, 0}};
    const struct target *targets[] = {&portable_target, &avx2_target, &avx512_target, native_target()};
    const struct word *word = find_word(names, name);
    if (!word) error_set(error, "unknown target \"%.40s\"%s", name, word_advice(names, name).text);
    return word ? targets[word->value] : NULL;
}
