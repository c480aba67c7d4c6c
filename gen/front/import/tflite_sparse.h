/* TFLite's sparse tensors. They are stored dense here. */
#ifndef CONVGEN_FRONT_IMPORT_TFLITE_SPARSE_H
#define CONVGEN_FRONT_IMPORT_TFLITE_SPARSE_H

#include "front/import/flatbuffer.h"
#include "front/import/model_graph.h"

/* Gives the tensor's place in the table, or NO_TENSOR. `dense` has its shape and its type. */
int add_tflite_sparse(struct model_graph *graph, struct flat_table sparsity, struct tensor dense,
                      struct flat_vector data);

#endif
