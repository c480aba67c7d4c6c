/* Finds the keys with which a framework says a geometry. Each guess goes through the rules, so none is known here. */
#ifndef CONVGEN_TOOLS_TRANSLATE_WORDING_H
#define CONVGEN_TOOLS_TRANSLATE_WORDING_H

#include "front/resolve/resolve.h"

/* The positions of an axis that an average counts, as far as any window gets. The end is excluded. */
struct interval {
    int64_t start, end;
};

struct interval counted_interval(const struct geometry *geometry, int index);

/* Just past the last tap of a forward axis's last window. */
int64_t windows_end(const struct axis *axis);

/* Sets the layer's padding, its pool's modes and its output's size, to the most usual that give the wanted windows and
 * that `allows`. False, with the layer as it was, if there are none. */
bool find_wording(struct layer *layer, const struct geometry *wanted, bool (*allows)(const struct layer *layer));

/* The geometry of the layer in floats, unless the rules refuse it or warn that runtimes differ. */
bool resolve_cleanly(const struct layer *layer, struct geometry *geometry);

#endif
