/* From real numbers to the integers that stand for them. */
#ifndef CONVGEN_FRONT_NETWORK_ROUNDING_H
#define CONVGEN_FRONT_NETWORK_ROUNDING_H

#include "base/element_type.h"

/* An element type without a scale counts in ones. */
float scale_of(const struct element_type *element_type);

/* The quotient in float32, rounded. It stops at 2^31 either way, and a NaN gives the least. */
int64_t whole_steps(float value, float scale, enum rounding rounding);

/* It saturates. */
int32_t stored_as(const struct element_type *element_type, float value, enum rounding rounding);

#endif
