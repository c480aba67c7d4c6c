#include "import/import.h"

#include "base/arith.h"
#include "base/file.h"
#include "base/json_text.h"
#include "import/convert.h"
#include "import/inputs.h"
#include "spec/npy.h"

#include <string.h>
#include <sys/stat.h>

bool has_model_name(const char *path) {
    return has_extension(path, ".onnx") || has_extension(path, ".tflite");
}

static bool has_tflite_mark(const struct text *file) {
    return file->length >= 8 && memcmp(file->bytes + 4, "TFL3", 4) == 0 && file->bytes[3] == 0;
}

bool is_model(const struct text *file, const char *path) {
    return has_model_name(path) || has_tflite_mark(file);
}

bool names_network(const char *path) {
    struct stat status;
    struct text file = {0};
    convgen_error ignored;
    if (has_model_name(path)) return true;
    bool is_read =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && read_file(path, MAX_JSON_BYTES, &file, &ignored);
    json_t *spec = is_read ? load_json(text_string(&file), file.length, path, "spec", &ignored) : NULL;
    bool is_network = has_tflite_mark(&file) || is_network_spec(spec);
    json_decref(spec);
    text_free(&file);
    return is_network;
}

json_t *cut_names(const struct model_changes *changes) {
    json_t *names = changes->cuts.count ? json_array() : NULL;
    for (int i = 0; i < changes->cuts.count; i++) names = appended(names, name_json(changes->cuts.items[i], SIZE_MAX));
    return names;
}

static bool check_cut(const struct graph *graph, const char *name) {
    for (size_t i = 0; i < json_array_size(graph->nodes); i++) {
        const json_t *node = json_array_get(graph->nodes, i);
        for (size_t j = 0; j < count_at(node, "outputs"); j++)
            if (strcmp(name_at(node, "outputs", j), name) == 0) return true;
    }
    return REFUSE(graph->error, "--output: no node makes a tensor named \"%.200s\"; explain lists some, and import all",
                  name);
}

static bool convert_graph(struct graph *graph, const struct model_changes *changes, const json_t *nodes,
                          struct model *model, struct network *network) {
    json_t *inputs = settle_inputs(graph, changes, nodes, &network->warnings);
    if (!inputs) return false;
    bool is_onnx = graph->framework == FRAMEWORK_ONNX;
    model->spec = json_pack("{si ss so* so s[] sO}", "format_version", SPEC_FORMAT_VERSION, "framework",
                            is_onnx ? "onnx" : "tflite", "opset", is_onnx ? json_integer(graph->opset) : NULL, "inputs",
                            inputs, "layers", "outputs", graph->outputs);
    struct network_reader reader = {
        .network = network, .path = graph->path, .shelf = graph->shelf, .error = graph->error};
    struct conversion conversion = {.graph = graph,
                                    .reader = &reader,
                                    .spec_layers = json_object_get(model->spec, "layers"),
                                    .error = graph->error};
    bool ok = (model->spec || OUT_OF_MEMORY(graph->error)) && open_network(&reader, model->spec) &&
              convert_nodes(&conversion, nodes) && read_network_outputs(&reader, graph->outputs);
    close_network(&reader);
    if (!ok && changes->shapes.count) error_append(graph->error, "\n  The model may not fit this --input-shape.");
    return ok;
}

bool import_model(const struct text *file, const char *path, const struct model_changes *changes, struct model *model,
                  struct network *network, convgen_error *error) {
    struct graph graph = {.will_change = changes->cuts.count || changes->constants.count,
                          .nodes = json_array(),
                          .inputs = json_array(),
                          .outputs = json_array(),
                          .constants = json_object(),
                          .shelf = &model->shelf,
                          .room = BASE_ROOM + ROOM_PER_BYTE * (int64_t)file->length,
                          .path = path,
                          .files = &network->files,
                          .error = error};
    bool ok = (has_extension(path, ".tflite") || has_tflite_mark(file) ? decode_tflite : decode_onnx)(file, &graph);
    for (int i = 0; ok && i < changes->cuts.count; i++) ok = check_cut(&graph, changes->cuts.items[i]);
    if (ok && changes->cuts.count) {
        json_decref(graph.outputs);
        graph.outputs = cut_names(changes);
    }
    ok = ok && (json_array_size(graph.outputs) > 0 || REFUSE(error, "the model has no outputs"));
    json_t *nodes = ok ? order_nodes(&graph) : NULL;
    ok = nodes && convert_graph(&graph, changes, nodes, model, network);
    json_decref(nodes);
    json_decref(graph.nodes);
    json_decref(graph.inputs);
    json_decref(graph.outputs);
    json_decref(graph.constants);
    return ok;
}

void model_free(struct model *model) {
    json_decref(model->spec);
    shelf_free(&model->shelf);
    model->spec = NULL;
}

bool load_tensor_file(const char *path, enum type type, struct tensor *tensor, convgen_error *error) {
    if (!has_extension(path, ".pb")) return load_npy(path, type, tensor, error);
    struct text file = {0}, files = {0};
    struct shelf shelf = {0};
    struct graph graph = {.shelf = &shelf, .room = MAX_ELEMENTS, .path = path, .files = &files, .error = error};
    bool ok = read_file(path, MAX_MODEL_BYTES, &file, error) && decode_onnx_tensor(&file, &graph) != NO_TENSOR &&
              (shelf.tensors->type == type ||
               REFUSE(error, "holds %s, where %s is needed", type_name(shelf.tensors->type), type_name(type))) &&
              (copy_tensor(shelf.tensors, tensor) || OUT_OF_MEMORY(error));
    if (!ok) error_locate(error, path);
    shelf_free(&shelf);
    text_free(&file);
    text_free(&files);
    return ok;
}
