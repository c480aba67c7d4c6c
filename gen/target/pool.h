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

    /* Whole functions, for a compiler that has no assembler. */
    struct string_set known;
    struct text *functions;
    int function_count;
    size_t code_bytes;
};

/* Where in the pool these words are, in bytes. If memory runs out, the pool's `words` fail. */
size_t pool_offset(struct constant_pool *pool, const void *words, int count);

/* Its number among `functions`. It takes the words. */
int pool_function(struct constant_pool *pool, struct text *words);

void pool_free(struct constant_pool *pool);

/* A word that is filled with an integer of so many bytes. */
static inline uint32_t repeated_in_word(int32_t value, int bytes) {
    return bytes == 1 ? (uint8_t)value * 0x01010101U : bytes == 2 ? (uint16_t)value * 0x10001U : (uint32_t)value;
}

#endif
