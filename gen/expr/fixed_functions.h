/* TFLite's functions in fixed point, to the bit. They are only ever computed here, to fill tables. */
#ifndef CONVGEN_EXPR_FIXED_FUNCTIONS_H
#define CONVGEN_EXPR_FIXED_FUNCTIONS_H

#include "base/element_type.h"
#include "expr/integer_values.h"

/* Each takes a byte less its zero point, and then the bits of the input's scale and of the output's. It gives the
 * output less its zero point, which may be out of range. */
integer_value fixed_sigmoid, fixed_tanh, fixed_hard_swish, fixed_rsqrt;

/* e^x with 31 bits of fraction, for an x up to 0 that has `whole_bits` before its point. */
int64_t fixed_exponential(int64_t x, int whole_bits);

/* 1 / (1 + x) for an x from 0 to 1. Both have 31 bits of fraction. */
int64_t fixed_reciprocal(int64_t x);

/* x times the ratio, rounded twice. */
int64_t fixed_product(int64_t x, struct fixed_point ratio);

/* x / 2^bits to the nearest, with ties away from zero. */
int64_t rounded_shift(int64_t x, int bits);

#endif
