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
static struct listing *slot_for(const struct string_set *set, uint64_t hash, const struct text *key) {
    size_t at = (size_t)hash & (set->capacity - 1);
    while (set->slots[at].is_taken && !holds(&set->slots[at], hash, key)) at = (at + 1) & (set->capacity - 1);
    return &set->slots[at];
}

static bool grow(struct string_set *set) {
    struct string_set larger = {.capacity = set->capacity ? 2 * set->capacity : 32, .count = set->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) return false;
    for (size_t at = 0; at < set->capacity; at++) {
        const struct listing *slot = &set->slots[at];
        if (slot->is_taken) *slot_for(&larger, slot->hash, &slot->key) = *slot;
    }
    free(set->slots);
    *set = larger;
    return true;
}

int string_set_find(const struct string_set *set, const struct text *key) {
    if (set->count == 0) return NOT_LISTED;
    const struct listing *slot = slot_for(set, hash_bytes(key->bytes, key->length), key);
    return slot->is_taken ? slot->number : NOT_LISTED;
}

bool string_set_add(struct string_set *set, struct text *key) {
    if (key->failed || (2 * (size_t)set->count >= set->capacity && !grow(set))) {
        text_free(key);
        return false;
    }
    uint64_t hash = hash_bytes(key->bytes, key->length);
    *slot_for(set, hash, key) = (struct listing){true, set->count++, hash, *key};
    *key = (struct text){0};
    return true;
}

void string_set_free(struct string_set *set) {
    for (size_t at = 0; at < set->capacity; at++) text_free(&set->slots[at].key);
    free(set->slots);
    *set = (struct string_set){0};
}

void add_numbers(struct text *key, const int64_t *numbers, int count) {
    text_add_bytes(key, (const char *)numbers, (size_t)count * sizeof *numbers);
}
