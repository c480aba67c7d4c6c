/* The file of --target auto. Each instruction set has a path: a whole module whose entry points are static. The public
 * ones call those of the best path that the CPU runs. */
#ifndef CONVGEN_MODULE_DISPATCHER_H
#define CONVGEN_MODULE_DISPATCHER_H

#include "module/module.h"

struct path {
    const char *condition; /* for the preprocessor */
    struct phrase name;
    struct text code;
    struct interface_sizes sizes;
};

struct paths {
    struct path list[MAX_PATHS]; /* the best first */
    int count;
    const struct program *program; /* of any of them, for what they all have in common */
};

/* As write_module(). It takes the paths' code. */
bool write_dispatcher(struct paths *paths, const struct options *options, const struct text *summary,
                      const struct answers *answers, struct source *source, convgen_error *error);

#endif
