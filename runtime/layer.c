/* Reading layers and networks. */
#include "base/file.h"
#include "base/json_text.h"
#include "front/import/decoded.h"
#include "front/network/read.h"
#include "front/spec/reader.h"
#include "handles.h"

#include <stdlib.h>
#include <string.h>

const char *convgen_version(void) {
    return CONVGEN_VERSION;
}

/* One of the two is NULL. */
struct content {
    json_t *spec;
    struct decoded_model *model;
};

static bool fill_network(convgen_layer *layer, struct content content, const struct model_changes *changes,
                         convgen_error *error) {
    json_t *outputs = content.spec ? cut_names(changes) : NULL;
    bool ok = content.spec ? read_network(content.spec, text_string(&layer->origin), outputs, &layer->network, error)
                           : import_model(content.model, changes, &layer->model, &layer->network);
    json_decref(outputs);
    if (!changes->keeps_spec) model_free(&layer->model);
    ok = ok && (!changes->image.is_wanted || take_image(&layer->network.graph, &changes->image, error));
    return ok && run_graph_passes(&layer->network.graph, changes->skipped_passes, error);
}

static bool fill_layer(convgen_layer *layer, struct content content, const struct model_changes *changes,
                       convgen_error *error) {
    json_t *spec = content.spec;
    if (spec && changes->signature) return REFUSE(error, "--signature applies only to a TFLite model");
    if (spec && (changes->starts.count || changes->operators.count))
        return REFUSE(error, "%s applies only to a model; edit the spec",
                      changes->starts.count ? "--start" : "--operator");
    if (spec && changes->report && changes->report->tensors)
        return REFUSE(error, "--tensors applies to a model; a spec names its layers itself");
    if (spec && (changes->shapes.count || changes->constants.count))
        return REFUSE(error, "%s applies to a model; in a spec, write it there",
                      changes->shapes.count ? "--input-shape" : "--constant");
    if (!spec || is_network_spec(spec)) return fill_network(layer, content, changes, error);
    if (changes->image.is_wanted)
        return REFUSE(error, "--image is for networks; write {\"input\": [...], \"layers\": [this layer]}");
    return check_layer_op(spec, error) && read_layer(spec, text_string(&layer->origin), &layer->layer, error) &&
           resolve_geometry(&layer->layer, &layer->geometry, &layer->network.warnings, error) &&
           layer_graph(&layer->layer, &layer->geometry, &layer->network.graph, error);
}

static convgen_layer *make_layer(struct content content, const char *origin, const struct model_changes *changes,
                                 convgen_error *error) {
    convgen_layer *layer = calloc(1, sizeof *layer);
    if (layer) text_add(&layer->origin, origin);
    if (layer) layer->skipped_passes = changes->skipped_passes;
    bool ok = layer && !layer->origin.failed ? fill_layer(layer, content, changes, error) : OUT_OF_MEMORY(error);
    if (ok && changes->stream.is_wanted)
        ok = make_stream(&layer->network.graph, &changes->stream, &layer->network.warnings, error);
    if (ok) return layer;
    error_locate(error, origin);
    convgen_layer_free(layer);
    return NULL;
}

convgen_layer *layer_from_model(struct decoded_model *model, const char *origin, const struct model_changes *changes,
                                convgen_error *error) {
    return make_layer((struct content){.model = model}, origin, changes, error);
}

convgen_layer *layer_from_text(const struct text *text, const char *origin, const struct model_changes *changes,
                               convgen_error *error) {
    static const struct model_changes none = {0};
    if (!changes) changes = &none;
    convgen_layer *layer = NULL;
    if (!is_model(text, origin)) {
        json_t *spec = load_json(text_string(text), text->length, origin, "spec", error);
        if (spec) layer = make_layer((struct content){.spec = spec}, origin, changes, error);
        json_decref(spec);
        return layer;
    }
    struct decoded_model model;
    struct decoding decoding = {origin, changes->signature, changes_nodes(changes), false};
    if (decode_model(text, &decoding, &model, error))
        layer = layer_from_model(&model, origin, changes, error);
    else
        error_locate(error, origin);
    decoded_model_free(&model);
    return layer;
}

bool read_source_file(const char *path, struct text *text, convgen_error *error) {
    if (read_file(path, has_model_name(path) ? MAX_MODEL_BYTES : MAX_JSON_BYTES, text, error)) return true;
    error_locate(error, path);
    return false;
}

convgen_layer *layer_from_file(const char *path, const struct model_changes *changes, convgen_error *error) {
    struct text text = {0};
    convgen_layer *layer = read_source_file(path, &text, error) ? layer_from_text(&text, path, changes, error) : NULL;
    text_free(&text);
    return layer;
}

convgen_layer *convgen_layer_parse(const char *json, convgen_error *error) {
    convgen_error ignored;
    struct text text = {.bytes = (char *)json, .length = json ? strlen(json) : 0};
    return layer_from_text(&text, "spec", NULL, error ? error : &ignored);
}

convgen_layer *convgen_layer_load(const char *path, convgen_error *error) {
    convgen_error ignored;
    return layer_from_file(path ? path : "", NULL, error ? error : &ignored);
}

void convgen_layer_free(convgen_layer *layer) {
    if (!layer) return;
    network_free(&layer->network);
    model_free(&layer->model);
    layer_free(&layer->layer);
    text_free(&layer->origin);
    free(layer);
}

const char *convgen_layer_name(const convgen_layer *layer) {
    return is_network(layer) ? layer->network.name : layer->layer.name;
}

const struct text *files_of(const convgen_layer *layer) {
    return is_network(layer) ? &layer->network.files : &layer->layer.files;
}
