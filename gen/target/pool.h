/* The constants of machine code, which has no literals. Each is kept once, on a multiple of its size. */
#ifndef CONVGEN_TARGET_POOL_H
#define CONVGEN_TARGET_POOL_H

#include "base/string_set.h"
#include "target/instruction.h"

struct constant_pool {
    struct text words;

    /* Any aligned stretch of the words can serve as a constant. They are listed when one of their size is asked for. */
    struct string_set stretches;
    size_t *offsets; /* of each of those */
    int offset_count;
    size_t listed_bytes[MAX_LANES + 1]; /* by the count of words */
};

/* Where in the pool these words are, in bytes. If memory runs out, the pool's `words` fail. */
size_t pool_offset(struct constant_pool *pool, const void *words, int count);
void pool_free(struct constant_pool *pool);

#endif
