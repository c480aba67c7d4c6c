/* The fused activation: one small function of the generated file, written in the vector vocabulary. */
#ifndef CONVGEN_KERNEL_ACTIVATION_H
#define CONVGEN_KERNEL_ACTIVATION_H

#include "cwriter/function.h"

/* Neither emits anything for a layer without an activation. */
void define_activation(struct unit *unit);
void activate(struct function *function, int value);

#endif
