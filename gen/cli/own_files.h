/* Tells the files that convgen wrote, which it may replace, from a user's. */
#ifndef CONVGEN_CLI_OWN_FILES_H
#define CONVGEN_CLI_OWN_FILES_H

#include "base/text.h"

/* Whether nothing is lost if the file gets this content: it is absent, empty, convgen's own, or the same already. */
bool is_replaceable(const char *path, const struct text *content);

bool has_content(const char *path, const struct text *content);

#endif
