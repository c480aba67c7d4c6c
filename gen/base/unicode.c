#include "base/unicode.h"

#include "base/arith.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

static const struct encoding {
    const char *name, *mark;
    size_t mark_bytes;
    const char *ascii; /* which bytes of such a character are 0 */
} encodings[] = {
    {"UTF-32LE", "\xFF\xFE\0\0", 4, "a000"}, {"UTF-32BE", "\0\0\xFE\xFF", 4, "000a"}, {"UTF-16LE", "\xFF\xFE", 2, "a0"},
    {"UTF-16BE", "\xFE\xFF", 2, "0a"},       {"UTF-8", "\xEF\xBB\xBF", 3, ""},
};

static bool has_mark(const struct encoding *encoding, const char *bytes, size_t length) {
    return length >= encoding->mark_bytes && memcmp(bytes, encoding->mark, encoding->mark_bytes) == 0;
}

static bool starts_with_ascii(const struct encoding *encoding, const char *bytes, size_t length) {
    for (size_t i = 0; encoding->ascii[i]; i++)
        if (i == length || (bytes[i] == 0) != (encoding->ascii[i] == '0')) return false;
    return true;
}

static bool convert(const char *from, const char *bytes, size_t length, struct text *utf8, convgen_error *error) {
    iconv_t converter = iconv_open("UTF-8", from);
    if ((intptr_t)converter == -1) return REFUSE(error, "is %s, which this system cannot read; save it as UTF-8", from);
    bool ok = true;
    for (char *rest = (char *)bytes; ok && length > 0;) {
        char buffer[4096], *end = buffer;
        size_t room = sizeof buffer;
        ok = iconv(converter, &rest, &length, &end, &room) != (size_t)-1 || errno == E2BIG;
        text_add_bytes(utf8, buffer, (size_t)(end - buffer));
    }
    (void)iconv_close(converter);
    return ok || REFUSE(error, "starts as %s, but is damaged or cut short", from);
}

bool decode_text(const char *bytes, size_t length, struct text *utf8, convgen_error *error) {
    const struct encoding *encoding = encodings, *last = &encodings[COUNT_OF(encodings) - 1];
    while (encoding < last && !has_mark(encoding, bytes, length) && !starts_with_ascii(encoding, bytes, length))
        encoding++;
    size_t skipped = has_mark(encoding, bytes, length) ? encoding->mark_bytes : 0;
    text_add_bytes(utf8, bytes + skipped, encoding == last ? length - skipped : 0); /* even an empty text has bytes */
    return (encoding == last || convert(encoding->name, bytes + skipped, length - skipped, utf8, error)) &&
           (!utf8->failed || OUT_OF_MEMORY(error));
}
