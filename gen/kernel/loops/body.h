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

/* On a small core, a trip of a loop costs as much as a short body. */
static inline int64_t bodies_per_trip(const struct unit *unit) {
    return unit->machine.cpu->is_small && !unit->saves_code ? QUAD : 1;
}

static inline bool looks_up_vectors(const struct unit *unit) {
    return unit->machine.isa->maps && !unit->machine.isa->maps->lacks_look_up;
}

/* The innermost loop, with `count` elements. They go through `head`, and then through the unit's activation. */
void emit_vector_line(const struct map_body *body, const struct expr *head, int64_t count);

/* The same for a map from bytes to bytes, through a table. */
void emit_table_line(const struct map_body *body, int64_t count);

/* One element of a map that has integers. */
void emit_integer_element(const struct map_body *body);

/* The map's expression on what its tensors store. One that has no operands is worked out. */
struct expr stored_expr(const struct map *map, const struct step_refs *refs);

#endif
