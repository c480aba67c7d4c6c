/* The orders that the axes of weights may be in, and which of them a shape fits. */
#ifndef CONVGEN_FRONT_SPEC_WEIGHTS_LAYOUT_H
#define CONVGEN_FRONT_SPEC_WEIGHTS_LAYOUT_H

#include "front/spec/layer.h"

struct phrase framework_weights_layout(const struct layer *layer);
void set_weights_layout(struct layer *layer, const char *letters);

/* First those that keep the spatial axes together and in order, and then every order. Empty past the last. */
enum { USUAL_LAYOUTS = 6 };
struct phrase nth_weights_layout(int rank, int index);

/* The layer with the sizes that the spec left out taken from weights of this shape. */
struct layer completed_by(const struct layer *layer, const struct shape *shape);

/* Whether that layer has weights of just this shape. */
bool has_weights_shape(const struct layer *layer, const struct shape *shape);

/* Whether depthwise weights may also have TensorFlow's and TFLite's own shapes. */
bool has_depthwise_shapes(const struct layer *layer);

/* Rewrites such a shape as the usual one. False if it is ambiguous. */
bool accept_depthwise_shapes(const struct layer *layer, struct shape *shape);

/* Whether weights of this shape hold the same bytes as those of layer_weights_shape(). */
bool weights_fit(const struct layer *layer, const struct shape *shape);

/* A layout in which that shape has a square kernel, if it has none in the layer's own. Otherwise empty. */
struct phrase squarer_weights_layout(const struct layer *layer, const struct shape *shape);

/* A line to end a refusal of that shape with. Empty if no other layout fits it either. */
struct phrase weights_layout_advice(const struct layer *layer, const struct shape *shape);

#endif
