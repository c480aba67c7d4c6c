/* The table of scalar ops. A row has all that convgen knows of an op: its name, its reference value, and how generated
 * code computes it. */
#ifndef CONVGEN_EXPR_SCALAR_OP_H
#define CONVGEN_EXPR_SCALAR_OP_H

#include "expr/expr.h"
#include "target/instruction.h"

enum { MAX_SCALAR_OPS = 128, MAX_OP_PARAMETERS = MAX_ARGUMENTS - 1 };

enum scalar_trait {
    IS_ACTIVATION = 1, /* a spec may name it; its arguments after the first are constants, its parameters */
    ONLY_CLAMPS = 2,
    IS_BOUNDED = 4,  /* it shrinks large sums, but not their errors */
    COMPARES = 8,    /* its result is a bool */
    DIVIDES = 16,    /* among constants, its second argument may not be the integer 0 */
    IS_SPEC_OP = 32, /* a network's spec may name it; all its arguments are tensors */
};

struct scalar_op_row {
    const char *name;
    int arity;
    unsigned traits;

    /* The reference values. The second, if there is one, is for integer arguments. */
    double (*real)(const double *x);
    int64_t (*integer)(const int64_t *x);

    /* Vector code is one instruction, or else the formula, which appends simpler terms and gives the last. An op with
     * neither is only for integers. */
    enum opcode opcode;
    int (*formula)(struct expr *expr, const int *x);

    const char *in_c; /* for code that takes an element at a time, with $a, $b and $c for the arguments; or NULL */

    const char *wrapping_c; /* the same for a model's own integers, where that differs */
    const char *alias;
    struct {
        const char *name;
        float otherwise; /* a NaN if it must be given */
    } parameters[MAX_OP_PARAMETERS];
};

const struct scalar_op_row *scalar_row(enum scalar_op op);
int count_scalar_ops(void);

/* SCALAR_NONE if no op has that name. */
enum scalar_op find_scalar_op(const char *name);

static inline const char *scalar_name(enum scalar_op op) {
    return scalar_row(op)->name;
}

static inline bool has_trait(enum scalar_op op, enum scalar_trait trait) {
    return scalar_row(op)->traits & trait;
}

/* V_LOAD, which is 0, computes nothing. */
static inline bool is_instruction(enum scalar_op op) {
    return scalar_row(op)->opcode != V_LOAD;
}

#endif
