/* The emit stage for a network. */
#ifndef CONVGEN_MODULE_NETWORK_H
#define CONVGEN_MODULE_NETWORK_H

#include "module/source.h"
#include "program/program.h"

/* As emit_source(). */
bool emit_network(const struct program *program, const struct options *options, const struct text *summary,
                  struct source *source, convgen_error *error);

#endif
