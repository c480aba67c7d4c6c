#include "tools/check/reading.h"

#include <math.h>

struct window_taps {
    const struct reading *reading;
    const struct operands *operands;
    const struct spot *spot;
    int64_t first_channel; /* of its group's inputs */
    double sum, bulk, most;
    int64_t inside, padded; /* taps on the input, and on the input or the padding */
};

struct reading right_reading(const struct geometry *geometry) {
    enum rounding rounding = geometry->quantization.rounding;
    bool averages_away = geometry->reduction == REDUCE_AVERAGE && rounding != ROUNDING_EVEN;
    return (struct reading){.geometry = *geometry, .rounding = averages_away ? WAY_AWAY : (enum rounding_way)rounding};
}

struct spot nth_spot(const struct geometry *geometry, int64_t number) {
    struct spot spot = {.channel = take_digit(&number, geometry->groups * geometry->group_outputs)};
    for (int i = geometry->rank - 1; i >= 0; i--) spot.at[i] = take_digit(&number, geometry->axes[i].output);
    spot.image = number;
    return spot;
}

static int64_t shuffled(const struct axis_order *shuffle, int64_t offset) {
    int64_t moved = shuffle->sizes.rank ? 0 : offset;
    for (int i = shuffle->sizes.rank - 1; i >= 0; i--)
        moved += take_digit(&offset, shuffle->sizes.sizes[i]) * shuffle->strides[i];
    return moved;
}

int64_t spot_offset(const struct reading *reading, const struct spot *spot) {
    const struct geometry *geometry = &reading->geometry;
    int64_t offset = spot->image * geometry->output.batch + spot->channel * geometry->output.channel;
    for (int i = 0; i < geometry->rank; i++) offset += spot->at[i] * geometry->output.spatial[i];
    return shuffled(&reading->output, offset);
}

/* As stored. A pixel's offset of -1 is in the padding, and the channel is counted within its group. */
static double input_at(const struct window_taps *window, int64_t pixel, int64_t channel) {
    const struct reading *reading = window->reading;
    const struct geometry *geometry = &reading->geometry;
    if (pixel < 0) return 0;
    channel += window->first_channel;
    if (reading->reverses_channels) channel = geometry->groups * geometry->group_inputs - 1 - channel;
    return element_at(window->operands->input, geometry->quantization.input.type,
                      shuffled(&reading->input, pixel + channel * geometry->input.channel));
}

static void add_term(struct window_taps *window, double term) {
    window->sum += term;
    window->bulk += fabs(term);
}

static void add_products(struct window_taps *window, int64_t input, int64_t weight) {
    const struct geometry *geometry = &window->reading->geometry;
    const struct element_type *xs = &geometry->quantization.input, *ws = &geometry->quantization.weights;
    for (int64_t i = 0; i < geometry->group_inputs; i++) {
        int64_t offset = shuffled(&window->reading->weights, weight + i * geometry->weights.input);
        double w = element_at(window->operands->weights, ws->type, offset);
        add_term(window, (input_at(window, input, i) - xs->zero_point) * (w - ws->zero_point));
    }
}

static void add_tap(struct window_taps *window, int64_t input, int64_t weight, bool overhangs) {
    const struct geometry *geometry = &window->reading->geometry;
    window->inside += input >= 0;
    window->padded += !overhangs;
    if (input < 0 && (overhangs || !window->reading->pads_with_zero)) return;
    if (geometry->reduction == REDUCE_PRODUCTS) {
        add_products(window, input, weight);
        return;
    }
    double x = input_at(window, input, 0);
    if (x > window->most || isnan(x)) window->most = x;
    add_term(window, x - geometry->quantization.input.zero_point);
}

static int64_t source_of(const struct reading *reading, int64_t position, int64_t size) {
    if (!reading->mirrors_edge) return border_source(reading->geometry.border, position, size);
    int64_t within = floor_mod(position, 2 * size);
    return within < size ? within : 2 * size - 1 - within;
}

static void walk_taps_from(struct window_taps *window, int index, int64_t input, int64_t weight, bool overhangs) {
    const struct reading *reading = window->reading;
    const struct geometry *geometry = &reading->geometry;
    if (index == geometry->rank) {
        add_tap(window, input, weight, overhangs);
        return;
    }
    const struct axis *axis = &geometry->axes[index];
    for (int64_t tap = 0, output = window->spot->at[index]; tap < axis->kernel; tap++) {
        int64_t scaled = output + axis->before - tap * axis->dilation;
        if (geometry->transposed && scaled % axis->stride != 0) continue;
        int64_t position =
            geometry->transposed ? scaled / axis->stride : output * axis->stride - axis->before + tap * axis->dilation;
        int64_t source = source_of(reading, position, axis->input);
        int64_t stored = reading->flips >> index & 1 ? axis->kernel - 1 - tap : tap;
        walk_taps_from(window, index + 1,
                       input < 0 || source < 0 ? -1 : input + source * geometry->input.spatial[index],
                       weight + stored * geometry->weights.spatial[index],
                       overhangs || (!geometry->transposed && position >= axis->input + max64(0, axis->after)));
    }
}

static double rounded(double value, enum rounding_way way) {
    switch (way) {
    case WAY_AWAY: return round(value);
    case WAY_UP: return floor(value + 0.5);
    case WAY_TOWARDS_ZERO: return trunc(value);
    case WAY_DOWN: return floor(value);
    default: return nearbyint(value);
    }
}

static double average(const struct window_taps *window) {
    const struct reading *reading = window->reading;
    const struct geometry *geometry = &reading->geometry;
    double divisor =
        reading->divides_by_kernel ? 1 : (double)(geometry->counts_padding ? window->padded : window->inside);
    for (int i = 0; i < geometry->rank && reading->divides_by_kernel; i++) divisor *= (double)geometry->axes[i].kernel;
    if (!is_integer(&geometry->quantization)) return window->sum / divisor;
    return rounded((window->sum + divisor * geometry->quantization.input.zero_point) / divisor, reading->rounding);
}

/* TFLite's multiplier and shift. A sum that is scaled past int32 leaves the output's range in any case. */
static double in_fixed_point(double sum, double ratio, bool rounds_twice) {
    struct fixed_point fixed = fixed_point(ratio);
    int right = fixed.exponent < 0 ? -fixed.exponent : 0;
    int64_t scaled = (int64_t)larger(smaller(ldexp(sum, fixed.exponent + right), INT32_MAX), -INT32_MAX);
    int64_t product = scaled * fixed.multiplier, one = (int64_t)1 << 31;
    if (rounds_twice) return round(ldexp((double)floor_div(product + one / 2, one), -right));
    return floor(ldexp((double)floor_div(product, one / 2), -right - 1) + 0.5);
}

static double requantised(const struct reading *reading, double sum, int64_t channel) {
    struct quantization all = reading->geometry.quantization;
    all.rounding = reading->rounding == WAY_EVEN ? ROUNDING_EVEN : ROUNDING_DOUBLE;
    double ratio = smaller(channel_ratio(&all, channel), INT32_MAX);
    if (reading->rounding <= WAY_SINGLE) return in_fixed_point(sum, ratio, reading->rounding == WAY_DOUBLE);
    return rounded(reading->rounding == WAY_EVEN ? (float)sum * (float)ratio : sum * ratio, reading->rounding);
}

static double finished(const struct window_taps *window) {
    const struct geometry *geometry = &window->reading->geometry;
    const struct quantization *all = &geometry->quantization;
    double value = geometry->reduction == REDUCE_PRODUCTS ? window->sum
                   : geometry->reduction == REDUCE_MAX    ? window->most
                                                          : average(window);
    if (!is_integer(all)) return evaluate(&geometry->epilogue, (const double[MAX_OPERANDS]){value});
    if (has_raw_output(all)) return value;
    if (geometry->reduction == REDUCE_PRODUCTS)
        value = requantised(window->reading, value, window->spot->channel) + all->output.zero_point;
    return larger(smaller(value, geometry->output_bounds.most), geometry->output_bounds.least);
}

double read_output(const struct reading *reading, const struct operands *operands, const struct spot *spot,
                   double *bulk) {
    const struct geometry *geometry = &reading->geometry;
    int64_t group = spot->channel / geometry->group_outputs, output = spot->channel % geometry->group_outputs;
    struct window_taps window = {reading, operands, spot, group * geometry->group_inputs, .most = -INFINITY};
    if (geometry->has_bias && operands->bias)
        add_term(&window, element_at(operands->bias, bias_type(&geometry->quantization), spot->channel));
    walk_taps_from(&window, 0, spot->image * geometry->input.batch,
                   group * geometry->weights.group + output * geometry->weights.output, false);
    if (bulk) *bulk = geometry->reduction == REDUCE_PRODUCTS ? window.bulk : 0;
    return finished(&window);
}
