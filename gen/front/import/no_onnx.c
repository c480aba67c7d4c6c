/* Stands in for onnx.c where protobuf-c is not linked. */
#include "front/import/model_graph.h"

bool decode_onnx(const struct text *file, struct model_graph *graph) {
    (void)file;
    return REFUSE(graph->error,
                  "this build of convgen cannot read ONNX; install protobuf-c and its compiler, and build it again");
}

int decode_onnx_tensor(const struct text *file, struct model_graph *graph) {
    (void)decode_onnx(file, graph);
    return NO_TENSOR;
}
