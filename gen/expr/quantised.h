/* From expressions on real numbers to expressions on the integers that stand for them. Each framework's rounding is
 * decided here, as terms, so whatever evaluates or prints the result needs to know of no scale. */
#ifndef CONVGEN_EXPR_QUANTISED_H
#define CONVGEN_EXPR_QUANTISED_H

#include "base/element_type.h"
#include "expr/activation.h"

enum { LARGEST_RATIO = 512 }; /* takes any sum but 0 past a byte's range, as all larger ones do */

/* An integer type without a scale counts in ones. */
float scale_of(const struct element_type *type);

/* The quotient in float32, rounded. It stops at 2^31 either way, and a NaN gives the least. */
int64_t whole_steps(float value, float scale, enum rounding rounding);

/* It saturates. */
int32_t stored_as(const struct element_type *type, float value, enum rounding rounding);

/* All that is left of an activation that only clamps, for an integer output. */
struct bounds {
    int32_t least, most;
};

struct bounds stored_bounds(const struct element_type *type, const struct activation *activation,
                            enum rounding rounding);

/* The element types around an expression. */
struct expr_types {
    int operand_count;
    struct element_type operands[MAX_OPERANDS], result;
    enum rounding rounding;
};

/* Whether an expression of two operands can stay one step on their bytes. Any other needs floats as its operands. */
bool has_integer_form(const struct expr *expr, const struct expr_types *types);

/* TFLite's product of an integer with a ratio. */
int append_rescaling(struct expr *expr, int x, struct fixed_point ratio, enum rounding rounding);

/* Adds the type's zero point to an integer, and limits it to the type's range. */
int append_storing(struct expr *expr, int x, const struct element_type *type);

/* What computes the stored result from the stored operands. It is `expr` itself if all are floats, or if that is on
 * stored values already. */
struct expr on_stored_values(const struct expr *expr, const struct expr_types *types);

#endif
