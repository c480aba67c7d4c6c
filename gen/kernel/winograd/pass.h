/* A pass: one of Winograd's transforms along one axis, for many channels and lines at once. */
#ifndef CONVGEN_KERNEL_WINOGRAD_PASS_H
#define CONVGEN_KERNEL_WINOGRAD_PASS_H

#include "kernel/write/copy.h"

enum { ABSENT = INT32_MIN, PASS_LOOPS = 2 };

enum pass_kind {
    PASS_INPUTS,   /* from inputs to points */
    PASS_PRODUCTS, /* from points to sums */
    PASS_OUTPUTS,  /* the same, and then the bias and the activation */
};

struct transform_pass {
    enum pass_kind kind;
    struct winograd_variant variant;
    struct address from, to, bias;
    int64_t sources[MAX_POINTS], results[MAX_POINTS]; /* offsets from `from` and `to`; an ABSENT source is 0 */
    struct copy_axis loops[PASS_LOOPS];               /* outermost first */
    int64_t channels;                                 /* side by side on both ends */
    bool in_place;                                    /* `to` is `from` */
};

static inline int pass_results(const struct transform_pass *pass) {
    return pass->kind == PASS_INPUTS ? variant_points(pass->variant) : pass->variant.outputs;
}

/* These define a function, unless the unit has it, and call it. */
void call_pass(struct function *caller, struct transform_pass pass);
void call_copy(struct function *caller, struct copy copy);

#endif
