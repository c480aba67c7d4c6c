#include "target/cpu.h"

const struct cpu generic_cpu = {.l1_bytes = 32 << 10, .l2_bytes = 512 << 10};
const struct cpu avx512_cpu = {.l1_bytes = 32 << 10, .l2_bytes = 1024 << 10};
const struct cpu aarch64_cpu = {.l1_bytes = 32 << 10, .l2_bytes = 256 << 10};

/* It has no caches. The memory that a stage may take stands in for them. */
const struct cpu small_cpu = {.l1_bytes = 16 << 10, .l2_bytes = 64 << 10, .is_small = true};
