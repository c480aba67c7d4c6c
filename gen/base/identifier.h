/* The names that generated code may take. */
#ifndef CONVGEN_BASE_IDENTIFIER_H
#define CONVGEN_BASE_IDENTIFIER_H

#include "base/error.h"

enum { MAX_NAME_LENGTH = 63 };

bool is_name_character(char c);

/* The patterns are the shell's, with spaces between them. */
bool matches_any(const char *patterns, const char *name);

/* Why `name` cannot name a kernel, to follow the name in a message; NULL if it can. */
const char *identifier_fault(const char *name);

/* A usable name made from the stem of a file's name. */
struct phrase identifier_from_path(const char *path);

#endif
