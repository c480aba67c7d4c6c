/* A target: the facts that the planner needs, and how to print the vector vocabulary. A named target computes with
 * floats, and has twins for integer layers, which differ from it in their vectors. */
#ifndef CONVGEN_TARGET_TARGET_H
#define CONVGEN_TARGET_TARGET_H

#include "base/text.h"
#include "target/instruction.h"

struct dialect;

/* A macro, or in lower case a function, that is defined only in the files that use it. A list ends with NULLs. */
struct helper {
    const char *suffix, *definition;
};

/* What stands before and after a register's name where it is declared. */
struct declarator {
    const char *type, *suffix;
};

/* In instructions, or on a wide core in issue slots. Each is for one vector. */
struct costs {
    double term, scalar_term; /* a multiply-add, and one with a broadcast operand */
    double weights, input;    /* loads */
    double subtraction;       /* of a zero point from what was loaded */
    double epilogue;          /* from a sum to the output */
    double copy;              /* into the stage */
};

/* How an integer twin multiplies. Its lanes hold int32, and each adds up `step` products at once. */
struct multiplier {
    int step;
    int depth; /* of those `step` weights of a lane, how many lie side by side before the next lane's */

    /* As int16, or as int16 in the low half of an int32, weights and inputs have their zero point taken off. */
    enum type weights, staged;
    int copy_lanes;
};

enum cpu_level {
    CPU_ANY,
    CPU_AVX2,
    CPU_AVX512,
    CPU_AVX512_BYTES,
    CPU_AVX512_VNNI,
    CPU_AARCH64,
    CPU_DOT_PRODUCT,
    CPU_CORTEX_M
};

struct target {
    const char *name;
    enum cpu_level cpu;
    int64_t l1_bytes, l2_bytes; /* typical of the target's CPUs: the output must not depend on this machine */
    bool is_small;              /* a microcontroller: it runs in order, and memory is scarce */

    int lanes, registers;
    int spare_registers;                        /* that a tile's end needs beside the sums; 0 is the usual number */
    int sum_registers, weight_registers;        /* that one vector of each takes; 0 is 1 */
    bool has_shuffles, has_masks, has_prefetch; /* with masks, a partial vector costs little */
    struct multiplier multiplier;               /* all zeros for floats */
    struct costs costs;                         /* for integers, and for small targets */

    /* Where a vector is a loop over its lanes: the same target with one lane, for code that must have no loop. */
    const struct target *loopless;

    /* The twins: one product in each lane, a dot product in each, and bytes for a max pool. Only the first must exist.
     * Dots of bytes cannot take a zero point off the weights, so they may have `dots` of their own to fall back on. */
    const struct target *integers, *dots, *maxima;

    struct declarator vector, input, weights; /* the last two only where they differ from the first */
    const char *intrinsics;                   /* their prefix */
    const char *features;                     /* for the compiler's target attribute; NULL if it needs none */
    const char *prelude, *supported;          /* templates */
    const char *float_guard;                  /* one that follows the prelude if vectors hold floats; may be NULL */
    const struct helper *helpers;             /* may be NULL */
    const char *cpuid_test, *xcr0_bits;       /* what x86's `supported` looks for */
    const struct dialect *dialect;            /* if print_block needs one */
    void (*print_block)(struct text *out, const struct block *block, const struct target *target);

    void (*print_machine_code)(struct text *out, const struct block *block, const struct target *target); /* or NULL */
    const char *leave; /* a statement for the end of an entry point that ran machine code */
    bool for_tcc;
};

/* The memory that a stage may take stands in for the caches. */
#define SMALL_CORE_FACTS .is_small = true, .l1_bytes = 16 << 10, .l2_bytes = 64 << 10

/* The block printer for plain C. */
void print_plain_c(struct text *out, const struct block *block, const struct target *target);

extern const struct target portable_target, scalar_target, avx2_target, avx512_target, avx512_vnni_target;
extern const struct target neon_target, neon_dotprod_target, cortex_m4_target, cortex_m55_target;

static inline bool computes_integers(const struct target *target) {
    return target->multiplier.step > 0;
}

static inline bool prints_machine_code(const struct target *target) {
    return target->print_block == target->print_machine_code;
}

/* Room for a target and its twins. */
struct family {
    int count;
    struct target members[5];
};

/* The same target as libtcc can compile it: machine code between the loops, or else scalar C. It lasts as `room` does.
 */
const struct target *tcc_target(const struct target *target, struct family *room);

bool cpu_runs(const struct target *target, bool for_integers);

/* Also takes "native", for a layer with floats or with integers. */
const struct target *find_target(const char *name, bool for_integers, convgen_error *error);

/* The best one that this machine can run. */
const struct target *native_target(bool for_integers);

#endif
