/* A layer that is computed by patches: the loops over its bundles, and the two ends of each. See
 * kernel/winograd/bundle.h. */
#ifndef CONVGEN_KERNEL_WINOGRAD_NEST_H
#define CONVGEN_KERNEL_WINOGRAD_NEST_H

#include "kernel/winograd/box.h"

/* As emit_nest(). */
struct text emit_bundles(struct unit *unit, int64_t *total_work);

/* From `input` to the stage, and from the stage to `output`. */
struct callee define_input_transform(const struct box *bundle);
struct callee define_output_transform(const struct box *bundle, int64_t outer_phase, int64_t channels);

#endif
