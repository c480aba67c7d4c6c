/* How much there is to do in a direct schedule. Each cost model puts its own prices on that. */
#ifndef CONVGEN_KERNEL_DIRECT_WORKLOAD_H
#define CONVGEN_KERNEL_DIRECT_WORKLOAD_H

#include "kernel/cost.h"

/* Taps per output, on average over the phases. */
double mean_taps(const struct stencil_axis *axis);
double mean_outer_taps(const struct schedule *schedule);

/* The share of taps that meet real input. */
double real_share(const struct stencil_axis *axis);

/* Input vectors loaded for each of `steps` steps along the kernel row: neighbouring taps share some. */
double inputs_per_step(const struct schedule *schedule, const struct tile_shape *shape, double steps);

int64_t spans_per_row(const struct schedule *schedule);

/* The tiles of a row that touch the padding. Each has code of its own. */
int64_t edge_tiles(const struct schedule *schedule);

/* The share of a row's vectors of pixels that reach into the padding or past the end. */
double partial_vectors(const struct schedule *schedule);

typedef double tile_price(const struct schedule *schedule, const struct tile_shape *shape);

/* All the tiles along one row of outputs of one group, or of all groups if blocks are made of them. */
double row_of_tiles(const struct schedule *schedule, tile_price *price);

/* The same price for every such row of the layer. */
double all_rows(const struct schedule *schedule, double row);

#endif
