/* A tensor that the user gives in a file: a .npy, or one of ONNX's .pb. */
#include "base/file.h"
#include "front/import/import.h"
#include "front/import/model_graph.h"
#include "front/spec/npy.h"

#include <stdlib.h>

/* A tensor of the model's own type serves where the network holds that in another. */
bool take_tensor(const struct tensor *given, enum type type, struct tensor *tensor, convgen_error *error) {
    if (given->type == type) return copy_tensor(given, tensor) || OUT_OF_MEMORY(error);
    const struct model_graph onnx = {.framework = FRAMEWORK_ONNX};
    if (held_type(&onnx, given->type) != held_type(&onnx, type))
        return REFUSE(error, "holds %s, where %s is needed", type_name(given->type), type_name(type));
    *tensor =
        (struct tensor){given->shape, type, calloc((size_t)shape_count(&given->shape) + 1, (size_t)type_bytes(type))};
    return tensor->values ? convert_values(given, tensor, error) : OUT_OF_MEMORY(error);
}

bool load_tensor_file(const char *path, enum type type, struct tensor *tensor, convgen_error *error) {
    if (!has_extension(path, ".pb")) return load_npy(path, type, tensor, error);
    struct text file = {0}, files = {0};
    struct tensor_table tensor_table = {0};
    struct model_graph graph = {
        .tensor_table = &tensor_table, .room = MAX_ELEMENTS, .path = path, .files = &files, .error = error};
    bool ok = read_file(path, MAX_MODEL_BYTES, &file, error) && decode_onnx_tensor(&file, &graph) != NO_TENSOR &&
              take_tensor(tensor_table.tensors, type, tensor, error);
    if (!ok) error_locate(error, path);
    tensor_table_free(&tensor_table);
    text_free(&file);
    text_free(&files);
    return ok;
}
