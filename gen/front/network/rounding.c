#include "front/network/rounding.h"

#include "base/arith.h"

#include <math.h>

float scale_of(const struct element_type *element_type) {
    return element_type->scale > 0 ? element_type->scale : 1;
}

int64_t whole_steps(float value, float scale, enum rounding rounding) {
    float steps = fminf(fmaxf(value / scale, -0x1p31F), 0x1p31F);
    return (int64_t)(rounding == ROUNDING_EVEN ? steps - remainderf(steps, 1) : roundf(steps));
}

int32_t stored_as(const struct element_type *element_type, float value, enum rounding rounding) {
    int64_t stored = whole_steps(value, scale_of(element_type), rounding) + element_type->zero_point;
    return (int32_t)clamp64(stored, type_least(element_type->type), type_most(element_type->type));
}
