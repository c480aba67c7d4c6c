/* The steps of a network that are no kernels. Each is a function of its tensors and a range of its outermost loop. */
#ifndef CONVGEN_KERNEL_LOOPS_MAP_H
#define CONVGEN_KERNEL_LOOPS_MAP_H

#include "cwriter/unit.h"
#include "program/program.h"

/* Both add to the unit's tables and functions. */
void define_map(struct unit *unit, const struct map *map);
void define_softmax(struct unit *unit, const struct map *map);

/* The innermost loop of a map of floats. `share` points at a blend's, and the addresses at each site's first element.
 */
void emit_float_line(struct function *function, const struct map *map, const struct address *addresses, int64_t count);

/* One element of a map that has integers. */
void emit_integer_element(struct function *function, const struct map *map, const struct address *addresses);

bool is_plain_copy(const struct map *map);

#endif
