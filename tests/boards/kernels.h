/* The kernels that a test has linked into a board's program. */
#ifndef CONVGEN_TESTS_BOARDS_KERNELS_H
#define CONVGEN_TESTS_BOARDS_KERNELS_H

#include <stddef.h>

typedef void any(void);

struct kernel {
    any *whole, *part, *pack;                             /* the last is NULL if the kernel needs no packing */
    size_t input, weights, bias, output, packed, scratch; /* bytes */
};

/* It ends with one that is all zeros. */
extern const struct kernel kernels[];

#endif
