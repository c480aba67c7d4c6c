/* What stands inside a map's loops. `addresses` has the current element of each ref, and the share as the third
 * input's. */
#ifndef CONVGEN_KERNEL_LOOPS_BODY_H
#define CONVGEN_KERNEL_LOOPS_BODY_H

#include "kernel/loops/map.h"

struct map_body {
    struct function *function;
    const struct map *map;
    const struct step_refs *refs;
    struct address addresses[MAX_REFS];
};

/* The innermost loop of a map of floats, with `count` elements. */
void emit_float_line(const struct map_body *body, int64_t count);

/* One element of a map that has integers. */
void emit_integer_element(const struct map_body *body);

#endif
