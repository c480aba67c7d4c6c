/* The loops around the spans: groups, chunks of channels and the outer axes. */
#ifndef CONVGEN_KERNEL_DIRECT_NEST_H
#define CONVGEN_KERNEL_DIRECT_NEST_H

#include "kernel/direct/run_table.h"

/* With `total_work`, each call stands under a test of whose part it is: it is made if `done` lies from `first` up to
 * `last`, and `done` then grows by its work times `parts`. */
struct text emit_nest(struct unit *unit, const struct table *tables, int64_t *total_work);

#endif
