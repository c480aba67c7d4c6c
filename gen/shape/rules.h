/* The resolve stage's rules for one axis. Each sets `before`, `after` and `output`. */
#ifndef CONVGEN_SHAPE_RULES_H
#define CONVGEN_SHAPE_RULES_H

#include "shape/resolve.h"

struct axis_case {
    const struct layer *layer;
    int index;
    const char *name; /* as "height" */
    struct axis *axis;
    struct warnings *warnings;
    convgen_error *error;
};

bool resolve_forward_axis(const struct axis_case *given);
bool resolve_transposed_axis(const struct axis_case *given);

bool is_same_padding(enum padding padding);

/* The key that gave the padding, as the user spelt it. */
const char *padding_key(const struct layer *layer);

/* As "kernel 3, stride 2, padding valid". */
struct phrase axis_settings(const struct axis_case *given);

/* These complete a geometry that has its shapes and strides. */
bool resolve_integers(const struct layer *layer, struct geometry *geometry, struct warnings *warnings,
                      convgen_error *error);
bool resolve_stream(const struct layer *layer, struct geometry *geometry, convgen_error *error);

#endif
