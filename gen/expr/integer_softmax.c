#include "expr/integer_softmax.h"

#include "base/arith.h"
#include "expr/quantised.h"

#include <math.h>

struct integer_softmax integer_softmax(const struct element_type *input, const struct element_type *output,
                                       float beta) {
    enum { ONE = 1 << 20 };
    struct integer_softmax how = {.factor = llround(ldexp(smaller(1.0 / scale_of(output), ONE), SOFTMAX_SHIFT))};
    for (int i = 0; i < BYTE_VALUES; i++)
        how.exponentials[i] = (int32_t)lround(ONE * exp(-(double)beta * input->scale * i));
    return how;
}
