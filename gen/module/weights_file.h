/* A network's packed weights and constants, as one file or as arrays in the code. docs/models.md has the format. */
#ifndef CONVGEN_MODULE_WEIGHTS_FILE_H
#define CONVGEN_MODULE_WEIGHTS_FILE_H

#include "program/program.h"

enum { WEIGHTS_FORMAT_VERSION = 1, WEIGHTS_HEADER_WORDS = 6 };

struct text emit_weights_file(const struct program *program);

/* The same buffers, each as an array of its own. */
struct text emit_baked_buffers(const struct program *program, const struct options *options);

#endif
