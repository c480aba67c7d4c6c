/* How a schedule follows from a choice: what the planner's files share. */
#ifndef CONVGEN_KERNEL_DERIVE_H
#define CONVGEN_KERNEL_DERIVE_H

#include "cwriter/activation.h"
#include "kernel/schedule.h"

int64_t unrolled_size(const struct geometry *geometry);
struct schedule blank_schedule(const struct stencil *stencil, const struct options *options);

/* Whether the count of its instructions is what a schedule costs. */
bool counts_instructions(const struct schedule *schedule);
bool can_use_patches(const struct schedule *schedule);
bool fits_scratch(const struct schedule *schedule, const struct options *options);

/* These complete a blank schedule that has its choice, in two halves for each algorithm. The second half can be
 * repeated with other sizes. False if the layer does not allow the choice, or if another choice says the same. */
bool derive_lanes(struct schedule *schedule);
bool derive_tiles(struct schedule *schedule);
bool derive_patches(struct schedule *schedule);
bool derive_bundles(struct schedule *schedule);

/* The fewest vectors per tile that need no more tiles. A larger choice would only give the same tiles. */
bool is_balanced(int64_t total, int64_t each);

/* For integer layers. The first puts the mode for dot products in the schedule, if the layer allows them. */
bool take_dots(struct schedule *schedule);
bool derive_integer_lanes(struct schedule *schedule);
void derive_integer_packing(struct schedule *schedule, int64_t blocks);
void derive_staged_type(struct schedule *schedule);
bool multiplies_bytes(const struct vector_mode *mode);

/* Whether the weights are signed bytes once their zero point is taken off. */
bool has_centred_weights(const struct geometry *geometry);

/* Strides are handed out from the innermost outwards. `size` stops just past MAX_ELEMENTS. */
int64_t next_stride(int64_t *size, int64_t count);

/* The most bytes that a stage should take. */
int64_t stage_room(const struct schedule *schedule);
int64_t stage_bytes(const struct schedule *schedule);

void derive_packing(struct schedule *schedule);
void derive_views(struct schedule *schedule);
void derive_prefetching(struct schedule *schedule);

enum { PREFETCH_FLOATS = 1024 }; /* far enough ahead to hide a miss in memory */

void prefetch_large_weights(struct schedule *schedule, int64_t distance, int64_t share);

/* The most patches that the registers allow in a product's tile. */
int product_pixels(const struct vector_mode *mode, int64_t vectors);

/* The stencil's axis at this level of a bundling, or one of size 1. */
const struct stencil_axis *patched_axis(const struct stencil *stencil, int level);

/* Lines that lie a large power of two apart compete for a few sets of the cache. */
int64_t off_power_of_two(int64_t floats);

/* The weights that one block uses in one row of outputs. */
int64_t row_panel_bytes(const struct schedule *schedule);

/* The input channels that one chunk reads. */
int64_t chunk_inputs(const struct schedule *schedule);

#endif
