/* A softmax over rows that lie end to end. Its function takes its tensors and a range of the rows. */
#ifndef CONVGEN_KERNEL_LOOPS_SOFTMAX_H
#define CONVGEN_KERNEL_LOOPS_SOFTMAX_H

#include "cwriter/unit.h"
#include "kernel/tensor_ref.h"

struct softmax_rows {
    int64_t rows, length;
    float beta;
    enum rounding rounding;
};

void define_softmax(struct unit *unit, const struct softmax_rows *softmax, const struct step_refs *refs);

#endif
