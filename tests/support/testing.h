/* cmocka, with the headers that it expects before it. */
#ifndef CONVGEN_TESTS_TESTING_H
#define CONVGEN_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Fails the test. cmocka does not say that this never returns, and analysers need to know. */
#define FAIL(...)                                                                                                      \
    do {                                                                                                               \
        fail_msg(__VA_ARGS__);                                                                                         \
        abort();                                                                                                       \
    } while (0)

static inline void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part)) FAIL("\"%s\" is missing from:\n%.2000s", part, text);
}

static inline void assert_lacks(const char *text, const char *part) {
    if (strstr(text, part)) FAIL("\"%s\" should not be in:\n%.2000s", part, strstr(text, part));
}

static inline void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) FAIL("%s", "out of memory");
    return memory;
}

#endif
