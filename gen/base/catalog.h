/* A set of byte strings, numbered from 0 in the order in which they came. A look-up takes constant time. */
#ifndef CONVGEN_BASE_CATALOG_H
#define CONVGEN_BASE_CATALOG_H

#include "base/text.h"

enum { NOT_LISTED = -1 };

struct catalog {
    struct listing *slots;
    size_t capacity; /* a power of two, and at least twice the count */
    int count;
};

int catalog_find(const struct catalog *catalog, const struct text *key);

/* Takes the key, which must be new. False if memory has run out, here or for the key. */
bool catalog_add(struct catalog *catalog, struct text *key);
void catalog_free(struct catalog *catalog);

uint64_t hash_bytes(const void *bytes, size_t count);

#endif
