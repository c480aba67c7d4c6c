#include "expr/integer_values.h"

#include "base/arith.h"

#include <math.h>
#include <string.h>

static int64_t negated(int64_t a) {
    return (int64_t)(0 - (uint64_t)a);
}

static int64_t shifted(int64_t value, int64_t bits) {
    return floor_div(value, (int64_t)1 << bits);
}

/* Whether C's quotient is one above Python's. */
static int rounds_up(const int64_t *x) {
    return integer_remainder(x) != 0 && (x[0] < 0) != (x[1] < 0);
}

/* A divisor of -1 is taken apart, since the least integer's quotient overflows. */
/* clang-format off */
#define VALUE(name, value) int64_t integer_##name(const int64_t *x) { return (int64_t)(value); }

VALUE(add, (uint64_t)x[0] + (uint64_t)x[1])
VALUE(sub, (uint64_t)x[0] - (uint64_t)x[1])
VALUE(mul, (uint64_t)x[0] * (uint64_t)x[1])
VALUE(neg, negated(x[0]))
VALUE(abs, x[0] < 0 ? negated(x[0]) : x[0])
VALUE(min, min64(x[0], x[1]))
VALUE(max, max64(x[0], x[1]))
VALUE(equal, x[0] == x[1])
VALUE(less, x[0] < x[1])
VALUE(greater, x[0] > x[1])
VALUE(not, x[0] == 0)
VALUE(not_equal, x[0] != x[1])
VALUE(less_equal, x[0] <= x[1])
VALUE(greater_equal, x[0] >= x[1])
VALUE(and, x[0] && x[1])
VALUE(or, x[0] || x[1])
VALUE(xor, !x[0] != !x[1])
VALUE(where, x[0] ? x[1] : x[2])
VALUE(sign, (x[0] > 0) - (x[0] < 0))
VALUE(square, (uint64_t)x[0] * (uint64_t)x[0])
VALUE(squared_difference, integer_square((const int64_t[]){integer_sub(x)}))
VALUE(bitwise_and, x[0] & x[1])
VALUE(bitwise_or, x[0] | x[1])
VALUE(bitwise_xor, x[0] ^ x[1])
VALUE(shift_down, shifted(x[0], x[1]))
VALUE(div, x[1] == 0 ? 0 : x[1] == -1 ? negated(x[0]) : x[0] / x[1])
VALUE(remainder, x[1] == 0 || x[1] == -1 ? 0 : x[0] % x[1])
VALUE(floor_div, integer_div(x) - rounds_up(x))
VALUE(mod, integer_remainder(x) + (rounds_up(x) ? x[1] : 0))
VALUE(rescale, shifted(shifted(x[0] * x[1], x[2] - 1) + 1, 1))
VALUE(rescale_wide, integer_rescale((const int64_t[]){x[0] * 256 + x[1], x[2] & 0xFFFF, (x[2] >> 16) + 1}))
VALUE(multiply_high, shifted(x[0] * x[1] + (1 << 30), 31))
VALUE(multiply_floor, shifted(x[0] * x[1], 31))
VALUE(shift_ties_up, shifted(shifted(x[0], x[1]) + 1, 1))
VALUE(shift_ties_away, shifted(shifted(x[0] - (x[0] < 0), x[1]) + 1, 1))
/* clang-format on */

int64_t integer_pow(const int64_t *x) {
    uint64_t result = 1, base = (uint64_t)x[0];
    for (int64_t exponent = x[1]; exponent > 0; exponent /= 2, base *= base)
        if (exponent % 2) result *= base;
    return (int64_t)result;
}

int64_t integer_scale(const int64_t *x) {
    int32_t bits = (int32_t)x[1];
    float scale = 0;
    memcpy(&scale, &bits, sizeof scale);
    float product = (float)x[0] * scale;
    return (int64_t)(product - remainderf(product, 1));
}
