/* The plan stage's own steps. */
#ifndef CONVGEN_PLAN_DERIVE_H
#define CONVGEN_PLAN_DERIVE_H

#include "plan/schedule.h"

enum { ACTIVATION_REGISTERS = 4 }; /* free when a tile ends, whatever else it needs */

static inline const struct geometry *geometry_of(const struct schedule *schedule) {
    return schedule->stencil->geometry;
}

int64_t unrolled_size(const struct geometry *geometry);
struct schedule blank_schedule(const struct stencil *stencil, const struct options *options);
bool fits_scratch(const struct schedule *schedule, const struct options *options);

/* These complete a blank schedule that has its choice, in two halves for each algorithm. The second half can be
 * repeated with other sizes. False if the layer does not allow the choice, or if another choice says the same. */
bool derive_lanes(struct schedule *schedule);
bool derive_tiles(struct schedule *schedule);
bool derive_patches(struct schedule *schedule);
bool derive_bundles(struct schedule *schedule);

void derive_packing(struct schedule *schedule);
void derive_views(struct schedule *schedule);
void derive_prefetching(struct schedule *schedule);

enum { PREFETCH_FLOATS = 1024 }; /* far enough ahead to hide a miss in memory */

void prefetch_large_weights(struct schedule *schedule, int64_t distance, int64_t share);

/* The most patches that the registers allow in a product's tile. */
int product_pixels(const struct target *target, int64_t vectors);

/* The walk of one of a bundling's axes. */
const struct walk *patched_walk(const struct stencil *stencil, int level);

/* Whether rows of patches pass through a buffer on their way from or to the tensor. */
bool buffers_rows(const struct bundling *bundling, const struct tensor_strides *tensor);

/* Lines that lie a large power of two apart compete for a few sets of the cache. */
int64_t off_power_of_two(int64_t floats);

/* The weights that one block uses in one row of outputs. */
int64_t row_panel_bytes(const struct schedule *schedule);

/* The input channels that one chunk reads. */
int64_t chunk_inputs(const struct schedule *schedule);

#endif
