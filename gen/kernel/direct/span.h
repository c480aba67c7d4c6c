/* A span: a stretch of one output row, for one chunk of channels. It is the smallest share of the work. */
#ifndef CONVGEN_KERNEL_DIRECT_SPAN_H
#define CONVGEN_KERNEL_DIRECT_SPAN_H

#include "kernel/write/callee.h"

struct span {
    int64_t units;        /* of the chunk */
    int64_t first, count; /* among each phase's outputs */
    int64_t repeats;      /* how many spans from this one on differ only in where they stand */
    struct range window;
    int64_t anchor; /* the position that the span's input points at */
};

struct span span_from(const struct schedule *schedule, int64_t units, int64_t first);

/* The outputs that it has along the row, over all phases. */
int64_t span_outputs(const struct schedule *schedule, const struct span *span);

/* The first writes the span where it stands. */
void emit_span(struct function *function, const struct span *span, struct cursor cursor);
struct callee define_span(struct unit *unit, const struct span *span, const struct cursor *caller);

/* Moves the cursor on by `units` for each trip of the loop. They are a whole number of blocks. */
struct cursor next_units(const struct schedule *schedule, struct cursor cursor, const struct loop *loop, int64_t units,
                         int64_t input_channel);

/* Copy the span's input into the stage, and one block's output out of it. */
struct callee define_stage(struct unit *unit, const struct span *span, const struct cursor *caller);
struct callee define_unstage(struct unit *unit, int64_t pixels, int64_t channels, const struct cursor *caller);

#endif
