/* A map is a nest of loops that computes an expression for each element. Its function takes its tensors and a range of
 * its outermost loop. It runs on vectors, but for integers where the target has no such mode. */
#ifndef CONVGEN_KERNEL_LOOPS_MAP_H
#define CONVGEN_KERNEL_LOOPS_MAP_H

#include "cwriter/unit.h"
#include "expr/quantised.h"
#include "kernel/tensor_ref.h"

/* The strides of its refs are along its loops, outermost first. */
struct map {
    struct expr expr; /* its operands are what it reads, and then the share if it has any */
    enum rounding rounding;
    struct shape loops;
    const int32_t *tables[MAX_REFS][MAX_RANK]; /* where there is one, it gives a ref's index in place of the loop's */
    const void *shares;                        /* along the loop that has the second input's table */
    const void *results; /* if not NULL, in place of `expr`: the output for each byte of its one input */
};

/* Puts the loops in the output's order, and makes as few of them as it can, but at least two. */
void simplify_map(struct map *map, struct step_refs *refs);

static inline bool is_plain_copy(const struct map *map, const struct step_refs *refs) {
    return is_identity(&map->expr) && !map->results &&
           same_element_type(&refs->at[REF_OUTPUT].element_type, &refs->at[REF_FIRST].element_type);
}

/* As "copy" or "add+relu". */
struct phrase map_name(const struct map *map, const struct step_refs *refs);

/* Adds to the unit's tables and functions. */
void define_map(struct unit *unit, const struct map *map, const struct step_refs *refs);

#endif
