/* Element types, which say how integers stand for real numbers; a layer's quantization; and fixed-point ratios. */
#ifndef CONVGEN_BASE_ELEMENT_TYPE_H
#define CONVGEN_BASE_ELEMENT_TYPE_H

#include "base/type.h"

#include <stdbool.h>

/* How a stored value stands for a real one: scale * (stored - zero point). A scale that was not given is 0. */
struct element_type {
    enum type type;
    float scale;
    int32_t zero_point;
};

static inline bool same_element_type(const struct element_type *a, const struct element_type *b) {
    return a->type == b->type && a->scale == b->scale && a->zero_point == b->zero_point;
}

static inline struct element_type plain_type(enum type type) {
    return (struct element_type){.type = type};
}

/* Whether it stands for itself. A pad gives its integers a scale of 1. */
static inline bool is_plain_integer(const struct element_type *type) {
    return !is_float_type(type->type) && type->zero_point == 0 &&
           (type->scale == 0 || (type->type == TYPE_INT32 && type->scale == 1));
}

/* TFLite's two ways, in integers, and ONNX's: in float32, with ties to even. */
enum rounding { ROUNDING_DOUBLE, ROUNDING_SINGLE, ROUNDING_EVEN };

/* All zeros in a float32 layer. */
struct quantization {
    struct element_type input, weights, output;
    float *channel_scales; /* of the weights, if each output channel has its own */
    enum rounding rounding;
};

static inline bool is_integer(const struct quantization *quantization) {
    return quantization->input.type != TYPE_FLOAT32;
}

static inline bool has_raw_output(const struct quantization *quantization) {
    return quantization->output.type == TYPE_INT32;
}

static inline enum type bias_type(const struct quantization *quantization) {
    return is_integer(quantization) ? TYPE_INT32 : TYPE_FLOAT32;
}

/* TFLite's form of a ratio: multiplier * 2^(exponent - 31), with a multiplier of 31 bits. */
struct fixed_point {
    int32_t multiplier;
    int exponent;
};

struct fixed_point fixed_point(double ratio);

#endif
