#include "front/import/model_graph.h"

#include "base/array.h"
#include "base/json.h"

#include <math.h>

enum type held_type(const struct model_graph *graph, enum type type) {
    if (type == TYPE_INT16 && graph->framework == FRAMEWORK_TFLITE) return type;
    if (is_float_type(type)) return TYPE_FLOAT32;
    return type_bytes(type) > 1 ? TYPE_INT32 : type == TYPE_INT8 ? TYPE_INT8 : TYPE_UINT8;
}

void warn_of_held_type(const struct model_graph *graph, const char *end, const char *name, enum type type) {
    if (type != held_type(graph, type))
        add_warning(graph->warnings, "the %s %s is %s in the model, and %s here", end, quote_string(name).text,
                    type_name(type), type_name(held_type(graph, type)));
}

double tensor_at(const struct tensor *tensor, int64_t index) {
    return element_at(tensor->values, tensor->type, index);
}

void copy_element(const struct tensor *from, int64_t from_index, struct tensor *to, int64_t to_index) {
    int bytes = type_bytes(from->type);
    memcpy((char *)to->values + to_index * bytes, (const char *)from->values + from_index * bytes, (size_t)bytes);
}

void copy_values(const struct tensor *from, struct tensor *to) {
    memcpy(to->values, from->values, (size_t)(shape_count(&from->shape) * type_bytes(from->type)));
}

bool convert_values(const struct tensor *from, struct tensor *to, convgen_error *error) {
    int64_t count = shape_count(&from->shape);
    for (int64_t i = 0; i < count; i++) {
        double value = tensor_at(from, i);
        bool fits = is_float_type(to->type) || fits_type(to->type, value);
        if (fits) set_element(to->values, to->type, i, value);
        if (!fits || (isfinite(value) && !isfinite(tensor_at(to, i))))
            return REFUSE(error, "the %s value %g does not fit %s, which stands for that type here",
                          type_name(from->type), value, type_name(to->type));
    }
    return true;
}

double decode_element(struct stored_type stored, const uint8_t *bytes) {
    return stored_value(stored, little_endian(bytes, stored.bytes));
}

void decode_elements(const uint8_t *bytes, struct tensor *tensor) {
    const uint16_t one = 1;
    int64_t count = shape_count(&tensor->shape);
    int size = type_bytes(tensor->type);
    if (count > 0 && tensor->type != TYPE_BOOL && *(const char *)&one) {
        memcpy(tensor->values, bytes, (size_t)(count * size));
        return;
    }
    for (int64_t i = 0; i < count; i++)
        set_bits(tensor->values, tensor->type, i, little_endian(bytes + i * size, size));
}

/* An empty tensor may still have large sizes, which loops and strides must be able to take. */
static bool has_sane_sizes(const struct shape *shape) {
    struct shape filled = *shape;
    for (int i = 0; i < shape->rank; i++) {
        if (shape->sizes[i] < 0) return false;
        filled.sizes[i] += shape->sizes[i] == 0;
    }
    return shape_count(&filled) <= MAX_ELEMENTS;
}

bool use_room(struct model_graph *graph, int64_t elements) {
    if (elements > graph->room) return REFUSE(graph->error, "its constants are far too large for a file of this size");
    graph->room -= elements;
    return true;
}

int add_tensor(struct model_graph *graph, struct tensor *tensor) {
    if (!has_sane_sizes(&tensor->shape) || shape_count(&tensor->shape) > graph->room) {
        error_set(graph->error, "a constant of shape %s is not valid, or far too large for a file of this size",
                  shape_phrase(&tensor->shape).text);
        return NO_TENSOR;
    }
    graph->room -= shape_count(&tensor->shape);
    tensor->values = calloc((size_t)shape_count(&tensor->shape) + 1, (size_t)type_bytes(tensor->type));
    if (tensor->values && APPEND(graph->tensor_table->tensors, graph->tensor_table->count, *tensor))
        return graph->tensor_table->count - 1;
    free(tensor->values);
    tensor->values = NULL;
    error_set(graph->error, "out of memory");
    return NO_TENSOR;
}

int add_sparse_tensor(struct model_graph *graph, struct shape shape, const struct tensor *elements,
                      const int64_t *places) {
    struct tensor dense = {shape, elements->type, NULL};
    int place = add_tensor(graph, &dense);
    for (int64_t i = 0; place != NO_TENSOR && i < shape_count(&elements->shape); i++) {
        if (places[i] < 0 || places[i] >= shape_count(&shape)) {
            error_set(graph->error, "the model is corrupt: an index of a sparse tensor is out of range");
            return NO_TENSOR;
        }
        copy_element(elements, i, &dense, places[i]);
    }
    return place;
}

bool add_to(struct model_graph *graph, json_t *list, json_t *item) {
    return json_array_append_new(list, item) == 0 || OUT_OF_MEMORY(graph->error);
}

bool set_in(struct model_graph *graph, json_t *object, const char *key, json_t *value) {
    return json_object_set_new(object, key, value) == 0 || OUT_OF_MEMORY(graph->error);
}

bool name_constant(struct model_graph *graph, const char *name, int place) {
    return place != NO_TENSOR && set_in(graph, graph->constants, name, json_integer(place));
}

int constant_index(const struct model_graph *graph, const char *name) {
    const json_t *place = json_object_get(graph->constants, name);
    return place ? (int)json_integer_value(place) : NO_TENSOR;
}

json_t *name_json(const char *bytes, size_t length) {
    length = bytes ? strnlen(bytes, length) : 0;
    json_t *name = json_stringn(bytes ? bytes : "", length);
    struct text escaped = {0};
    for (size_t i = 0; !name && i < length; i++)
        text_printf(&escaped, bytes[i] & 0x80 ? "%%%02X" : "%c", (unsigned char)bytes[i]);
    if (!name && !escaped.failed) name = json_string(text_string(&escaped));
    text_free(&escaped);
    return name;
}

size_t count_at(const json_t *object, const char *list) {
    return json_array_size(json_object_get(object, list));
}

static const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *text_at(const json_t *object, const char *key) {
    return text_of(json_object_get(object, key));
}

const char *name_at(const json_t *node, const char *list, size_t index) {
    return text_of(json_array_get(json_object_get(node, list), index));
}
