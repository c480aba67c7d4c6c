/* From an integer convolution's sums to its outputs. All the numbers are worked out here, so that a kernel neither
 * divides nor knows a scale. */
#include "graph/geometry.h"

double channel_ratio(const struct quantization *all, int64_t channel) {
    float weights = all->channel_scales ? all->channel_scales[channel] : all->weights.scale;
    if (all->rounding != ROUNDING_EVEN) return (double)all->input.scale * weights / all->output.scale;
    float product = all->input.scale * weights;
    return (float)(product / all->output.scale);
}

enum { SATURATING_SUM = 2048 }; /* goes past the output's range at any large ratio */

/* From about a quarter up, the steps could overflow unless the sum is limited first. */
static const double LARGE_RATIO = 0.249;

static void add_step(struct expr *chain, enum scalar_op op, int32_t constant) {
    with_integer(chain, op, chain->result, constant);
}

/* The last step shifts by at least one bit, so a ratio from a half up doubles the value before it. */
static void add_fixed_point_steps(struct expr *chain, const struct geometry *geometry, double ratio) {
    struct fixed_point fixed = fixed_point(ratio);
    bool magnifies = geometry->largest_ratio >= LARGE_RATIO, doubles = fixed.exponent >= 0;
    int32_t shift = doubles ? 0 : -fixed.exponent - 1;
    if (geometry->quantization.rounding == ROUNDING_SINGLE) {
        if (magnifies) add_step(chain, SCALAR_MUL, doubles ? 2 << fixed.exponent : 1);
        add_step(chain, SCALAR_MULTIPLY_FLOOR, fixed.multiplier);
        add_step(chain, SCALAR_SHIFT_TIES_UP, shift);
        return;
    }
    if (magnifies) add_step(chain, SCALAR_MUL, doubles ? 1 << fixed.exponent : 1);
    add_step(chain, SCALAR_MULTIPLY_HIGH, fixed.multiplier);
    if (magnifies) add_step(chain, SCALAR_MUL, doubles ? 2 : 1);

    /* The two roundings differ only below zero, which a relu cuts off. */
    bool keeps_negatives = geometry->output_bounds.least < geometry->quantization.output.zero_point;
    add_step(chain, keeps_negatives ? SCALAR_SHIFT_TIES_AWAY : SCALAR_SHIFT_TIES_UP, shift);
}

struct expr requantisation(const struct geometry *geometry, int64_t channel) {
    const struct quantization *quantization = &geometry->quantization;
    struct expr chain = {.terms = {{.is_integer = true}}};
    if (!is_integer(quantization) || has_raw_output(quantization) || geometry->reduction != REDUCE_PRODUCTS)
        return chain;
    double ratio = channel_ratio(quantization, channel);
    if (ratio > LARGEST_RATIO) ratio = LARGEST_RATIO;
    if (geometry->largest_ratio >= LARGE_RATIO) {
        add_step(&chain, SCALAR_LARGER, ratio >= LARGE_RATIO ? -SATURATING_SUM : -INT32_MAX);
        add_step(&chain, SCALAR_SMALLER, ratio >= LARGE_RATIO ? SATURATING_SUM : INT32_MAX);
    }
    if (quantization->rounding == ROUNDING_EVEN)
        add_step(&chain, SCALAR_SCALE, float_bits((float)ratio));
    else
        add_fixed_point_steps(&chain, geometry, ratio);
    return chain;
}
