/* The activation that a step's expression ends with. It is applied to many registers, so it is written once, as a small
 * function. Machine code can call none, and repeats its instructions. */
#ifndef CONVGEN_CWRITER_ACTIVATION_H
#define CONVGEN_CWRITER_ACTIVATION_H

#include "cwriter/function.h"
#include "expr/registers.h"

/* Neither emits anything if the unit has no activation. */
void define_activation(struct unit *unit);
void activate(struct function *function, int value);

#endif
