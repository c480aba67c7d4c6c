#include "front/import/decoded.h"

#include "base/array.h"
#include "base/file.h"

#include <string.h>

bool has_tflite_mark(const struct text *file) {
    return file->length >= 8 && memcmp(file->bytes + 4, "TFL3", 4) == 0 && file->bytes[3] == 0;
}

enum { JSON_PARTS = 7 };

struct json_parts {
    json_t **at[JSON_PARTS];
};

static struct json_parts parts_of(struct model_graph *graph) {
    return (struct json_parts){{&graph->nodes, &graph->inputs, &graph->outputs, &graph->declared, &graph->supplied,
                                &graph->bodies, &graph->constants}};
}

static void connect_graph(struct decoded_model *model, convgen_error *error) {
    model->graph.tensor_table = &model->tensor_table;
    model->graph.files = &model->files;
    model->graph.warnings = &model->warnings;
    model->graph.error = error;
}

bool decode_model(const struct text *file, const struct decoding *decoding, struct decoded_model *model,
                  convgen_error *error) {
    *model = (struct decoded_model){.graph = {.will_change = decoding->will_change,
                                              .lacks_folder = decoding->lacks_folder,
                                              .signature = decoding->signature,
                                              .nodes = json_array(),
                                              .inputs = json_array(),
                                              .outputs = json_array(),
                                              .declared = json_object(),
                                              .supplied = json_object(),
                                              .bodies = json_object(),
                                              .constants = json_object(),
                                              .room = BASE_ROOM + ROOM_PER_BYTE * (int64_t)file->length,
                                              .path = decoding->path}};
    connect_graph(model, error);
    if (has_extension(decoding->path, ".tflite") || has_tflite_mark(file)) return decode_tflite(file, &model->graph);
    return (!decoding->signature || REFUSE(error, "--signature applies only to a TFLite model")) &&
           decode_onnx(file, &model->graph);
}

static bool copy_table(const struct tensor_table *from, struct tensor_table *to) {
    for (const struct tensor *tensor = from->tensors; to->count < from->count; tensor++)
        if (!APPEND(to->tensors, to->count, (struct tensor){0}) || !copy_tensor(tensor, &to->tensors[to->count - 1]))
            return false;
    return true;
}

bool copy_decoded_model(const struct decoded_model *from, struct decoded_model *to, convgen_error *error) {
    *to = (struct decoded_model){.graph = from->graph, .warnings = from->warnings};
    connect_graph(to, error);
    struct json_parts parts = parts_of(&to->graph);
    bool ok = true;
    for (int i = 0; i < JSON_PARTS; i++) {
        *parts.at[i] = json_deep_copy(*parts.at[i]);
        ok = ok && *parts.at[i];
    }
    text_add_bytes(&to->files, text_string(&from->files), from->files.length);
    return (ok && !to->files.failed && copy_table(&from->tensor_table, &to->tensor_table)) || OUT_OF_MEMORY(error);
}

void decoded_model_free(struct decoded_model *model) {
    struct json_parts parts = parts_of(&model->graph);
    for (int i = 0; i < JSON_PARTS; i++) json_decref(*parts.at[i]);
    tensor_table_free(&model->tensor_table);
    text_free(&model->files);
    *model = (struct decoded_model){0};
}

const json_t *declared_input(const struct decoded_model *model, int index) {
    for (size_t i = 0; i < json_array_size(model->graph.inputs); i++) {
        const json_t *input = json_array_get(model->graph.inputs, i);
        if (constant_index(&model->graph, text_at(input, "name")) == NO_TENSOR && index-- == 0) return input;
    }
    return NULL;
}
