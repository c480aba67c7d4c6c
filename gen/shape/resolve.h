/* The resolve stage: each framework's rules reduce a layer to its geometry. */
#ifndef CONVGEN_SHAPE_RESOLVE_H
#define CONVGEN_SHAPE_RESOLVE_H

#include "shape/geometry.h"
#include "spec/layer.h"

bool resolve_geometry(const struct layer *layer, struct geometry *geometry, struct warnings *warnings,
                      convgen_error *error);

#endif
