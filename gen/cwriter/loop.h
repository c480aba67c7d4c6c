/* Loops that the generated code runs, or that are unrolled while it is written. */
#ifndef CONVGEN_CWRITER_LOOP_H
#define CONVGEN_CWRITER_LOOP_H

#include "cwriter/function.h"

/* Written as `for (struct loop loop = ...; next_trip(&loop);)`. A rolled loop has one trip here and a `for` in the
 * generated code; an unrolled one has all its trips here. So the same code emits a kernel with and without loops. */
struct loop {
    struct function *function;
    const char *index; /* NULL if unrolled */
    const char *bound; /* a variable, or NULL for `count` */
    int64_t count, trip;

    /* Where it covers only a part of a longer loop, its first trip is that one's `trips + index * step`. */
    struct {
        int64_t trips, step;
        const char *index; /* or NULL */
    } start;
};

struct loop loop_over(struct function *function, const char *index, int64_t count);
struct loop loop_until(struct function *function, const char *index, const char *bound);
bool next_trip(struct loop *loop);
struct address advanced(struct address address, const struct loop *loop, int64_t stride);

#endif
