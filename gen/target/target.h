/* A target: the facts that the planner needs, and how to print the vector vocabulary. */
#ifndef CONVGEN_TARGET_TARGET_H
#define CONVGEN_TARGET_TARGET_H

#include "base/text.h"
#include "target/instruction.h"

/* A macro that is defined only in the files that use it. A list of them ends with a NULL suffix. */
struct target_macro {
    const char *suffix, *definition;
};

struct target {
    const char *name;
    int lanes, registers;
    bool has_shuffles, has_prefetch;
    int64_t l1_bytes, l2_bytes; /* typical of the target's CPUs: the output must not depend on this machine */

    /* Where a vector is a loop over its lanes: the same target with one lane, for code that must have no loop. */
    const struct target *loopless;

    const char *vector_type, *vector_suffix; /* before and after a register's name where it is declared */
    const char *intrinsics;                  /* their prefix */
    const char *features;                    /* for the compiler's target attribute; NULL if it needs none */
    const char *prelude, *supported;         /* templates */
    const struct target_macro *macros;       /* may be NULL */
    const char *cpuid_bits, *xcr0_bits;      /* what x86's `supported` looks for */
    void (*print_block)(struct text *out, const struct block *block, const struct target *target);

    void (*print_machine_code)(struct text *out, const struct block *block, const struct target *target); /* or NULL */
    const char *leave; /* a statement for the end of an entry point that ran machine code */
    bool for_tcc;
};

extern const struct target portable_target, avx2_target, avx512_target;

/* The same target as libtcc can compile it: machine code between the loops, or else scalar C. */
struct target tcc_target(const struct target *target);

static inline bool prints_machine_code(const struct target *target) {
    return target->print_block == target->print_machine_code;
}

bool cpu_runs(const struct target *target);

/* Also takes "native". */
const struct target *find_target(const char *name, convgen_error *error);

/* The best one that this machine can run. */
const struct target *native_target(void);

#endif
