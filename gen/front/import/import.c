/* Converts a model's nodes, and reports what blocks it. */
#include "front/import/import.h"

#include "base/arith.h"
#include "base/file.h"
#include "base/json.h"
#include "base/json_text.h"
#include "front/import/decoded.h"
#include "front/import/inputs.h"
#include "front/import/refusal.h"
#include "front/import/walk.h"
#include "front/spec/npy.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool has_model_name(const char *path) {
    return has_extension(path, ".onnx") || has_extension(path, ".tflite");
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

static bool check_cut(const struct model_graph *graph, const char *name) {
    for (size_t i = 0; i < json_array_size(graph->nodes); i++) {
        const json_t *node = json_array_get(graph->nodes, i);
        for (size_t j = 0; j < count_at(node, "outputs"); j++)
            if (strcmp(name_at(node, "outputs", j), name) == 0) return true;
    }
    return REFUSE(graph->error, "--output: no node makes a tensor named \"%.200s\"; explain --tensors lists them",
                  name);
}

static bool take_inputs(const struct conversion *c, struct blockers *blockers, json_t *listing) {
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(c->graph->inputs); i++) {
        const json_t *input = json_array_get(c->graph->inputs, i);
        const char *name = text_at(input, "name"), *fault = text_at(input, "fault");
        enum type type = TYPE_FLOAT32;
        (void)find_type(text_at(input, "dtype"), &type);
        error_set(c->error, "%s", fault);
        ok = (*fault ? refuse_input(blockers, c, name) : note_type(c, name, type)) &&
             list_tensor(c, listing, name, NULL, *fault ? "refused" : "input");
    }
    return ok;
}

static bool refuse_model(const struct conversion *c, struct blockers *blockers, bool chose_shapes,
                         struct model_report *report) {
    json_t *cut = suggest_cut(blockers, c);
    struct text message = describe_blockers(blockers, cut, chose_shapes);
    abridge_refusal(&message, c->error);
    if (message.failed) error_set(c->error, "out of memory");
    if (report && !message.failed) text_take(&report->refusal, &message);
    text_free(&message);
    json_decref(cut);
    return false;
}

static bool convert_all(const struct conversion *c, const json_t *nodes, const struct model_changes *changes,
                        bool chose_shapes) {
    struct blockers blockers = open_blockers(changes->shapes.count == 0);
    json_t *listing = changes->report ? changes->report->tensors : NULL;
    bool ok = take_inputs(c, &blockers, listing) && convert_nodes(c, nodes, &blockers, listing) &&
              check_output_ranks(&blockers, c);
    if (changes->report) {
        changes->report->is_complete = ok;
        changes->report->warnings = *c->graph->warnings;
    }
    ok = ok && (has_blockers(&blockers) ? refuse_model(c, &blockers, chose_shapes, changes->report)
                                        : define_outputs(c) && read_network_outputs(c->reader, c->graph->outputs));
    close_blockers(&blockers);
    return ok;
}

static bool convert_graph(struct model_graph *graph, const struct model_changes *changes, const json_t *nodes,
                          struct model *model, struct network *network) {
    bool is_onnx = graph->framework == FRAMEWORK_ONNX, chose_shapes = false;
    if (!settle_inputs(graph, changes, nodes, &chose_shapes)) return false;
    model->spec = json_pack("{si ss so* so s[] sO}", "format_version", SPEC_FORMAT_VERSION, "framework",
                            is_onnx ? "onnx" : "tflite", "opset", is_onnx ? json_integer(graph->opset) : NULL, "inputs",
                            spec_inputs(graph), "layers", "outputs", graph->outputs);
    struct network_reader reader = {
        .network = network, .path = graph->path, .tensor_table = graph->tensor_table, .error = graph->error};
    struct conversion conversion = {.graph = graph,
                                    .reader = &reader,
                                    .spec_layers = json_object_get(model->spec, "layers"),
                                    .types = json_object(),
                                    .lost = json_object(),
                                    .held = json_object(),
                                    .variables = json_object(),
                                    .error = graph->error};
    bool ok = (model->spec || OUT_OF_MEMORY(graph->error)) && open_network(&reader, model->spec) &&
              convert_all(&conversion, nodes, changes, chose_shapes);
    close_network(&reader);
    json_decref(conversion.types);
    json_decref(conversion.lost);
    json_decref(conversion.held);
    json_decref(conversion.variables);
    return ok;
}

static bool cut_graph(struct model_graph *graph, const struct model_changes *changes) {
    bool ok = true;
    for (int i = 0; ok && i < changes->cuts.count; i++) ok = check_cut(graph, changes->cuts.items[i]);
    for (int i = 0; ok && i < changes->starts.count; i++) ok = start_at(graph, changes->starts.items[i]);
    for (int i = 0; ok && i < changes->operators.count; i++) ok = supply_operator(graph, changes->operators.items[i]);
    if (ok && changes->cuts.count) {
        json_decref(graph->outputs);
        graph->outputs = cut_names(changes);
    }
    return ok && (json_array_size(graph->outputs) > 0 || REFUSE(graph->error, "the model has no outputs"));
}

bool import_model(struct decoded_model *decoded, const struct model_changes *changes, struct model *model,
                  struct network *network) {
    struct model_graph *graph = &decoded->graph;
    model->tensor_table = decoded->tensor_table;
    decoded->tensor_table = (struct tensor_table){0};
    text_take(&network->files, &decoded->files);
    network->warnings = decoded->warnings;
    graph->tensor_table = &model->tensor_table;
    graph->files = &network->files;
    graph->warnings = &network->warnings;
    json_t *nodes = cut_graph(graph, changes) ? order_nodes(graph) : NULL;
    bool ok = nodes && convert_graph(graph, changes, nodes, model, network);
    json_decref(nodes);
    decoded_model_free(decoded);
    return ok;
}

bool changes_nodes(const struct model_changes *changes) {
    return changes->cuts.count || changes->starts.count || changes->constants.count || changes->operators.count;
}

void model_free(struct model *model) {
    json_decref(model->spec);
    tensor_table_free(&model->tensor_table);
    model->spec = NULL;
}
