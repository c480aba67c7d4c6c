#include "target/pool.h"

#include "base/array.h"

static struct text key_of(const void *bytes, size_t size) {
    struct text key = {0};
    text_add_bytes(&key, bytes, size);
    return key;
}

static void list_stretches(struct constant_pool *pool, size_t size, size_t *listed) {
    for (; *listed + size <= pool->words.length && !pool->words.failed; *listed += size) {
        struct text key = key_of(pool->words.bytes + *listed, size);
        if (string_set_find(&pool->stretches, &key) == NOT_LISTED)
            pool->words.failed =
                !APPEND(pool->offsets, pool->offset_count, *listed) || !string_set_add(&pool->stretches, &key);
        text_free(&key);
    }
}

size_t pool_offset(struct constant_pool *pool, const void *words, int count) {
    size_t size = (size_t)count * sizeof(uint32_t);
    list_stretches(pool, size, &pool->listed_bytes[count]);
    struct text key = key_of(words, size);
    int number = string_set_find(&pool->stretches, &key);
    if (number != NOT_LISTED) {
        text_free(&key);
        return pool->offsets[number];
    }
    while (pool->words.length % size != 0 && !pool->words.failed)
        text_add_bytes(&pool->words, "\0\0\0", sizeof(uint32_t));
    size_t offset = pool->words.length;
    text_take(&pool->words, &key);
    return offset;
}

int pool_function(struct constant_pool *pool, struct text *words) {
    int number = words->failed ? NOT_LISTED : string_set_find(&pool->known, words);
    if (number == NOT_LISTED) {
        struct text copy = key_of(words->bytes, words->length);
        number = pool->function_count;
        pool->code_bytes += words->length;
        bool is_kept = !copy.failed && APPEND(pool->functions, pool->function_count, copy);
        if (!is_kept) text_free(&copy);
        pool->words.failed |= !is_kept || !string_set_add(&pool->known, words);
    }
    text_free(words);
    return number;
}

void pool_free(struct constant_pool *pool) {
    for (int i = 0; i < pool->function_count; i++) text_free(&pool->functions[i]);
    free(pool->functions);
    string_set_free(&pool->known);
    text_free(&pool->words);
    string_set_free(&pool->stretches);
    free(pool->offsets);
}
