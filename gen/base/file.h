/* Reading and writing files. */
#ifndef CONVGEN_BASE_FILE_H
#define CONVGEN_BASE_FILE_H

#include "base/text.h"

#include <stdio.h>

/* Both append all the bytes to `content`. A message gives the cause; the caller adds the file's name. */
bool read_stream(FILE *stream, struct text *content, convgen_error *error);
bool read_file(const char *path, struct text *content, convgen_error *error);

/* If it fails, errno says why. */
bool write_and_close(FILE *file, const struct text *content);

/* What follows the last slash. */
const char *base_name(const char *path);

/* In any letter case. `extension` starts with the dot. */
bool has_extension(const char *path, const char *extension);

#endif
