/* For libFuzzer: any bytes as a model, through to C. A TFLite file shows by its mark, and all else is taken for ONNX.
 */
#include "handles.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

/* Large layers only make the planner slow. */
static bool is_small(const struct graph *graph) {
    enum { MOST_ELEMENTS = 1 << 14 };
    for (int i = 0; i < graph->value_count; i++)
        if (shape_count(&graph->values[i].shape) > MOST_ELEMENTS) return false;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    struct text file = {0};
    convgen_error error;
    text_add_bytes(&file, (const char *)bytes, count);
    convgen_layer *layer = layer_from_text(&file, "nowhere/model.onnx", NULL, &error);
    if (layer && is_small(graph_of(layer)))
        free(convgen_layer_source(layer, &(convgen_options){.target = "scalar", .optimize = "size"}, &error));
    convgen_layer_free(layer);
    text_free(&file);
    return 0;
}
