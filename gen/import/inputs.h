/* A model's inputs, after --constant and --input-shape. */
#ifndef CONVGEN_IMPORT_INPUTS_H
#define CONVGEN_IMPORT_INPUTS_H

#include "import/graph.h"
#include "import/import.h"

/* Gives the spec's "inputs", or NULL with the error set. After a cut, only those that `nodes` read are kept. */
json_t *settle_inputs(struct graph *graph, const struct model_changes *changes, const json_t *nodes,
                      struct warnings *warnings);

#endif
