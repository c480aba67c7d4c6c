#include "expr/fixed_functions.h"

#include "base/arith.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const int64_t ONE = (int64_t)1 << 31;

static int64_t saturated(int64_t x, int bits) {
    return clamp64(x, -((int64_t)1 << (bits - 1)), ((int64_t)1 << (bits - 1)) - 1);
}

static int64_t doubled(int64_t x, int times) {
    return saturated(x * ((int64_t)1 << min64(times, 31)), 32);
}

/* Of two numbers, one of which has 31 bits of fraction. */
static int64_t times(int64_t a, int64_t b) {
    return saturated(floor_div(a * b + ONE / 2, ONE), 32);
}

static int64_t fraction(double real) {
    return llround(real * (double)ONE);
}

static float scale_from(int64_t bits) {
    int32_t word = (int32_t)bits;
    float scale = 0;
    memcpy(&scale, &word, sizeof scale);
    return scale;
}

int64_t rounded_shift(int64_t x, int bits) {
    if (bits <= 0 || bits > 62) return bits <= 0 ? x : 0;
    int64_t size = (imaxabs(x) + ((int64_t)1 << (bits - 1))) >> bits;
    return x < 0 ? -size : size;
}

int64_t fixed_product(int64_t x, struct fixed_point ratio) {
    return rounded_shift(times(doubled(x, (int)max64(ratio.exponent, 0)), ratio.multiplier), -ratio.exponent);
}

/* For an x from -1/4 to 0: four terms of the series around -1/8. */
static int64_t small_exponential(int64_t x) {
    int64_t d = x + ONE / 8, square = times(d, d), middle = fraction(exp(-0.125));
    int64_t higher = times(rounded_shift(times(square, square), 2) + times(square, d), fraction(1.0 / 3));
    return middle + times(middle, d + rounded_shift(higher + square, 1));
}

/* Each bit of the whole quarters in x gives one more factor. */
int64_t fixed_exponential(int64_t x, int whole_bits) {
    int64_t quarter = ONE >> (whole_bits + 2), rest = floor_mod(x, quarter) - quarter, quarters = (rest - x) / quarter;
    int64_t result = small_exponential(doubled(rest, whole_bits));
    for (int bit = 0; bit < whole_bits + 2; bit++)
        if (quarters >> bit & 1) result = times(result, fraction(exp(-ldexp(0.25, bit))));
    return x == 0 ? ONE - 1 : result;
}

/* 2 / (1 + x) with 29 bits of fraction, by three steps of Newton's method. */
static int64_t twice_reciprocal(int64_t x) {
    int64_t half = (x + ONE) / 2, r = fraction(12.0 / 17) + times(half, fraction(-8.0 / 17));
    for (int step = 0; step < 3; step++) r += doubled(times(r, ONE / 4 - times(half, r)), 2);
    return r;
}

int64_t fixed_reciprocal(int64_t x) {
    return doubled(twice_reciprocal(x), 1);
}

/* The byte's magnitude with 4 whole bits, or -1 where the function is taken to have reached its end. */
static int64_t magnitude_within_range(const int64_t *x) {
    struct fixed_point ratio = fixed_point(ldexp(scale_from(x[1]), 27));
    return (double)imaxabs(x[0]) >= floor(ldexp(15, 27 - ratio.exponent)) ? -1 : imaxabs(fixed_product(x[0], ratio));
}

int64_t fixed_sigmoid(const int64_t *x) {
    int64_t size = magnitude_within_range(x);
    if (size < 0) return x[0] <= 0 ? 0 : 256;
    int64_t upper = size == 0 ? ONE / 2 : fixed_reciprocal(fixed_exponential(-size, 4));
    return rounded_shift(x[0] < 0 ? ONE - 1 - upper : upper, 23);
}

int64_t fixed_tanh(const int64_t *x) {
    int64_t size = magnitude_within_range(x);
    if (size <= 0) return size == 0 ? 0 : x[0] <= 0 ? -128 : 128;
    int64_t result = rounded_shift(doubled(twice_reciprocal(fixed_exponential(-size, 5)) - ONE / 4, 2), 24);
    return x[0] < 0 ? -result : result;
}

/* The product with a ratio whose multiplier is cut to 16 bits, before any shift. */
static int64_t short_product(int64_t x, struct fixed_point ratio) {
    int64_t multiplier = saturated(((int64_t)ratio.multiplier + (1 << 15)) >> 16, 16);
    return floor_div(x * multiplier + (1 << 14), 1 << 15);
}

/* All in 16 bits. The gate runs from -1 to 1 as the input does from -3 to 3. */
int64_t fixed_hard_swish(const int64_t *x) {
    float fine_scale = scale_from(x[1]) / 128;
    struct fixed_point to_output = fixed_point(fine_scale / scale_from(x[2]));
    struct fixed_point to_gate = fixed_point(fine_scale / (3.0F / 32768));
    int64_t fine = x[0] * 128, gate = 0;
    if (to_gate.exponent > 0)
        gate = saturated(2 * short_product(saturated(doubled(fine, to_gate.exponent - 1), 16), to_gate), 16);
    else
        gate = rounded_shift(short_product(fine, to_gate), -to_gate.exponent);
    return rounded_shift((gate + 32768) / 2 * short_product(fine, to_output) / 32768, -to_output.exponent);
}

/* Of a whole number from 1 to 255, by five steps of Newton's method with 3 whole bits. */
static struct fixed_point reciprocal_root_of(int64_t number) {
    int shift = 11;
    int64_t r = ONE / 8;
    if (number == 1) return (struct fixed_point){INT32_MAX, 0};
    for (; number < ONE / 16; number *= 4) shift--;
    for (int step = 0; step < 5; step++)
        r = doubled(times(3 * ONE / 16, r) - times(number / 4, doubled(times(times(r, r), r), 6)), 3);
    return (struct fixed_point){(int32_t)doubled(times(r, fraction(sqrt(0.5))), (int)max64(-shift, 0)),
                                (int)min64(-shift, 0)};
}

int64_t fixed_rsqrt(const int64_t *x) {
    enum { FRACTION_BITS = 20 };
    if (x[0] <= 0) return INT16_MAX;
    struct fixed_point root = reciprocal_root_of(x[0]);
    struct fixed_point to_output = fixed_point(1.0 / (sqrtf(scale_from(x[1])) * scale_from(x[2])));
    root.exponent += FRACTION_BITS;
    to_output.exponent -= FRACTION_BITS;
    return fixed_product(fixed_product(1, root), to_output);
}
