/* Arrays that grow: a pointer and a count, both zero at first. */
#ifndef CONVGEN_BASE_ARRAY_H
#define CONVGEN_BASE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The capacity is the next power of two, so it need not be stored. `array` is the pointer's address. */
static inline bool make_room_for_one(void *array, int count, size_t size) {
    if (count & (count - 1)) return true;
    void *items = NULL;
    memcpy((void *)&items, array, sizeof items);
    items = realloc(items, (count ? 2 * (size_t)count : 1) * size);
    if (items) memcpy(array, (const void *)&items, sizeof items);
    return items != NULL;
}

/* False if memory runs out. */
#define APPEND(array, count, item)                                                                                     \
    (make_room_for_one((void *)&(array), count, sizeof *(array)) && ((array)[(count)++] = (item), true))

#endif
