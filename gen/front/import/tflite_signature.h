/* A TFLite model may offer several functions, its signatures. Each has a subgraph of its own. */
#ifndef CONVGEN_FRONT_IMPORT_TFLITE_SIGNATURE_H
#define CONVGEN_FRONT_IMPORT_TFLITE_SIGNATURE_H

#include "front/import/flatbuffer.h"

/* Gives the subgraph of the signature that was asked for, or else of "serving_default" or of the only one. */
bool choose_subgraph(struct model_graph *graph, struct flat_table model, int64_t *subgraph);

#endif
