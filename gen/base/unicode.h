/* Text as editors and shells save it. */
#ifndef CONVGEN_BASE_UNICODE_H
#define CONVGEN_BASE_UNICODE_H

#include "base/text.h"

/* Appends the bytes as UTF-8, without a byte-order mark. They may be UTF-16 or UTF-32, if they start with that mark or
 * with ASCII. */
bool decode_text(const char *bytes, size_t length, struct text *utf8, convgen_error *error);

#endif
