/* --target auto: the driver runs once for each path, and a dispatcher joins them. */
#ifndef CONVGEN_PATHS_H
#define CONVGEN_PATHS_H

#include "generate.h"

/* As generate(). */
bool generate_paths(const struct graph *graph, const struct options *options, struct source *source,
                    convgen_error *error);

/* Turns the options into those of the path that needs the most scratch, as the header states it. */
bool choose_widest_path(const struct graph *graph, struct options *options, convgen_error *error);

#endif
