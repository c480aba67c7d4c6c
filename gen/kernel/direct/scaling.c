#include "kernel/direct/scaling.h"

#include "base/arith.h"

#include <string.h>

enum { SATURATING_SUM = 2048 }; /* goes past the output's range at any large ratio */

/* From about a quarter up, the steps could overflow unless the sum is limited first. */
static const double LARGE_RATIO = 0.249;

static void add_step(struct scaling *scaling, enum opcode opcode, int32_t parameter) {
    scaling->steps[scaling->count].opcode = opcode;
    scaling->steps[scaling->count++].parameter = parameter;
}

/* The last step shifts by at least one bit, so a ratio from a half up doubles the value before it. */
static void add_fixed_point_steps(struct scaling *scaling, const struct geometry *geometry, double ratio) {
    struct fixed_point fixed = fixed_point(ratio);
    bool magnifies = geometry->largest_ratio >= LARGE_RATIO, doubles = fixed.exponent >= 0;
    int32_t shift = doubles ? 0 : -fixed.exponent - 1;
    if (geometry->quantization.rounding == ROUNDING_SINGLE) {
        if (magnifies) add_step(scaling, V_MUL, doubles ? 2 << fixed.exponent : 1);
        add_step(scaling, V_MULTIPLY_FLOOR, fixed.multiplier);
        add_step(scaling, V_ROUND_UP, shift);
        return;
    }
    if (magnifies) add_step(scaling, V_MUL, doubles ? 1 << fixed.exponent : 1);
    add_step(scaling, V_MULTIPLY_HIGH, fixed.multiplier);
    if (magnifies) add_step(scaling, V_MUL, doubles ? 2 : 1);

    /* The two roundings differ only below zero, which a relu cuts off. */
    bool keeps_negatives = geometry->least_output < geometry->quantization.output.zero_point;
    add_step(scaling, keeps_negatives ? V_ROUND_AWAY : V_ROUND_UP, shift);
}

struct scaling channel_scaling(const struct geometry *geometry, int64_t channel) {
    const struct quantization *quantization = &geometry->quantization;
    struct scaling scaling = {0};
    if (!is_integer(quantization) || has_raw_output(quantization) || geometry->reduction != REDUCE_PRODUCTS)
        return scaling;
    double ratio = channel_ratio(quantization, channel);
    if (ratio > LARGEST_RATIO) ratio = LARGEST_RATIO;
    if (geometry->largest_ratio >= LARGE_RATIO) {
        add_step(&scaling, V_MAX, ratio >= LARGE_RATIO ? -SATURATING_SUM : -INT32_MAX);
        add_step(&scaling, V_MIN, ratio >= LARGE_RATIO ? SATURATING_SUM : INT32_MAX);
    }
    if (quantization->rounding == ROUNDING_EVEN)
        add_step(&scaling, V_SCALE, float_bits((float)ratio));
    else
        add_fixed_point_steps(&scaling, geometry, ratio);
    return scaling;
}

/* With 31 bits the error stays below half of 1 / divisor, for averages of bytes and divisors below MAX_AVERAGED. */
struct reciprocal reciprocal_of(int64_t divisor) {
    int shift = 0;
    while ((int64_t)1 << shift < divisor) shift++;
    int64_t one = ((int64_t)1 << (32 + shift)) / AVERAGE_FACTOR;
    return (struct reciprocal){(int32_t)(one / divisor + 1), (int32_t)(ceil_div(one, divisor) - 1), shift};
}

int32_t float_bits(float value) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
