/* A layer that is computed by patches: the loops over its bundles, and the two ends of each. See
 * kernel/winograd/bundle.h. */
#ifndef CONVGEN_KERNEL_WINOGRAD_NEST_H
#define CONVGEN_KERNEL_WINOGRAD_NEST_H

#include "kernel/winograd/box.h"

/* As emit_nest(). */
struct text emit_bundles(struct unit *unit, int64_t *total_work);

struct address buffer_address(const struct point_buffer *buffer);

/* The box of a bundle's own function, whose `input` and `output` are the elements at the two anchors. */
struct box open_bundle(struct function *function, const struct box *bundle, const struct point_buffer *buffer);
int64_t input_anchor(const struct box *bundle);
int64_t output_anchor(const struct box *bundle);

/* From `input` to the stage, and from the stage to `output`. */
struct callee define_input_transform(const struct box *bundle);
struct callee define_output_transform(const struct box *bundle, int64_t outer_phase, int64_t channels);

#endif
