/* The reference values of the scalar ops on integers. Each takes its arguments as a list. Results wrap round, as they
 * do in the runtimes. A divisor of 0 gives 0. */
#ifndef CONVGEN_EXPR_INTEGER_VALUES_H
#define CONVGEN_EXPR_INTEGER_VALUES_H

#include <stdint.h>

typedef int64_t integer_value(const int64_t *x);

integer_value integer_add, integer_sub, integer_mul, integer_pow, integer_neg, integer_abs, integer_min, integer_max;
integer_value integer_sign, integer_square, integer_squared_difference;
integer_value integer_equal, integer_not_equal, integer_less, integer_less_equal, integer_greater,
    integer_greater_equal;
integer_value integer_and, integer_or, integer_xor, integer_not, integer_where, integer_bitwise_and, integer_bitwise_or,
    integer_bitwise_xor, integer_shift_down;

/* C's quotient and remainder round towards zero, and Python's round down. */
integer_value integer_div, integer_remainder, integer_floor_div, integer_mod;

/* a * b / 2^c to the nearest, with ties up. The arguments are int32. */
integer_value integer_rescale;

/* The same for a * 256 + b, with a multiplier in the lower 16 bits of c, and the shift above those. */
integer_value integer_rescale_wide;

/* As V_MULTIPLY_HIGH, V_MULTIPLY_FLOOR, V_ROUND_UP, V_ROUND_AWAY and V_SCALE in target/instruction.h. */
integer_value integer_multiply_high, integer_multiply_floor, integer_shift_ties_up, integer_shift_ties_away,
    integer_scale;

#endif
