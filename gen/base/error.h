/* Refusals and warnings. Nothing below main prints: both travel up as text. Phrases are the short strings
 * that they are made of. */
#ifndef CONVGEN_BASE_ERROR_H
#define CONVGEN_BASE_ERROR_H

#include <convgen.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__GNUC__)
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#else
#define PRINTF_LIKE(position)
#endif

void error_set(convgen_error *error, const char *format, ...) PRINTF_LIKE(2);
void error_append(convgen_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Puts "`place`: " before the message. */
void error_locate(convgen_error *error, const char *place);

/* Sets the message and is false, for `return REFUSE(...)`. */
#define REFUSE(error, ...) (error_set(error, __VA_ARGS__), false)
#define OUT_OF_MEMORY(error) REFUSE(error, "out of memory")

enum { MAX_WARNINGS = 12, WARNING_BYTES = 320 };

struct warnings {
    int count;
    char messages[MAX_WARNINGS][WARNING_BYTES];
};

/* One that is there already is not repeated. */
void add_warning(struct warnings *warnings, const char *format, ...) PRINTF_LIKE(2);

/* A short string held by value, so that it can be built inside an argument list. One that is too long ends in
 * "...", as a message does. */
struct phrase {
    char text[240];
};

struct phrase phrase(const char *format, ...) PRINTF_LIKE(1);
void phrase_append(struct phrase *phrase, const char *format, ...) PRINTF_LIKE(2);

/* As "1 pixel" or "6 pixels". */
struct phrase counted(int64_t count, const char *noun);

#endif
