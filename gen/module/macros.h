/* What a header says of tensors. */
#ifndef CONVGEN_MODULE_MACROS_H
#define CONVGEN_MODULE_MACROS_H

#include "base/text.h"
#include "kernel/stencil.h"

void print_tensor_macros(struct text *out, struct phrase prefix, const struct shape *shape,
                         const struct element_type *element_type);

/* The input is a stream's block, and else the geometry's own. */
struct text layer_macros(const char *prefix, const struct shape *input, const struct geometry *geometry);

/* A sentence for the comment on `_pack`. */
struct phrase about_bias(const struct geometry *geometry);

#endif
