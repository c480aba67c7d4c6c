/* What follows from an integer layer's scales and zero points. */
#include "base/arith.h"
#include "front/resolve/rules.h"

#include <inttypes.h>

static double magnitude(double value) {
    return value < 0 ? -value : value;
}

static double furthest_from_zero_point(const struct element_type *element_type) {
    return (double)max64(type_most(element_type->type) - element_type->zero_point,
                         element_type->zero_point - type_least(element_type->type));
}

static int64_t window_taps(const struct geometry *geometry) {
    int64_t taps = 1;
    for (int axis = 0; axis < geometry->rank; axis++) taps *= geometry->axes[axis].kernel;
    return taps;
}

/* The sum of the magnitudes of one output channel's baked weights. */
static double filter_weight(const struct geometry *geometry, int64_t channel) {
    const struct element_type *element_type = &geometry->quantization.weights;
    const struct weights_strides *strides = &geometry->weights;
    int64_t output = take_digit(&channel, geometry->group_outputs), taps = window_taps(geometry);
    double sum = 0;
    for (int64_t tap = 0; tap < taps; tap++) {
        int64_t at = channel * strides->group + output * strides->output, rest = tap;
        for (int axis = 0; axis < geometry->rank; axis++)
            at += take_digit(&rest, geometry->axes[axis].kernel) * strides->spatial[axis];
        for (int64_t input = 0; input < geometry->group_inputs; input++, at += strides->input)
            sum += magnitude(element_at(geometry->baked_weights, element_type->type, at) - element_type->zero_point);
    }
    return sum;
}

static double largest_sum(const struct geometry *geometry) {
    const struct quantization *all = &geometry->quantization;
    double input = furthest_from_zero_point(&all->input), largest = 0;
    if (!geometry->baked_weights)
        return input * furthest_from_zero_point(&all->weights) *
               (double)(window_taps(geometry) * geometry->group_inputs);
    for (int64_t channel = 0; channel < geometry->groups * geometry->group_outputs; channel++) {
        double bias = geometry->baked_bias ? element_at(geometry->baked_bias, TYPE_INT32, channel) : 0;
        double sum = magnitude(bias) + input * filter_weight(geometry, channel);
        if (sum > largest) largest = sum;
    }
    return largest;
}

static void resolve_products(struct geometry *geometry, struct warnings *warnings) {
    const struct quantization *all = &geometry->quantization;
    int64_t ratios = has_raw_output(all) ? 0 : all->channel_scales ? geometry->groups * geometry->group_outputs : 1;
    for (int64_t channel = 0; channel < ratios; channel++)
        if (channel_ratio(all, channel) > geometry->largest_ratio)
            geometry->largest_ratio = channel_ratio(all, channel);
    double sum = largest_sum(geometry);
    if (sum > INT32_MAX)
        add_warning(
            warnings,
            "a sum could overflow int32: with the most extreme %s it reaches %.0f, and the result is then wrong",
            geometry->baked_weights ? "input" : "input and weights", sum);
}

bool resolve_integers(const struct layer *layer, struct geometry *geometry, struct warnings *warnings,
                      convgen_error *error) {
    if (geometry->reduction == REDUCE_PRODUCTS) resolve_products(geometry, warnings);
    return geometry->reduction != REDUCE_AVERAGE || window_taps(geometry) < MAX_AVERAGED ||
           REFUSE(error, "%s: an integer average of %" PRId64 " values could overflow; the most is %d",
                  layer->spellings[KEY_KERNEL], window_taps(geometry), MAX_AVERAGED - 1);
}
