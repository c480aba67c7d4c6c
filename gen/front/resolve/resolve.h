/* Each framework's rules reduce a layer to its geometry. */
#ifndef CONVGEN_FRONT_RESOLVE_RESOLVE_H
#define CONVGEN_FRONT_RESOLVE_RESOLVE_H

#include "front/spec/layer.h"
#include "graph/geometry.h"

bool resolve_geometry(const struct layer *layer, struct geometry *geometry, struct warnings *warnings,
                      convgen_error *error);

/* Its last step: the tensors' shapes and strides, from the geometry's axes and the layer's layouts. */
void lay_out_tensors(const struct layer *layer, struct geometry *geometry);

/* How the rules came to one axis. */
struct working {
    struct text lines;   /* each formula, with this layer's numbers in it */
    int64_t least, most; /* of the sizes that `output_shape` could have asked for, if it decided this one */
};

/* One axis alone. Even after a refusal it has the size that the rules came to. `working` may be NULL. */
bool resolve_axis(const struct layer *layer, int index, struct axis *axis, struct working *working);

#endif
