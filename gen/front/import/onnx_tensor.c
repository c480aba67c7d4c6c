#include "front/import/onnx_tensor.h"

#include "front/import/external.h"
#include "front/import/onnx_types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *external_entry(const Wire__Tensor *wire, const char *key) {
    for (size_t i = 0; i < wire->n_external; i++)
        if (wire->external[i]->key && wire->external[i]->value && strcmp(wire->external[i]->key, key) == 0)
            return wire->external[i]->value;
    return "";
}

/* A tensor has one of these lists, by its type. Narrow types, float16 among them, have their bits in `words`. */
static size_t listed_count(const Wire__Tensor *wire, enum type type) {
    switch (type) {
    case TYPE_FLOAT32: return wire->n_floats;
    case TYPE_FLOAT64: return wire->n_doubles;
    case TYPE_INT64: return wire->n_longs;
    case TYPE_UINT32:
    case TYPE_UINT64: return wire->n_unsigned_longs;
    default: return wire->n_words;
    }
}

static void take_listed(const Wire__Tensor *wire, struct tensor *tensor, int64_t index) {
    switch (tensor->type) {
    case TYPE_FLOAT32: set_element(tensor->values, tensor->type, index, wire->floats[index]); break;
    case TYPE_FLOAT64: set_element(tensor->values, tensor->type, index, wire->doubles[index]); break;
    case TYPE_INT64: set_integer_element(tensor->values, tensor->type, index, wire->longs[index]); break;
    case TYPE_UINT32:
    case TYPE_UINT64: set_bits(tensor->values, tensor->type, index, wire->unsigned_longs[index]); break;
    default: set_bits(tensor->values, tensor->type, index, (uint32_t)wire->words[index]);
    }
}

static bool check_length(struct model_graph *graph, const Wire__Tensor *wire, const struct tensor *tensor) {
    int64_t count = shape_count(&tensor->shape);
    return wire->is_external ||
           (wire->has_raw ? (int64_t)wire->raw.len == count * type_bytes(tensor->type)
                          : (int64_t)listed_count(wire, tensor->type) == count) ||
           REFUSE(graph->error, "the model is corrupt: a tensor of shape %s has too much or too little data",
                  shape_phrase(&tensor->shape).text);
}

static bool read_type_and_shape(struct model_graph *graph, const Wire__Tensor *wire, struct tensor *tensor) {
    struct shape *shape = &tensor->shape;
    if (!find_type(onnx_type_name(wire->element), &tensor->type))
        return REFUSE(graph->error, "its type, %s, is not supported", onnx_type_name(wire->element));
    if (wire->n_sizes > MAX_RANK) return REFUSE(graph->error, "a tensor has more than %d axes", MAX_RANK);
    for (shape->rank = 0; (size_t)shape->rank < wire->n_sizes; shape->rank++) {
        shape->sizes[shape->rank] = wire->sizes[shape->rank];
        if (wire->sizes[shape->rank] < 0)
            return REFUSE(graph->error, "the model is corrupt: a tensor has a negative size");
    }
    return (shape_count(shape) <= MAX_ELEMENTS ||
            REFUSE(graph->error, "a tensor has more than %" PRId64 " elements", MAX_ELEMENTS)) &&
           check_length(graph, wire, tensor);
}

int read_tensor_message(struct model_graph *graph, const Wire__Tensor *wire) {
    struct tensor tensor = {0};
    if (!read_type_and_shape(graph, wire, &tensor)) return NO_TENSOR;
    int64_t count = shape_count(&tensor.shape);
    uint8_t *external = wire->is_external ? read_external(graph, external_entry(wire, "location"),
                                                          strtoll(external_entry(wire, "offset"), NULL, 10),
                                                          count * type_bytes(tensor.type))
                                          : NULL;
    int place = external || !wire->is_external ? add_tensor(graph, &tensor) : NO_TENSOR;
    if (place != NO_TENSOR && (external || wire->has_raw))
        decode_elements(external ? external : wire->raw.data, &tensor);
    for (int64_t i = 0; place != NO_TENSOR && !external && !wire->has_raw && i < count; i++)
        take_listed(wire, &tensor, i);
    free(external);
    return place;
}

bool has_known_type(const Wire__Tensor *wire) {
    return find_type(onnx_type_name(wire->element), &(enum type){0});
}

/* An element's index is one into all in C order, or a list with one for each axis. -1 if it is out of range. */
static int64_t sparse_place(const struct tensor *indices, const struct shape *shape, int64_t element) {
    int64_t place = 0;
    if (indices->shape.rank == 1) return integer_element_at(indices->values, indices->type, element);
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t index = integer_element_at(indices->values, indices->type, element * shape->rank + axis);
        if (index < 0 || index >= shape->sizes[axis]) return -1;
        place = place * shape->sizes[axis] + index;
    }
    return place;
}

static int spread_out(struct model_graph *graph, struct shape shape, struct tensor elements, struct tensor indices) {
    int64_t count = shape_count(&elements.shape), *places = calloc((size_t)count + 1, sizeof *places);
    bool fits = indices.type == TYPE_INT64 && shape_count(&shape) <= MAX_ELEMENTS &&
                shape_count(&indices.shape) == count * (indices.shape.rank == 1 ? 1 : shape.rank);
    for (int64_t i = 0; places && i < count; i++) places[i] = fits ? sparse_place(&indices, &shape, i) : -1;
    int place = places || OUT_OF_MEMORY(graph->error) ? add_sparse_tensor(graph, shape, &elements, places) : NO_TENSOR;
    free(places);
    return place;
}

int read_sparse_message(struct model_graph *graph, const Wire__SparseTensor *wire) {
    struct shape shape = {.rank = (int)min64((int64_t)wire->n_sizes, MAX_RANK)};
    bool is_whole = wire->values && wire->indices && wire->n_sizes <= MAX_RANK;
    for (int axis = 0; axis < shape.rank; axis++) is_whole &= (shape.sizes[axis] = wire->sizes[axis]) >= 0;
    int elements = is_whole || REFUSE(graph->error, "the model is corrupt: a sparse tensor lacks a part")
                       ? read_tensor_message(graph, wire->values)
                       : NO_TENSOR;
    int indices = elements == NO_TENSOR ? NO_TENSOR : read_tensor_message(graph, wire->indices);
    if (indices == NO_TENSOR) return NO_TENSOR;
    return spread_out(graph, shape, graph->tensor_table->tensors[elements], graph->tensor_table->tensors[indices]);
}

int decode_onnx_tensor(const struct text *file, struct model_graph *graph) {
    Wire__Tensor *tensor = wire__tensor__unpack(NULL, file->length, (const uint8_t *)text_string(file));
    if (!tensor) {
        error_set(graph->error, "this is not an ONNX tensor, or it is truncated or corrupt");
        return NO_TENSOR;
    }
    graph->external_files = json_object();
    int place = read_tensor_message(graph, tensor);
    json_decref(graph->external_files);
    wire__tensor__free_unpacked(tensor, NULL);
    return place;
}
