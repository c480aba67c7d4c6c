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

const struct target *find_target(const char *name, convgen_error *error) {
    static const struct word names[] = {{"portable", 0}, {"avx2", 1}, {"avx512", 2}, {"native", 3}, {NULL, 0}};
    const struct target *targets[] = {&portable_target, &avx2_target, &avx512_target, native_target()};
    const struct word *word = find_word(names, name);
    if (!word) error_set(error, "unknown target \"%.40s\"%s", name, word_advice(names, name).text);
    return word ? targets[word->value] : NULL;
}
