#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A text that is cut ends in dots. A reader sees that, and a compiler refuses it. */
static void append(char *text, size_t capacity, const char *format, va_list arguments) {
    static const char dots[] = "...";
    size_t length = strlen(text);
    if (vsnprintf(text + length, capacity - length, format, arguments) < (int)(capacity - length)) return;
    size_t end = capacity - sizeof dots;
    while (end > 0 && (text[end] & 0xC0) == 0x80) end--; /* not within a character of UTF-8 */
    memcpy(text + end, dots, sizeof dots);
}

/* Appends the caller's variadic arguments to a character array, cutting what does not fit. */
#define APPEND_ARGUMENTS(array, format)                                                                                \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        append(array, sizeof(array), format, arguments);                                                               \
        va_end(arguments);                                                                                             \
    } while (0)

void error_set(convgen_error *error, const char *format, ...) {
    error->message[0] = '\0';
    APPEND_ARGUMENTS(error->message, format);
}

void error_append(convgen_error *error, const char *format, ...) {
    APPEND_ARGUMENTS(error->message, format);
}

void error_locate(convgen_error *error, const char *place) {
    enum { LONGEST_PLACE = 300 }; /* a long path must not push the cause out of the message */
    convgen_error cause = *error;
    size_t length = strlen(place);
    if (length > LONGEST_PLACE)
        error_set(error, "...%s: %s", place + length - LONGEST_PLACE, cause.message);
    else
        error_set(error, "%s: %s", place, cause.message);
}

void add_warning(struct warnings *warnings, const char *format, ...) {
    if (warnings->count == MAX_WARNINGS) return;
    int index = warnings->count;
    warnings->messages[index][0] = '\0';
    APPEND_ARGUMENTS(warnings->messages[index], format);
    for (int i = 0; i < index; i++)
        if (strcmp(warnings->messages[i], warnings->messages[index]) == 0) return;
    warnings->count++;
}

struct phrase phrase(const char *format, ...) {
    struct phrase result;
    result.text[0] = '\0';
    APPEND_ARGUMENTS(result.text, format);
    return result;
}

void phrase_append(struct phrase *phrase, const char *format, ...) {
    APPEND_ARGUMENTS(phrase->text, format);
}

struct phrase counted(int64_t count, const char *noun) {
    return phrase("%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}
