/* A layer as a spec again, in its framework's usual keys. */
#ifndef CONVGEN_FRONT_SPEC_WRITE_H
#define CONVGEN_FRONT_SPEC_WRITE_H

#include "base/json.h"
#include "front/spec/layer.h"

/* It leaves out baked values, and so takes its weights at run time. */
json_t *layer_spec(const struct layer *layer);

#endif
