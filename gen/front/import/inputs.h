/* A model's inputs, after --start, --constant and --input-shape. */
#ifndef CONVGEN_FRONT_IMPORT_INPUTS_H
#define CONVGEN_FRONT_IMPORT_INPUTS_H

#include "front/import/import.h"
#include "front/import/model_graph.h"

/* Makes an inner tensor an input, with the type and the shape that the file gives it. */
bool start_at(struct model_graph *graph, const char *name);

/* As 1,3,224,224 or 1x3x224x224, in brackets or not. */
bool parse_shape(const char *text, struct shape *shape);

/* Leaves in the graph the inputs that are no constants, and after a cut or a start only those that `nodes` read. One
 * that is refused gets a "fault" that says why. Sets `chose_shapes` if a size does not come from the file. */
bool settle_inputs(struct model_graph *graph, const struct model_changes *changes, const json_t *nodes,
                   bool *chose_shapes);

/* The spec's "inputs": those without a fault. */
json_t *spec_inputs(const struct model_graph *graph);

#endif
