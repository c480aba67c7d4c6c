/* Decodes ONNX's tensors into the tensor table. */
#ifndef CONVGEN_FRONT_IMPORT_ONNX_TENSOR_H
#define CONVGEN_FRONT_IMPORT_ONNX_TENSOR_H

#include "front/import/model_graph.h"
#include "wire.pb-c.h"

bool has_known_type(const Wire__Tensor *wire);

/* These give its place, or NO_TENSOR. A sparse tensor is stored dense. */
int read_tensor_message(struct model_graph *graph, const Wire__Tensor *wire);
int read_sparse_message(struct model_graph *graph, const Wire__SparseTensor *wire);

#endif
