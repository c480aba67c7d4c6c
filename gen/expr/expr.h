/* An expression says how one element of a result follows from one element of each of a few operands. It is a list of
 * terms, each a constant or a scalar op on earlier terms, so it has no loops and no branches. Elementwise nodes,
 * activations, requantisation and the epilogues of kernels are all expressions.
 *
 * A term is known by its index. The first MAX_OPERANDS indices stand for the operands, so an expression that is all
 * zeros gives its first operand as it is. */
#ifndef CONVGEN_EXPR_EXPR_H
#define CONVGEN_EXPR_EXPR_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_OPERANDS = 3, MAX_ARGUMENTS = 3, MAX_TERMS = 128 };

/* The rows of the table in expr/scalar_op.c that other code names. More rows follow, which are found by name. */
enum scalar_op {
    SCALAR_NONE, /* as a term, an operand */
    SCALAR_RELU,
    SCALAR_RELU6,
    SCALAR_SIGMOID,
    SCALAR_TANH,
    SCALAR_HARD_SWISH,
    SCALAR_SILU,
    SCALAR_LEAKY_RELU,
    SCALAR_CLIP,
    SCALAR_HARD_SIGMOID,
    SCALAR_CONSTANT,
    SCALAR_ADD,
    SCALAR_SUB,
    SCALAR_MUL,
    SCALAR_DIV,
    SCALAR_PRELU,
    SCALAR_INTERPOLATE,
    SCALAR_FMA,
    SCALAR_SMALLER,
    SCALAR_LARGER,
    SCALAR_TRUNCATE,
    SCALAR_POWER_OF_TWO,
    SCALAR_EXPONENT_FIELD,
    SCALAR_FLOOR,
    SCALAR_SQRT,
    SCALAR_LESS,
    SCALAR_EQUAL,
    SCALAR_WHERE,
    SCALAR_NOT_EQUAL,
    SCALAR_MAX,
    SCALAR_MIN,
    SCALAR_EXP,
    SCALAR_LOG,
    SCALAR_POW,
    SCALAR_RSQRT,
    SCALAR_SQUARED_DIFFERENCE,
    SCALAR_TO_FLOAT,
    SCALAR_TO_INTEGER,
    SCALAR_TO_NEAREST,
    SCALAR_ROUND_EVEN,
    SCALAR_ROUND_AWAY,
    SCALAR_RESCALE,
    SCALAR_MULTIPLY_HIGH,
    SCALAR_MULTIPLY_FLOOR,
    SCALAR_SHIFT_TIES_UP,
    SCALAR_SHIFT_TIES_AWAY,
    SCALAR_SCALE,
    SCALAR_SHIFT_DOWN,
    SCALAR_RESCALE_WIDE,
    SCALAR_BITWISE_AND,
    SCALAR_FIXED_SIGMOID,
    SCALAR_FIXED_TANH,
    SCALAR_FIXED_HARD_SWISH,
    SCALAR_FIXED_RSQRT,
};

struct term {
    uint8_t op;
    bool is_integer; /* its value is an int32, or else a float32 */
    union {
        uint8_t arguments[MAX_ARGUMENTS];
        float real;
        int32_t whole;
    };
};

/* What an expression's operands and its result are. */
enum domain {
    REAL_NUMBERS,      /* that the elements stand for */
    STORED_VALUES,     /* whatever they stand for; no integer in it overflows */
    WRAPPING_INTEGERS, /* the same, but they are a model's own integers, which may overflow or be divided by 0 */
};

struct expr {
    enum domain domain;
    int count;  /* of the terms after the operands */
    int result; /* terms that it does not depend on are ignored */
    struct term terms[MAX_TERMS];
};

static inline int end_of_terms(const struct expr *expr) {
    return MAX_OPERANDS + expr->count;
}

static inline bool is_identity(const struct expr *expr) {
    return expr->result == 0;
}

static inline bool is_constant_term(const struct expr *expr, int term) {
    return expr->terms[term].op == SCALAR_CONSTANT;
}

/* Each of these appends a term, makes it the result, and gives its index. A term has the type of its first argument,
 * unless its op is a conversion. */
int real_constant(struct expr *expr, float value);
int integer_constant(struct expr *expr, int32_t value);
int unary(struct expr *expr, enum scalar_op op, int a);
int binary(struct expr *expr, enum scalar_op op, int a, int b);
int ternary(struct expr *expr, enum scalar_op op, int a, int b, int c);

/* op(constant, a) for floats, and op(a, constant) for integers. */
int with_real(struct expr *expr, enum scalar_op op, float constant, int a);
int with_integer(struct expr *expr, enum scalar_op op, int a, int32_t constant);

/* It lets a NaN through. An infinite bound takes no term. */
int clamp_real(struct expr *expr, int a, float min, float max);

/* By Horner's rule. The factor of the highest power comes first. */
int polynomial(struct expr *expr, int x, const float *factors, int count);

/* One op on the first operands, in their order. */
struct expr expr_of_op(enum scalar_op op);

/* The start of an expression on stored values, all of whose operands are integers. */
struct expr integer_expr(enum domain domain);

#endif
