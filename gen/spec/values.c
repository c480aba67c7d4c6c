/* Reads a baked tensor, from nested lists or from the .npy file that the spec names. */
#include "base/file.h"
#include "spec/npy.h"
#include "spec/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Checks the nesting against `shape`, and stores the numbers at `*next` unless that is NULL. */
static bool walk_lists(struct reader *reader, enum key key, const json_t *value, const struct shape *shape, int depth,
                       float **next) {
    if (depth == shape->rank) return !*next || read_float(reader, key, value, (*next)++);
    if ((int64_t)json_array_size(value) != shape->sizes[depth])
        return REFUSE_KEY(reader, key, "the lists are ragged: %s stands where a list of %" PRId64 " is needed",
                          quote(value).text, shape->sizes[depth]);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!walk_lists(reader, key, json_array_get(value, i), shape, depth + 1, next)) return false;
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
    float *next = NULL;
    if (!walk_lists(reader, key, value, shape, 0, &next)) return false;
    next = tensor->values = calloc((size_t)shape_count(shape), sizeof(float));
    return next ? walk_lists(reader, key, value, shape, 0, &next) : OUT_OF_MEMORY(reader->error);
}

static bool check_finite(const char *path, const struct tensor *tensor, convgen_error *error) {
    int64_t count = shape_count(&tensor->shape);
    for (int64_t i = 0; i < count; i++) {
        if (isfinite(tensor->values[i])) continue;
        error_set(error, "value %" PRId64 " is %s; only finite values can be baked in", i,
                  isnan(tensor->values[i]) ? "NaN" : "infinite");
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
    if (load_npy(path, tensor, reader->error) && check_finite(path, tensor, reader->error)) return true;
    error_locate(reader->error, reader->layer->spellings[key]);
    return false;
}

bool read_tensor(struct reader *reader, enum key key, struct tensor *tensor) {
    const json_t *value = reader->values[key];
    if (json_is_string(value)) return read_npy_file(reader, key, tensor);
    if (json_is_array(value)) return read_lists(reader, key, tensor);
    return REFUSE_KEY(reader, key, "expected the path of a .npy file or nested lists, not %s", quote(value).text);
}
