/* For libFuzzer: any bytes as a .npy file, and as the weights of a layer that they fit, through to C. */
#include "front/spec/npy.h"
#include "handles.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

static char path[] = "fuzzed-XXXXXX";

static void remove_file(void) {
    (void)remove(path);
}

static void put_file(const uint8_t *bytes, size_t count) {
    static int file = -1;
    if (file < 0 && ((file = mkstemp(path)) < 0 || atexit(remove_file) != 0)) abort();
    if (ftruncate(file, (off_t)count) != 0 || pwrite(file, bytes, count, 0) != (ssize_t)count) abort();
}

static void bake(const struct tensor *weights) {
    struct shape input = weights->shape;
    struct text spec = {0};
    convgen_error error;
    input.sizes[0] = 1;
    text_printf(&spec, "{\"op\": \"conv\", \"input\": [%s], \"weights\": \"%s\"%s}", shape_join(&input, ", ").text,
                path, weights->type == TYPE_FLOAT32 ? "" : ", \"dtype\": \"int8\", \"output_dtype\": \"int32\"");
    convgen_layer *layer = convgen_layer_parse(text_string(&spec), &error);
    if (layer) free(convgen_layer_source(layer, &(convgen_options){.target = "scalar"}, &error));
    convgen_layer_free(layer);
    text_free(&spec);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    put_file(bytes, count);
    for (enum type type = 0; type < TYPE_COUNT; type++) {
        struct tensor tensor = {0};
        convgen_error error;
        if (load_npy(path, type, &tensor, &error) && type <= TYPE_INT8) bake(&tensor);
        free(tensor.values);
    }
    return 0;
}
