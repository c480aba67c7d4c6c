#include "base/string_set.h"

#include <stdlib.h>
#include <string.h>

struct listing {
    bool is_taken;
    int number;
    uint64_t hash;
    struct text key;
};

static uint64_t mixed(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* Eight bytes at a time, since keys are whole functions. */
uint64_t hash_bytes(const void *bytes, size_t count) {
    uint64_t hash = count, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= count; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        hash = mixed(hash, word);
    }
    for (; at < count; at++) hash = mixed(hash, ((const unsigned char *)bytes)[at]);
    return hash;
}

static bool holds(const struct listing *slot, uint64_t hash, const struct text *key) {
    return slot->hash == hash && slot->key.length == key->length &&
           memcmp(text_string(&slot->key), text_string(key), key->length) == 0;
}

/* The slot that holds the key, or else the free one that would. */
static struct listing *slot_for(const struct catalog *catalog, uint64_t hash, const struct text *key) {
    size_t at = (size_t)hash & (catalog->capacity - 1);
    while (catalog->slots[at].is_taken && !holds(&catalog->slots[at], hash, key))
        at = (at + 1) & (catalog->capacity - 1);
    return &catalog->slots[at];
}

static bool grow(struct catalog *catalog) {
    struct catalog larger = {.capacity = catalog->capacity ? 2 * catalog->capacity : 32, .count = catalog->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) return false;
    for (size_t at = 0; at < catalog->capacity; at++) {
        const struct listing *slot = &catalog->slots[at];
        if (slot->is_taken) *slot_for(&larger, slot->hash, &slot->key) = *slot;
    }
    free(catalog->slots);
    *catalog = larger;
    return true;
}

int catalog_find(const struct catalog *catalog, const struct text *key) {
    if (catalog->count == 0) return NOT_LISTED;
    const struct listing *slot = slot_for(catalog, hash_bytes(key->bytes, key->length), key);
    return slot->is_taken ? slot->number : NOT_LISTED;
}

bool catalog_add(struct catalog *catalog, struct text *key) {
    if (key->failed || (2 * (size_t)catalog->count >= catalog->capacity && !grow(catalog))) {
        text_free(key);
        return false;
    }
    uint64_t hash = hash_bytes(key->bytes, key->length);
    *slot_for(catalog, hash, key) = (struct listing){true, catalog->count++, hash, *key};
    *key = (struct text){0};
    return true;
}

void catalog_free(struct catalog *catalog) {
    for (size_t at = 0; at < catalog->capacity; at++) text_free(&catalog->slots[at].key);
    free(catalog->slots);
    *catalog = (struct catalog){0};
}

void add_numbers(struct text *key, const int64_t *numbers, int count) {
    text_add_bytes(key, (const char *)numbers, (size_t)count * sizeof *numbers);
}
