#include "kernel/direct/scaling.h"

#include "base/arith.h"

struct scaling channel_scaling(const struct geometry *geometry, int64_t channel) {
    struct expr chain = requantisation(geometry, channel);
    struct scaling scaling = {0};
    for (const struct term *term = &chain.terms[MAX_OPERANDS]; term <= &chain.terms[chain.result]; term++) {
        if (term->op == SCALAR_CONSTANT) continue;
        scaling.steps[scaling.count].opcode = scalar_row(term->op)->opcode;
        scaling.steps[scaling.count++].parameter = chain.terms[term->arguments[1]].whole;
    }
    return scaling;
}

/* With 31 bits the error stays below half of 1 / divisor, for averages of bytes and divisors below MAX_AVERAGED. */
struct reciprocal reciprocal_of(int64_t divisor) {
    int shift = 0;
    while ((int64_t)1 << shift < divisor) shift++;
    int64_t one = ((int64_t)1 << (32 + shift)) / AVERAGE_FACTOR;
    return (struct reciprocal){(int32_t)(one / divisor + 1), (int32_t)(ceil_div(one, divisor) - 1), shift};
}
