/* What a self-test expects of generated code. */
#ifndef CONVGEN_MODULE_ANSWERS_H
#define CONVGEN_MODULE_ANSWERS_H

#include "base/element_type.h"

enum { TEST_CALLS = 2, MOST_ANSWERS = 256 };

/* Evenly spaced elements of an output, for each call in turn. */
struct answers {
    int64_t count, spacing;
    double slack; /* how far an element may be off */
    double values[TEST_CALLS * MOST_ANSWERS];
};

/* The next of the numbers from 0 to 255 that the inputs are made from, as templates/self_test.c.in draws them. */
static inline int32_t next_test_byte(uint32_t *seed) {
    *seed = *seed * 1664525 + 1013904223;
    return (int32_t)(*seed >> 24);
}

/* An element is (byte + offset) * factor. Plain integers may be indices or truth values, so they are all 0. */
struct test_range {
    int32_t offset;
    double factor;
};

static inline struct test_range test_range_of(const struct element_type *type) {
    if (is_float_type(type->type)) return (struct test_range){-128, 1.0 / 128};
    if (type->type == TYPE_INT32) return (struct test_range){0, 0};
    return (struct test_range){type->type == TYPE_UINT8 ? 0 : -128, type->type == TYPE_INT16 ? 128 : 1};
}

#endif
