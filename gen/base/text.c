#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(struct text *text, size_t extra) {
    if (text->failed) return false;
    if (text->bytes && text->length + extra < text->capacity) return true;
    size_t capacity = 2 * text->capacity + extra + 256;
    char *bytes = realloc(text->bytes, capacity);
    text->failed = bytes == NULL;
    if (text->failed) return false;
    text->bytes = bytes;
    text->capacity = capacity;
    text->bytes[text->length] = '\0';
    return true;
}

void text_add_bytes(struct text *text, const char *bytes, size_t count) {
    if (!reserve(text, count)) return;
    memcpy(text->bytes + text->length, bytes, count);
    text->length += count;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_vprintf(struct text *text, const char *format, va_list arguments) {
    for (size_t needed = 128; reserve(text, needed);) {
        va_list copy;
        va_copy(copy, arguments);
        needed = (size_t)vsnprintf(text->bytes + text->length, text->capacity - text->length, format, copy);
        va_end(copy);
        if (text->length + needed < text->capacity) {
            text->length += needed;
            return;
        }
    }
}

void text_printf(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_indent(struct text *text, int columns) {
    for (int i = 0; i < columns; i++) text_add_bytes(text, " ", 1);
}

void text_take(struct text *text, struct text *tail) {
    if (!text->bytes && !text->failed && tail->bytes) {
        *text = *tail;
        *tail = (struct text){0};
        return;
    }
    text_add_bytes(text, text_string(tail), tail->length);
    text->failed |= tail->failed;
    text_free(tail);
}

const char *text_string(const struct text *text) {
    return text->bytes ? text->bytes : "";
}

void text_free(struct text *text) {
    free(text->bytes);
    *text = (struct text){0};
}

/* Whatever follows the whole part, unless it is the exponent, is the locale's decimal point. */
static struct phrase as_literal(struct phrase digits, const char *suffix) {
    int whole = (int)strspn(digits.text, "-0123456789");
    const char *rest = digits.text + whole + strcspn(digits.text + whole, "0123456789e");
    if (*rest == 'e') return phrase("%s%s", digits.text, suffix);
    return phrase("%.*s.%s%s", whole, digits.text, *rest ? rest : "0", suffix);
}

/* INFINITY would need math.h, which a freestanding compiler lacks. */
struct phrase float_literal(float value) {
    if (isinf(value)) return phrase("(%s1e30f * 1e30f)", value < 0 ? "-" : "");
    struct phrase digits = phrase("%.7g", (double)value);
    return as_literal(strtof(digits.text, NULL) == value ? digits : phrase("%.9g", (double)value), "f");
}

struct phrase double_literal(double value) {
    return as_literal(phrase("%.17g", value), "");
}
