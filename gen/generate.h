/* The driver: a layer or a network goes through the stages in order. */
#ifndef CONVGEN_GENERATE_H
#define CONVGEN_GENERATE_H

#include "module/source.h"
#include "program/program.h"

/* What the stages decide. Each part points at the one before it, so a design stays where it was made. */
struct design {
    const struct layer *layer;
    struct warnings warnings;
    struct geometry geometry, joined;
    struct stencil stencil;
    struct schedule schedule;
};

bool design_kernel(const struct layer *layer, const struct options *options, struct design *design,
                   convgen_error *error);

/* The same from the geometry on. */
bool design_geometry(const struct layer *layer, const struct geometry *geometry, const struct options *options,
                     struct design *design, convgen_error *error);

/* Free the program either way. */
bool design_network(const struct network *network, const struct options *options, struct program *program,
                    convgen_error *error);

/* Free the source either way. */
bool generate_network(const struct program *program, const struct options *options, struct source *source,
                      convgen_error *error);
bool generate_source(const struct design *design, const struct options *options, struct source *source,
                     convgen_error *error);

#endif
