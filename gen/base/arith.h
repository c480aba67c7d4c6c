/* Integer arithmetic on sizes and coordinates. */
#ifndef CONVGEN_BASE_ARITH_H
#define CONVGEN_BASE_ARITH_H

#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline double smaller(double a, double b) {
    return a < b ? a : b;
}

static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline int64_t clamp64(int64_t value, int64_t low, int64_t high) {
    return min64(max64(value, low), high);
}

/* The frameworks' formulas round down below zero too, where C's division rounds up. `divisor` is positive. */
static inline int64_t floor_div(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

static inline int64_t floor_mod(int64_t value, int64_t divisor) {
    return value - floor_div(value, divisor) * divisor;
}

static inline int64_t ceil_div(int64_t value, int64_t divisor) {
    return -floor_div(-value, divisor);
}

static inline int64_t round_up(int64_t value, int64_t multiple) {
    return ceil_div(value, multiple) * multiple;
}

static inline int64_t gcd64(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Of two positive numbers. */
static inline int64_t lcm64(int64_t a, int64_t b) {
    return max64(1, a * (b / max64(1, gcd64(a, b))));
}

/* Splits off the least significant digit of a number in mixed bases. */
static inline int64_t take_digit(int64_t *number, int64_t base) {
    if (base == 1) return 0;
    int64_t digit = *number % base;
    *number /= base;
    return digit;
}

/* The product of two sizes. It stops at INT64_MAX, so that one limit check can follow any number of factors. */
static inline int64_t saturating_mul(int64_t a, int64_t b) {
    return b != 0 && a > INT64_MAX / b ? INT64_MAX : a * b;
}

#endif
