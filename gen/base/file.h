/* Reading and writing files. */
#ifndef CONVGEN_BASE_FILE_H
#define CONVGEN_BASE_FILE_H

#include "base/text.h"

#include <stdio.h>

/* Neither protocol buffers nor FlatBuffers can be larger than the second. */
enum { MAX_JSON_BYTES = 256 << 20, MAX_MODEL_BYTES = INT32_MAX };

/* In all that read, a message gives the cause, and the caller adds the file's name. NULL if it fails. */
FILE *open_to_read(const char *path, convgen_error *error);

/* Appends so many bytes to `content`, or all that are left. */
bool read_bytes(FILE *stream, size_t count, struct text *content, convgen_error *error);

/* These append all the bytes, and refuse more than `most`. */
bool read_stream(FILE *stream, size_t most, struct text *content, convgen_error *error);
bool read_file(const char *path, size_t most, struct text *content, convgen_error *error);

/* How many a regular file still has, without reading them; -1 for a pipe or a device. */
int64_t bytes_left(FILE *stream);

/* If it fails, errno says why. */
bool write_and_close(FILE *file, const struct text *content);

/* What follows the last slash. */
const char *base_name(const char *path);

/* In any letter case. `extension` starts with the dot. */
bool has_extension(const char *path, const char *extension);

#endif
