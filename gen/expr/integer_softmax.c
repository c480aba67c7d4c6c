#include "expr/integer_softmax.h"

#include "base/arith.h"
#include "expr/fixed_functions.h"
#include "expr/quantised.h"

#include <math.h>

/* A distance is scaled to 5 whole bits. One that would not fit those counts for nothing. */
static struct integer_softmax tflite_softmax(double step, int output_bits) {
    struct integer_softmax how = {.is_tflites = true, .dropped_bits = 31 - output_bits};
    struct fixed_point ratio = fixed_point(smaller(ldexp(step, 26), INT32_MAX));
    for (int i = 0; i < BYTE_VALUES && i <= ldexp(31, 26 - ratio.exponent); i++)
        how.exponentials[i] = (int32_t)fixed_exponential(fixed_product(-i, ratio), 5);
    return how;
}

struct integer_softmax integer_softmax(const struct element_type *input, const struct element_type *output, float beta,
                                       enum rounding rounding) {
    enum { ONE = 1 << 20 };
    int bits = output->type == TYPE_INT16 ? 16 : 8;
    if (rounding != ROUNDING_EVEN && fabsf(ldexpf(output->scale, bits) - 1) < 1e-3F)
        return tflite_softmax((double)beta * input->scale, bits);
    struct integer_softmax how = {.factor = llround(ldexp(smaller(1.0 / scale_of(output), ONE), SOFTMAX_SHIFT))};
    for (int i = 0; i < BYTE_VALUES; i++)
        how.exponentials[i] = (int32_t)lround(ONE * exp(-(double)beta * input->scale * i));
    return how;
}

int64_t softmax_addend(const struct integer_softmax *how, int distance) {
    return rounded_shift(how->exponentials[distance], how->is_tflites ? TOTAL_WHOLE_BITS : 0);
}

int64_t softmax_share(const struct integer_softmax *how, int distance, int64_t total) {
    const int64_t one = (int64_t)1 << 31;
    if (!how->is_tflites) return rounded_shift(how->exponentials[distance] * (how->factor / total), SOFTMAX_SHIFT);
    int whole_bits = 0;
    while (total >> (whole_bits + 32 - TOTAL_WHOLE_BITS)) whole_bits++;
    int64_t reciprocal = fixed_reciprocal((total << TOTAL_WHOLE_BITS >> whole_bits) - one);
    return rounded_shift(rounded_shift(reciprocal * how->exponentials[distance], 31), whole_bits + how->dropped_bits);
}
