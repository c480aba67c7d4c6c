#include "import/graph.h"

#include "base/array.h"

#include <float.h>
#include <math.h>

enum type held_type(struct stored_type stored) {
    if (stored.kind == 'f' || stored.kind == 'b') return TYPE_FLOAT32;
    return stored.bytes > 1 ? TYPE_INT32 : stored.kind == 'u' ? TYPE_UINT8 : TYPE_INT8;
}

void set_saturated(struct tensor *tensor, int64_t index, double value) {
    if (tensor->type != TYPE_FLOAT32)
        value = fmin(fmax(value, type_least(tensor->type)), type_most(tensor->type));
    else if (fabs(value) > FLT_MAX)
        value = copysign(INFINITY, value);
    set_element(tensor->values, tensor->type, index, value);
}

double tensor_at(const struct tensor *tensor, int64_t index) {
    return element_at(tensor->values, tensor->type, index);
}

void copy_values(const struct tensor *from, struct tensor *to) {
    memcpy(to->values, from->values, (size_t)(shape_count(&from->shape) * type_bytes(from->type)));
}

double decode_element(struct stored_type stored, const uint8_t *bytes) {
    uint64_t bits = 0;
    for (int byte = 0; byte < stored.bytes; byte++) bits |= (uint64_t)bytes[byte] << 8 * byte;
    return stored_value(stored, bits);
}

void decode_elements(struct stored_type stored, const uint8_t *bytes, struct tensor *tensor) {
    const uint16_t one = 1;
    int64_t count = shape_count(&tensor->shape);
    if (count > 0 && stored.bytes == type_bytes(tensor->type) && (stored.kind != 'u' || stored.bytes == 1) &&
        *(const char *)&one) {
        memcpy(tensor->values, bytes, (size_t)(count * stored.bytes));
        return;
    }
    for (int64_t i = 0; i < count; i++) set_saturated(tensor, i, decode_element(stored, bytes + i * stored.bytes));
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

int shelve(struct graph *graph, struct tensor *tensor) {
    if (!has_sane_sizes(&tensor->shape) || shape_count(&tensor->shape) > graph->room) {
        error_set(graph->error, "a constant of shape %s is not valid, or far too large for a file of this size",
                  shape_phrase(&tensor->shape).text);
        return NO_TENSOR;
    }
    graph->room -= shape_count(&tensor->shape);
    tensor->values = calloc((size_t)shape_count(&tensor->shape) + 1, (size_t)type_bytes(tensor->type));
    if (tensor->values && APPEND(graph->shelf->tensors, graph->shelf->count, *tensor)) return graph->shelf->count - 1;
    free(tensor->values);
    tensor->values = NULL;
    error_set(graph->error, "out of memory");
    return NO_TENSOR;
}

bool add_to(struct graph *graph, json_t *list, json_t *item) {
    return json_array_append_new(list, item) == 0 || OUT_OF_MEMORY(graph->error);
}

bool set_in(struct graph *graph, json_t *object, const char *key, json_t *value) {
    return json_object_set_new(object, key, value) == 0 || OUT_OF_MEMORY(graph->error);
}

bool name_constant(struct graph *graph, const char *name, int place) {
    return place != NO_TENSOR && set_in(graph, graph->constants, name, json_integer(place));
}

int constant_place(const struct graph *graph, const char *name) {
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

json_t *real_json(double value) {
    return isnan(value) ? json_null() : json_real(fmin(fmax(value, -FLT_MAX), FLT_MAX));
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
