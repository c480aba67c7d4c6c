/* The module writer: a program becomes a C file, its header and perhaps a weights file. Nothing more is decided here.
 * Layers and networks differ only in their entry points. */
#ifndef CONVGEN_MODULE_MODULE_H
#define CONVGEN_MODULE_MODULE_H

#include "module/answers.h"
#include "module/source.h"
#include "program/program.h"

/* What the header's macros state. */
struct interface_sizes {
    int64_t packed, baked, scratch, part_scratch, state, steps;
};

struct interface_sizes find_sizes(const struct program *program, const struct options *options);

/* `summary` is whole lines of plain text, for the comment that opens both files. Free the source either way. */
bool write_module(const struct program *program, const struct options *options, const struct text *summary,
                  const struct answers *answers, struct source *source, convgen_error *error);

#endif
