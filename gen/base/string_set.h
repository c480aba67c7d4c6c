/* A set of byte strings, numbered from 0 in the order in which they came. A look-up takes constant time. */
#ifndef CONVGEN_BASE_STRING_SET_H
#define CONVGEN_BASE_STRING_SET_H

#include "base/arith.h"
#include "base/text.h"

enum { NOT_LISTED = -1 };

struct string_set {
    struct listing *slots;
    size_t capacity; /* a power of two, and at least twice the count */
    int count;
};

int string_set_find(const struct string_set *set, const struct text *key);

/* Takes the key, which must be new. False if memory has run out, here or for the key. */
bool string_set_add(struct string_set *set, struct text *key);
void string_set_free(struct string_set *set);

/* A key takes a struct field by field, since the gaps between its fields hold no fixed value. */
void add_numbers(struct text *key, const int64_t *numbers, int count);

#define ADD_NUMBERS(key, ...)                                                                                          \
    add_numbers(key, (const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__})))

uint64_t hash_bytes(const void *bytes, size_t count);

#endif
