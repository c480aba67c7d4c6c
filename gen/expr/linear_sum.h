/* A shorter form for the sum or the difference of two quantised bytes.
 *
 * The frameworks rescale each operand and then the sum, which takes three wide products or a division. But the result
 * is nearly always that of one linear function and one shift. Bytes have few enough pairs to make sure of that. */
#ifndef CONVGEN_EXPR_LINEAR_SUM_H
#define CONVGEN_EXPR_LINEAR_SUM_H

#include "expr/quantised.h"

/* on_stored_values(), or a shorter expression that gives the same for every pair of bytes. */
struct expr shortest_on_stored_values(const struct expr *expr, const struct expr_types *types);

#endif
