/* The arithmetic of a pass, for one vector of channels. It follows from the variant's matrices. */
#ifndef CONVGEN_KERNEL_WINOGRAD_ARITHMETIC_H
#define CONVGEN_KERNEL_WINOGRAD_ARITHMETIC_H

#include "kernel/winograd/pass.h"

enum { SPARES = 3 };

struct transform {
    struct function *function;
    const struct transform_pass *pass;
    struct matrices matrices;
    int sources, results;
    int values[MAX_POINTS], spares[SPARES], constant; /* registers */
    struct address from, to, bias;
    int64_t lanes;
};

/* Names the registers. The addresses are left to the caller. */
struct transform begin_transform(struct function *function, const struct transform_pass *pass);

bool adds_bias(const struct transform *t);

/* The vector that starts at `channel`, counted from the addresses. */
void transform_vector(struct transform t, int64_t channel);

#endif
