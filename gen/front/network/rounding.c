#include "front/network/rounding.h"

#include "base/arith.h"

#include <math.h>

float scale_of(const struct coding *coding) {
    return coding->scale > 0 ? coding->scale : 1;
}

int64_t whole_steps(float value, float scale, enum rounding rounding) {
    float steps = fminf(fmaxf(value / scale, -0x1p31F), 0x1p31F);
    return (int64_t)(rounding == ROUNDING_EVEN ? steps - remainderf(steps, 1) : roundf(steps));
}

int32_t stored_as(const struct coding *coding, float value, enum rounding rounding) {
    int64_t stored = whole_steps(value, scale_of(coding), rounding) + coding->zero_point;
    return (int32_t)clamp64(stored, type_least(coding->type), type_most(coding->type));
}
