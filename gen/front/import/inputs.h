/* A model's inputs, after --constant and --input-shape. */
#ifndef CONVGEN_FRONT_IMPORT_INPUTS_H
#define CONVGEN_FRONT_IMPORT_INPUTS_H

#include "front/import/import.h"
#include "front/import/model_graph.h"

/* Leaves in the graph the inputs that are no constants, and after a cut only those that `nodes` read. One that is
 * refused gets a "fault" that says why. Sets `chose_shapes` if a size does not come from the file. */
bool settle_inputs(struct model_graph *graph, const struct model_changes *changes, const json_t *nodes,
                   bool *chose_shapes);

/* The spec's "inputs": those without a fault. */
json_t *spec_inputs(const struct model_graph *graph);

#endif
