/* The arithmetic of strides. Axes of size 1 have no say in any of it. */
#ifndef CONVGEN_PROGRAM_SITE_H
#define CONVGEN_PROGRAM_SITE_H

#include "program/program.h"

/* A tensor's axes from the outermost in memory to the innermost. */
struct order {
    int axes[MAX_RANK];
};

struct order c_order(void);
struct order order_of(const struct site *site, const struct shape *shape);

/* The same order, with one axis moved to a position. */
struct order with_axis_at(struct order order, int rank, int axis, int position);

void set_dense_strides(struct site *site, const struct shape *shape, struct order order);
bool is_dense(const struct site *site, const struct shape *shape, struct order order);

/* False if no strides show the same elements, in C order, in the other shape. */
bool reshape_site(struct site *site, const struct shape *from, const struct shape *to);

/* With a stride of 0 where the shape is repeated to fill the larger one. */
struct site broadcast_site(struct site site, const struct shape *shape, const struct shape *larger);

/* Puts the loops in the output's order, and makes as few of them as it can, but at least two. */
void simplify_map(struct map *map);

#endif
