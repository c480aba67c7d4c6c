/* Names and numbers without printf, which would take most of the time that a long kernel is written in. */
#ifndef CONVGEN_BASE_FORMAT_H
#define CONVGEN_BASE_FORMAT_H

#include "base/error.h"

struct numeral {
    char text[24];
};

struct numeral numeral(int64_t number);

/* The list ends with NULL. What does not fit is cut off. */
struct phrase joined_phrase(const char *const *strings);

#define JOINED(...) joined_phrase((const char *const[]){__VA_ARGS__, NULL})

/* As `x[3]`. */
struct phrase element_phrase(const char *array, int64_t index);

/* As `(x[3] + 128)`. */
struct phrase less_zero_point(struct phrase element, int32_t zero_point);

#endif
