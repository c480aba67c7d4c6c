/* Finds in an expression of floats the activations that exporters write out as several ops. */
#ifndef CONVGEN_EXPR_SHORTEN_H
#define CONVGEN_EXPR_SHORTEN_H

#include "expr/evaluate.h"

/* The value stays the same, up to rounding. */
void shorten(struct expr *expr);

#endif
