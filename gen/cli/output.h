/* Writes a kernel and its header, whole or not at all. */
#ifndef CONVGEN_CLI_OUTPUT_H
#define CONVGEN_CLI_OUTPUT_H

#include "emit/source.h"

/* The header goes beside `path`. Neither may replace the spec, and the header replaces only one that convgen wrote. */
bool write_source(const struct source *source, const char *path, const char *spec, convgen_error *error);

#endif
