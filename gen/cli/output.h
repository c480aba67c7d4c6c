/* Writes the command's files, whole or not at all. */
#ifndef CONVGEN_CLI_OUTPUT_H
#define CONVGEN_CLI_OUTPUT_H

#include "cli/commands.h"

#define STANDARD_OUTPUT "/dev/stdout"

struct output {
    const char *path;
    const struct text *content;
};

/* None may replace a file that the job reads. Any other file that convgen did not write is kept as NAME.~1~, or under
 * the next free number, with a warning. */
bool write_outputs(const struct output *outputs, int count, struct job *job);

/* What write_outputs() first asks of each, for a job that should not find out only at its end. */
bool check_output(const char *path, const struct job *job);

/* A device or a pipe cannot be replaced, and has no place beside it for a header. */
bool is_stream(const char *path);

struct text with_extension(const char *path, const char *extension);

/* A header replaces only one that convgen wrote. */
bool check_header(const char *kernel, const char *header, convgen_error *error);

#endif
