/* Tensors that lie in files beside a model. */
#ifndef CONVGEN_FRONT_IMPORT_EXTERNAL_H
#define CONVGEN_FRONT_IMPORT_EXTERNAL_H

#include "front/import/model_graph.h"

/* Only from a regular file within the model's folder, wherever links lead. The caller frees the bytes. */
uint8_t *read_external(struct model_graph *graph, const char *location, int64_t offset, int64_t count);

#endif
