/* The body of an entry point while it is written, and the arguments of its calls. */
#ifndef CONVGEN_MODULE_CALLER_H
#define CONVGEN_MODULE_CALLER_H

#include "module/calls.h"

struct caller {
    const struct program *program;
    const struct options *options;
    const struct routines *routines;
    enum call_kind kind;
    struct text out;

    /* What the calls so far have used, and so what must be declared ahead of them. */
    bool uses_arena, uses_weights, uses_history, uses_busy, uses_input[MAX_IO];
};

/* Where a portion's tensors lie in one call, in elements: an offset, and C that adds to it. */
struct portion_places {
    int64_t offsets[MAX_REFS];
    struct phrase terms[MAX_REFS];
};

static inline const char *routine_of(const struct caller *caller, int step) {
    return caller->routines->list[caller->routines->of_step[step]].name.text;
}

/* In the arena, the state or the weights. */
struct phrase address_in(struct caller *caller, int index, int64_t bytes_on);

/* A step's tensors and weights, each on a line. `places` is NULL unless it is a portion. */
struct text list_pointers(struct caller *caller, const struct step *step, const struct portion_places *places);

/* The range of its outer loop. */
void list_loop_share(const struct step *step, bool in_parts, struct text *arguments);

void call_group(struct caller *caller, const struct group *group);

#endif
