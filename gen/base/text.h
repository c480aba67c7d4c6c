/* A growing string. A failed allocation sticks, so that writers check once, at the end. */
#ifndef CONVGEN_BASE_TEXT_H
#define CONVGEN_BASE_TEXT_H

#include "base/error.h"

#include <stdarg.h>
#include <stddef.h>

struct text {
    char *bytes;
    size_t length, capacity;
    bool failed;
};

void text_add_bytes(struct text *text, const char *bytes, size_t count);
void text_add(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list arguments);
void text_indent(struct text *text, int columns);

/* Moves `tail` to the end of `text`, its failure included, and leaves it empty. */
void text_take(struct text *text, struct text *tail);

/* Never NULL. */
const char *text_string(const struct text *text);
void text_free(struct text *text);

/* A value as C that reads back exactly, whatever the locale. A float may be infinite, and neither may be NaN. */
struct phrase float_literal(float value);
struct phrase double_literal(double value);

#endif
