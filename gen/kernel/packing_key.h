/* Tells whether two kernels with the same weights can use one packed copy of them. */
#ifndef CONVGEN_KERNEL_PACKING_KEY_H
#define CONVGEN_KERNEL_PACKING_KEY_H

#include "base/text.h"
#include "kernel/schedule.h"

/* Appends all that pack_weights() depends on, apart from the weights. The bias may be NULL. */
void add_packing_key(struct text *key, const struct schedule *schedule, const void *bias);

#endif
