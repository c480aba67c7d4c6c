/* Models that are read once, and then give a layer for each set of shapes. */
#include "base/file.h"
#include "base/json.h"
#include "changes.h"
#include "front/import/decoded.h"
#include "handles.h"

#include <stdlib.h>
#include <string.h>

/* A spec has no open sizes, and is only kept as text. */
struct convgen_model {
    struct text origin, spec;
    struct decoded_model decoded;
    bool is_spec;
};

static bool fill_model(convgen_model *model, const struct text *file, const char *name, const char *signature,
                       convgen_error *error) {
    text_add(&model->origin, name ? name : "model.onnx");
    if (model->origin.failed) return OUT_OF_MEMORY(error);
    model->is_spec = !is_model(file, model->origin.bytes);
    if (file->length > (model->is_spec ? MAX_JSON_BYTES : MAX_MODEL_BYTES)) return REFUSE(error, "is too large");
    if (model->is_spec && signature) return REFUSE(error, "--signature applies only to a TFLite model");
    if (model->is_spec) text_add_bytes(&model->spec, text_string(file), file->length);
    if (model->is_spec) return !model->spec.failed || OUT_OF_MEMORY(error);
    struct decoding decoding = {model->origin.bytes, signature, .will_change = true, .lacks_folder = !name};
    return decode_model(file, &decoding, &model->decoded, error);
}

convgen_model *convgen_model_read(const void *bytes, size_t size, const char *name, const char *signature,
                                  convgen_error *error) {
    convgen_error ignored;
    if (!error) error = &ignored;
    struct text file = {.bytes = (char *)bytes, .length = bytes ? size : 0};
    convgen_model *model = calloc(1, sizeof *model);
    if (model ? fill_model(model, &file, name, signature, error) : OUT_OF_MEMORY(error)) return model;
    error_locate(error, name ? name : "model");
    convgen_model_free(model);
    return NULL;
}

convgen_model *convgen_model_load(const char *path, const char *signature, convgen_error *error) {
    convgen_error ignored;
    if (!error) error = &ignored;
    if (!path) path = "";
    struct text file = {0};
    convgen_model *model = read_source_file(path, &file, error)
                               ? convgen_model_read(file.bytes, file.length, path, signature, error)
                               : NULL;
    text_free(&file);
    return model;
}

void convgen_model_free(convgen_model *model) {
    if (!model) return;
    decoded_model_free(&model->decoded);
    text_free(&model->origin);
    text_free(&model->spec);
    free(model);
}

int convgen_model_input(const convgen_model *model, int index, convgen_tensor_info *info) {
    const json_t *input = model && !model->is_spec ? declared_input(&model->decoded, index) : NULL;
    if (!input) return -1;
    const json_t *shape = json_object_get(input, "shape"), *quantization = json_object_get(input, "quantization");
    bool has_shape = json_is_array(shape) && json_array_size(shape) <= CONVGEN_MAX_RANK;
    *info = (convgen_tensor_info){
        text_at(input, "name"), text_at(input, "dtype"), has_shape ? (int)json_array_size(shape) : -1,
        .scale = (float)json_number_value(json_object_get(quantization, "scale")),
        .zero_point = (int32_t)json_number_value(json_object_get(quantization, "zero_point"))};
    for (int i = 0; i < info->rank; i++) {
        json_int_t size = json_integer_value(json_array_get(shape, (size_t)i));
        info->sizes[i] = size > 0 ? size : -1;
    }
    return 0;
}

/* Conversion changes the nodes and adds to the constants, so it gets a copy. */
static convgen_layer *resolve_model(const convgen_model *model, const struct model_changes *changes,
                                    convgen_error *error) {
    const char *origin = text_string(&model->origin);
    if (model->is_spec) return layer_from_text(&model->spec, origin, changes, error);
    struct decoded_model copy;
    convgen_layer *layer =
        copy_decoded_model(&model->decoded, &copy, error) ? layer_from_model(&copy, origin, changes, error) : NULL;
    decoded_model_free(&copy);
    return layer;
}

/* `report` may be NULL. */
static convgen_layer *resolve_request(const convgen_model *model, const convgen_changes *given,
                                      struct model_report *report, convgen_error *error) {
    if (!model) {
        error_set(error, "the model is NULL; the call that should have made it has the reason");
        return NULL;
    }
    struct host_changes own;
    bool ok = take_changes(given, &own, error);
    own.changes.report = report;
    convgen_layer *layer = ok ? resolve_model(model, &own.changes, error) : NULL;
    free_changes(&own);
    return layer;
}

convgen_layer *convgen_model_layer(const convgen_model *model, const convgen_changes *changes, convgen_error *error) {
    convgen_error ignored;
    return resolve_request(model, changes, NULL, error ? error : &ignored);
}

char *convgen_model_tensors(const convgen_model *model, const convgen_changes *changes, convgen_error *error) {
    convgen_error ignored;
    if (!error) error = &ignored;
    struct model_report report = {.tensors = json_array()};
    if (report.tensors || OUT_OF_MEMORY(error)) convgen_layer_free(resolve_request(model, changes, &report, error));
    struct text out = report.is_complete ? print_json(json_pack("{sO}", "tensors", report.tensors)) : (struct text){0};
    json_decref(report.tensors);
    text_free(&report.refusal);
    if (!out.failed) return out.bytes;
    error_set(error, "out of memory");
    text_free(&out);
    return NULL;
}
