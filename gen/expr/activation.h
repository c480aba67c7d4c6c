/* An activation as a spec names it: a scalar op of one variable, with the values of its parameters. */
#ifndef CONVGEN_EXPR_ACTIVATION_H
#define CONVGEN_EXPR_ACTIVATION_H

#include "base/words.h"
#include "expr/evaluate.h"

struct activation {
    enum scalar_op op;
    float parameters[MAX_OP_PARAMETERS];
};

/* Every name and alias. */
struct activation_words {
    struct word list[2 * MAX_SCALAR_OPS + 1];
};

struct activation_words activation_words(void);

/* With the parameters that it has where none are given. */
struct activation default_activation(enum scalar_op op);

static inline bool only_clamps(const struct activation *activation) {
    return has_trait(activation->op, ONLY_CLAMPS);
}

/* Applies it to the expression's result. */
void append_activation(struct expr *expr, const struct activation *activation);
struct expr expr_of_activation(const struct activation *activation);

/* The activation that the expression ends with, or none. The second also takes it off. */
struct activation last_activation(const struct expr *expr);
struct activation take_activation(struct expr *expr);

#endif
