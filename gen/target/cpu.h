/* A kind of CPU, as far as the planner cares. The figures are typical ones and never the host's own, so that the
 * same command gives the same C everywhere. */
#ifndef CONVGEN_TARGET_CPU_H
#define CONVGEN_TARGET_CPU_H

#include <stdbool.h>
#include <stdint.h>

enum { CACHE_LINE = 64, MALLOC_ALIGNMENT = 16 };

struct cpu {
    int64_t l1_bytes, l2_bytes;
    bool is_small; /* a microcontroller: it runs in order, and memory is scarce */
};

/* Whether weights and scratch start on a cache line, wherever the buffers that hold them do. */
static inline bool aligns_buffers(const struct cpu *cpu) {
    return !cpu->is_small;
}

extern const struct cpu generic_cpu, avx512_cpu, aarch64_cpu, small_cpu;

#endif
