/* A kind of CPU, as far as the planner cares. The figures are those of the kind and never the host's own, so that the
 * same command gives the same C everywhere. */
#ifndef CONVGEN_TARGET_CPU_H
#define CONVGEN_TARGET_CPU_H

#include "base/error.h"
#include "target/costs.h"

#include <stdint.h>

enum { CACHE_LINE = 64, MALLOC_ALIGNMENT = 16 };

struct cpu {
    const char *name;
    int64_t l1_bytes, l2_bytes;
    const struct costs *costs, *wide_costs; /* the latter for vectors of 512 bits */
    double spill_cycles;                    /* for each byte of a tensor that leaves L2 between two steps */
    bool is_small;                          /* a microcontroller: it runs in order, and memory is scarce */
};

/* Whether weights and scratch start on a cache line, wherever the buffers that hold them do. */
static inline bool aligns_buffers(const struct cpu *cpu) {
    return !cpu->is_small;
}

/* What each instruction set is planned for, unless the user names a CPU. */
extern const struct cpu generic_cpu, avx512_cpu, aarch64_cpu, small_cpu;

/* The kind that convgen itself runs on, or NULL if it has no costs of its own. */
const struct cpu *native_cpu(void);

/* What --cpu takes. `cpu` is NULL for "generic", and for "native" if native_cpu() is. */
bool find_cpu(const char *name, const struct cpu **cpu, convgen_error *error);

#endif
