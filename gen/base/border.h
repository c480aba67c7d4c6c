/* What lies beyond the ends of an axis. */
#ifndef CONVGEN_BASE_BORDER_H
#define CONVGEN_BASE_BORDER_H

#include "base/arith.h"

enum border { BORDER_ZEROS, BORDER_REFLECT, BORDER_REPLICATE, BORDER_CIRCULAR };

/* The index whose value stands at a position, or -1 where the padding is empty. */
static inline int64_t border_source(enum border border, int64_t position, int64_t size) {
    if (position >= 0 && position < size) return position;
    if (border == BORDER_ZEROS) return -1;
    if (border == BORDER_CIRCULAR) return floor_mod(position, size);
    if (border == BORDER_REPLICATE || size == 1) return clamp64(position, 0, size - 1);
    int64_t within = floor_mod(position, 2 * (size - 1));
    return within < size ? within : 2 * (size - 1) - within;
}

#endif
