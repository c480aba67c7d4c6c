/* Writes a portable weights file. docs/shipping.md has the format, and templates/network/portable_reader.c.in reads it.
 */
#ifndef CONVGEN_MODULE_PORTABLE_FILE_H
#define CONVGEN_MODULE_PORTABLE_FILE_H

#include "module/stored_tensors.h"

enum { PORTABLE_FORMAT_VERSION = 1 };

/* Free the file either way. */
bool emit_portable_file(const struct graph *graph, const struct stored_tensors *tensors, struct text *file,
                        convgen_error *error);

uint32_t portable_checksum(const struct text *file);

#endif
