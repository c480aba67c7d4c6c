/* What the functions of all plain loops have in common: each takes its tensors, and a range of its outermost loop. */
#ifndef CONVGEN_KERNEL_LOOPS_SIGNATURE_H
#define CONVGEN_KERNEL_LOOPS_SIGNATURE_H

#include "cwriter/function.h"
#include "cwriter/unit.h"
#include "kernel/tensor_ref.h"

/* The parameter's name, and its type. */
const char *ref_name(int ref);
struct phrase pointer_type(const struct step_refs *refs, int ref);

/* Opens the loop of this level, whose index is `i` and the level. That of level 0 runs over the range. */
void open_numbered_loop(struct function *function, int level, int64_t count);

/* Declares a pointer that moves with that loop, unless the stride is 0, and gives its name. */
struct phrase advance_pointer(struct function *function, const struct step_refs *refs, int ref, struct phrase base,
                              const char *index, int level, int64_t stride);

/* Ends the function, and adds it to its unit. */
void define_loops(struct function *function, const struct step_refs *refs, struct phrase comment, bool has_vectors);

#endif
