/* Layers and networks: reading them, and asking about them. */
#include "base/file.h"
#include "base/json_text.h"
#include "front/network/read.h"
#include "front/spec/reader.h"
#include "handles.h"

#include <stdlib.h>
#include <string.h>

const char *convgen_version(void) {
    return CONVGEN_VERSION;
}

/* `spec` is NULL for a model. */
static bool fill_network(convgen_layer *layer, const struct text *text, json_t *spec,
                         const struct model_changes *changes, convgen_error *error) {
    const char *origin = text_string(&layer->origin);
    json_t *outputs = spec ? cut_names(changes) : NULL;
    bool ok = spec ? read_network(spec, origin, outputs, &layer->network, error)
                   : import_model(text, origin, changes, &layer->model, &layer->network, error);
    json_decref(outputs);
    if (!changes->keeps_spec) model_free(&layer->model);
    ok = ok && (!changes->image.is_wanted || take_image(&layer->network.graph, &changes->image, error));
    return ok && run_graph_passes(&layer->network.graph, changes->skipped_passes, error);
}

static bool fill_layer(convgen_layer *layer, const struct text *text, json_t *spec, const struct model_changes *changes,
                       convgen_error *error) {
    if (spec && changes->signature) return REFUSE(error, "--signature applies only to a TFLite model");
    if (spec && (changes->starts.count || changes->operators.count))
        return REFUSE(error, "%s applies only to a model; edit the spec",
                      changes->starts.count ? "--start" : "--operator");
    if (spec && changes->report && changes->report->tensors)
        return REFUSE(error, "--tensors applies to a model; a spec names its layers itself");
    if (spec && (changes->shapes.count || changes->constants.count))
        return REFUSE(error, "%s applies to a model; in a spec, write it there",
                      changes->shapes.count ? "--input-shape" : "--constant");
    if (!spec || is_network_spec(spec)) return fill_network(layer, text, spec, changes, error);
    if (changes->image.is_wanted)
        return REFUSE(error, "--image is for networks; write {\"input\": [...], \"layers\": [this layer]}");
    return check_layer_op(spec, error) && read_layer(spec, text_string(&layer->origin), &layer->layer, error) &&
           resolve_geometry(&layer->layer, &layer->geometry, &layer->network.warnings, error) &&
           layer_graph(&layer->layer, &layer->geometry, &layer->network.graph, error);
}

convgen_layer *layer_from_text(const struct text *text, const char *origin, const struct model_changes *changes,
                               convgen_error *error) {
    static const struct model_changes none = {0};
    bool is_spec = !is_model(text, origin);
    json_t *spec = is_spec ? load_json(text_string(text), text->length, origin, "spec", error) : NULL;
    if (is_spec && !spec) return NULL;
    convgen_layer *layer = calloc(1, sizeof *layer);
    if (layer) text_add(&layer->origin, origin);
    if (layer && changes) layer->skipped_passes = changes->skipped_passes;
    bool ok = layer && !layer->origin.failed ? fill_layer(layer, text, spec, changes ? changes : &none, error)
                                             : OUT_OF_MEMORY(error);
    json_decref(spec);
    if (ok && changes && changes->stream.is_wanted)
        ok = make_stream(&layer->network.graph, &changes->stream, &layer->network.warnings, error);
    if (ok) return layer;
    error_locate(error, origin);
    convgen_layer_free(layer);
    return NULL;
}

convgen_layer *layer_from_file(const char *path, const struct model_changes *changes, convgen_error *error) {
    struct text text = {0};
    convgen_layer *layer = NULL;
    if (read_file(path, has_model_name(path) ? MAX_MODEL_BYTES : MAX_JSON_BYTES, &text, error))
        layer = layer_from_text(&text, path, changes, error);
    else
        error_locate(error, path);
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

const char *own_name(const convgen_layer *layer) {
    return is_network(layer) ? layer->network.name : layer->layer.name;
}

const struct text *files_of(const convgen_layer *layer) {
    return is_network(layer) ? &layer->network.files : &layer->layer.files;
}

int convgen_layer_count(const convgen_layer *layer, convgen_tensor tensor) {
    switch (tensor) {
    case CONVGEN_INPUT: return graph_of(layer)->input_count;
    case CONVGEN_OUTPUT: return graph_of(layer)->output_count;
    case CONVGEN_WEIGHTS: return layer->geometry.weights_shape.rank > 0;
    case CONVGEN_BIAS: return layer->geometry.has_bias;
    }
    return 0;
}

static struct tensor layer_tensor(const convgen_layer *layer, convgen_tensor tensor) {
    const struct geometry *geometry = &layer->geometry;
    const struct quantization *types = &geometry->quantization;
    if (tensor == CONVGEN_INPUT) return (struct tensor){geometry->input_shape, types->input.type, NULL};
    if (tensor == CONVGEN_OUTPUT) return (struct tensor){geometry->output_shape, types->output.type, NULL};
    if (tensor == CONVGEN_BIAS) return (struct tensor){{1, {layer->layer.out_channels}}, bias_type(types), NULL};
    return (struct tensor){geometry->weights_shape, types->weights.type, NULL};
}

static bool has_tensor(const convgen_layer *layer, convgen_tensor tensor, int index) {
    return index >= 0 && index < convgen_layer_count(layer, tensor);
}

struct tensor describe_tensor(const convgen_layer *layer, convgen_tensor tensor, int index) {
    const struct graph *graph = graph_of(layer);
    if (!has_tensor(layer, tensor, index)) return (struct tensor){.type = layer_tensor(layer, tensor).type};
    if (graph->is_layer) return layer_tensor(layer, tensor);
    const struct value *value = &graph->values[(tensor == CONVGEN_INPUT ? graph->inputs : graph->outputs)[index]];
    return (struct tensor){value->shape, value->element_type.type, NULL};
}

int convgen_layer_shape_at(const convgen_layer *layer, convgen_tensor tensor, int index,
                           int64_t sizes[CONVGEN_MAX_RANK]) {
    if (!has_tensor(layer, tensor, index)) return 0;
    struct shape shape = at_least_1d(describe_tensor(layer, tensor, index).shape);
    for (int i = 0; i < shape.rank; i++) sizes[i] = shape.sizes[i];
    return shape.rank;
}

convgen_type convgen_layer_type_at(const convgen_layer *layer, convgen_tensor tensor, int index) {
    static const convgen_type types[TYPE_COUNT] = {[TYPE_INT8] = CONVGEN_INT8,
                                                   [TYPE_UINT8] = CONVGEN_UINT8,
                                                   [TYPE_INT32] = CONVGEN_INT32,
                                                   [TYPE_INT16] = CONVGEN_INT16};
    return types[describe_tensor(layer, tensor, index).type];
}

size_t convgen_layer_bytes_at(const convgen_layer *layer, convgen_tensor tensor, int index) {
    struct tensor described = describe_tensor(layer, tensor, index);
    return has_tensor(layer, tensor, index) ? (size_t)(shape_count(&described.shape) * type_bytes(described.type)) : 0;
}

int convgen_layer_shape(const convgen_layer *layer, convgen_tensor tensor, int64_t sizes[CONVGEN_MAX_RANK]) {
    return convgen_layer_shape_at(layer, tensor, 0, sizes);
}

convgen_type convgen_layer_type(const convgen_layer *layer, convgen_tensor tensor) {
    return convgen_layer_type_at(layer, tensor, 0);
}

size_t convgen_layer_bytes(const convgen_layer *layer, convgen_tensor tensor) {
    return convgen_layer_bytes_at(layer, tensor, 0);
}

int convgen_layer_pads(const convgen_layer *layer, int64_t before[3], int64_t after[3]) {
    for (int i = 0; i < layer->geometry.rank; i++) {
        before[i] = layer->geometry.axes[i].before;
        after[i] = layer->geometry.axes[i].after;
    }
    return layer->geometry.rank;
}

const char *convgen_layer_warning(const convgen_layer *layer, int index) {
    return index >= 0 && index < layer->network.warnings.count ? layer->network.warnings.messages[index] : NULL;
}
