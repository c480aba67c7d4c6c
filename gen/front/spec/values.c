/* Reads a baked tensor, from nested lists or from the .npy file that the spec names. */
#include "base/file.h"
#include "front/spec/npy.h"
#include "front/spec/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool read_element(struct reader *reader, enum key key, const json_t *value, struct tensor *tensor,
                         int64_t index) {
    if (tensor->type == TYPE_FLOAT32) return read_float(reader, key, value, (float *)tensor->values + index);
    double number = json_number_value(value);
    int32_t least = type_least(tensor->type), most = type_most(tensor->type);
    if (!json_is_number(value) || number < least || number > most || number != (int32_t)number)
        return REFUSE_KEY(reader, key, "%s does not fit %s, which holds whole numbers from %" PRId32 " to %" PRId32,
                          quote(value).text, type_name(tensor->type), least, most);
    set_element(tensor->values, tensor->type, index, number);
    return true;
}

/* Checks the nesting against the tensor's shape, and stores the numbers if it has room for them. */
static bool walk_lists(struct reader *reader, enum key key, const json_t *value, struct tensor *tensor, int depth,
                       int64_t index) {
    if (depth == tensor->shape.rank) return !tensor->values || read_element(reader, key, value, tensor, index);
    int64_t size = tensor->shape.sizes[depth];
    if ((int64_t)json_array_size(value) != size)
        return REFUSE_KEY(reader, key, "the lists are ragged: %s stands where a list of %" PRId64 " is needed",
                          quote(value).text, size);
    for (int64_t i = 0; i < size; i++)
        if (!walk_lists(reader, key, json_array_get(value, (size_t)i), tensor, depth + 1, index * size + i))
            return false;
    return true;
}

static bool read_lists(struct reader *reader, enum key key, struct tensor *tensor) {
    const json_t *value = reader->values[key];
    struct shape *shape = &tensor->shape;
    for (const json_t *list = value; json_is_array(list); list = json_array_get(list, 0)) {
        if (shape->rank == MAX_DIMENSIONS)
            return REFUSE_KEY(reader, key, "the lists nest more than %d deep", MAX_DIMENSIONS);
        if (json_array_size(list) == 0) return REFUSE_KEY(reader, key, "a list is empty");
        shape->sizes[shape->rank++] = (int64_t)json_array_size(list);
    }
    /* The first walk proves that the spec really holds as many values as the shape asks memory for. */
    if (!walk_lists(reader, key, value, tensor, 0, 0)) return false;
    tensor->values = calloc((size_t)shape_count(shape), (size_t)type_bytes(tensor->type));
    return tensor->values ? walk_lists(reader, key, value, tensor, 0, 0) : OUT_OF_MEMORY(reader->error);
}

/* A network's constant may be infinite, as a mask before a softmax is. */
static bool check_finite(enum key key, const char *path, const struct tensor *tensor, convgen_error *error) {
    int64_t count = tensor->type == TYPE_FLOAT32 ? shape_count(&tensor->shape) : 0;
    for (int64_t i = 0; i < count; i++) {
        float value = ((const float *)tensor->values)[i];
        if (isfinite(value) || (key == KEY_VALUE && isinf(value))) continue;
        error_set(error, "value %" PRId64 " is %s; only %s can be baked in", i, isnan(value) ? "NaN" : "infinite",
                  key == KEY_VALUE ? "numbers and infinities" : "finite values");
        error_locate(error, path);
        return false;
    }
    return true;
}

static bool read_npy_file(struct reader *reader, enum key key, struct tensor *tensor) {
    const char *name = json_string_value(reader->values[key]);
    struct text *files = &reader->layer->files;
    size_t start = files->length;
    if (name[0] != '/') text_add_bytes(files, reader->path, (size_t)(base_name(reader->path) - reader->path));
    text_add_bytes(files, name, strlen(name) + 1);
    if (files->failed) return OUT_OF_MEMORY(reader->error);
    const char *path = files->bytes + start;
    if (load_npy(path, tensor->type, tensor, reader->error) && check_finite(key, path, tensor, reader->error))
        return true;
    error_locate(reader->error, reader->layer->spellings[key]);
    return false;
}

static bool read_from_memory(struct reader *reader, enum key key, const struct tensor *from, struct tensor *tensor) {
    if (from->type != tensor->type)
        return REFUSE_KEY(reader, key, "is %s, where %s is needed", type_name(from->type), type_name(tensor->type));
    if (shape_count(&from->shape) == 0 || from->shape.rank > MAX_DIMENSIONS)
        return REFUSE_KEY(reader, key, "shape %s is empty, or has more than %d axes", shape_phrase(&from->shape).text,
                          MAX_DIMENSIONS);
    return (copy_tensor(from, tensor) || OUT_OF_MEMORY(reader->error)) &&
           check_finite(key, reader->layer->spellings[key], tensor, reader->error);
}

bool read_tensor(struct reader *reader, enum key key, enum type type, struct tensor *tensor) {
    tensor->type = type;
    const json_t *value = reader->values[key];
    const struct tensor *known =
        json_is_string(value) ? find_in_table(reader->tensor_table, json_string_value(value)) : NULL;
    if (known) return read_from_memory(reader, key, known, tensor);
    if (json_is_string(value)) return read_npy_file(reader, key, tensor);
    if (json_is_array(value)) return read_lists(reader, key, tensor);
    return REFUSE_KEY(reader, key, "expected the path of a .npy file or nested lists, not %s", quote(value).text);
}
