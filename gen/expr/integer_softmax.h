/* The numbers with which a softmax of bytes is computed in integers. */
#ifndef CONVGEN_EXPR_INTEGER_SOFTMAX_H
#define CONVGEN_EXPR_INTEGER_SOFTMAX_H

#include "base/element_type.h"

enum { BYTE_VALUES = 256, SOFTMAX_SHIFT = 40 };

/* An output is its exponential's share of the row's total, times factor / 2^SOFTMAX_SHIFT. */
struct integer_softmax {
    int32_t exponentials[BYTE_VALUES]; /* of each distance below the largest input */
    int64_t factor;
};

struct integer_softmax integer_softmax(const struct element_type *input, const struct element_type *output, float beta);

#endif
