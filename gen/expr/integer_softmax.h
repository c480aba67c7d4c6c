/* The numbers with which a softmax of bytes is computed in integers. */
#ifndef CONVGEN_EXPR_INTEGER_SOFTMAX_H
#define CONVGEN_EXPR_INTEGER_SOFTMAX_H

#include "base/element_type.h"

enum { SOFTMAX_SHIFT = 40, TOTAL_WHOLE_BITS = 12 };

/* An output is its exponential's share of the row's total, times factor / 2^SOFTMAX_SHIFT. In TFLite's form the
 * exponentials have 31 bits of fraction, the total has TOTAL_WHOLE_BITS fewer, and the outputs are `dropped_bits`
 * shorter. */
struct integer_softmax {
    bool is_tflites;
    int dropped_bits;
    int32_t exponentials[BYTE_VALUES]; /* of each distance below the largest input */
    int64_t factor;
};

struct integer_softmax integer_softmax(const struct element_type *input, const struct element_type *output, float beta,
                                       enum rounding rounding);

/* What an exponential adds to its row's total; and its output, less the zero point. */
int64_t softmax_addend(const struct integer_softmax *how, int distance);
int64_t softmax_share(const struct integer_softmax *how, int distance, int64_t total);

#endif
