#include "base/element_type.h"

struct fixed_point fixed_point(double ratio) {
    const struct fixed_point nothing = {1 << 30, -32}; /* it rounds every sum to 0 */
    int exponent = 0;
    for (; ratio >= 1; exponent++) ratio /= 2;
    for (; ratio < 0.5 && exponent > -33; exponent--) ratio *= 2;
    int64_t multiplier = (int64_t)(ratio * 0x1p31 + 0.5);
    if (multiplier > INT32_MAX) {
        multiplier /= 2;
        exponent++;
    }
    return exponent < -31 ? nothing : (struct fixed_point){(int32_t)multiplier, exponent};
}
