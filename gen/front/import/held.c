/* Brings a model's constants to the types that a network holds. Layers that take the same one get the same path, which
 * is how the network knows to store it once. */
#include "base/arith.h"
#include "base/json.h"
#include "base/string_set.h"
#include "front/import/convert.h"

#include <inttypes.h>
#include <string.h>

/* Gives the place of the input in this type and shape, or NO_TENSOR. */
static int converted(struct conversion *c, int index, struct tensor wanted) {
    struct tensor given = operand(c, index);
    if (wanted.type == given.type && same_shape(&wanted.shape, &given.shape))
        return constant_index(c->graph, input_name(c, index));
    int place = add_tensor(c->graph, &wanted);
    if (place == NO_TENSOR) return NO_TENSOR;
    if (wanted.type != held_type(c->graph, given.type))
        return apply_quantization_to(c, &given, quantization_of(c, index), &wanted) ? place : NO_TENSOR;
    if (wanted.type != given.type) return convert_values(&given, &wanted, c->error) ? place : NO_TENSOR;
    copy_values(&given, &wanted);
    return place;
}

static bool remember(const struct conversion *c, struct phrase key, int place) {
    return set_in(c->graph, c->held, key.text, json_integer(place));
}

static int recalled(const struct conversion *c, struct phrase key) {
    const json_t *place = json_object_get(c->held, key.text);
    return place ? (int)json_integer_value(place) : NO_TENSOR;
}

/* Exporters copy, transpose or dequantise shared weights for each use, so equal weights are found by their values. Only
 * the first with the same shape and the same start is compared, which keeps this linear. */
static int first_equal(const struct conversion *c, int place) {
    enum { SAMPLE_BYTES = 4096 };
    const struct tensor *tensor = &c->graph->tensor_table->tensors[place];
    int64_t bytes = shape_count(&tensor->shape) * type_bytes(tensor->type);
    struct phrase key = phrase("%" PRIx64 " %d %s", hash_bytes(tensor->values, (size_t)min64(bytes, SAMPLE_BYTES)),
                               tensor->type, shape_phrase(&tensor->shape).text);
    int first = recalled(c, key);
    if (first == NO_TENSOR) return remember(c, key, place) ? place : NO_TENSOR;
    return memcmp(c->graph->tensor_table->tensors[first].values, tensor->values, (size_t)bytes) == 0 ? first : place;
}

bool set_file(struct conversion *c, json_t *layer, const char *key, int index, bool as_floats,
              const struct shape *shape) {
    struct tensor given = operand(c, index);
    bool decodes = as_floats && quantization_of(c, index);
    struct tensor wanted = {at_least_1d(shape ? *shape : given.shape),
                            decodes ? TYPE_FLOAT32 : held_type(c->graph, given.type), NULL};
    struct phrase use = phrase("%s %d %d %s", key, constant_index(c->graph, input_name(c, index)), decodes,
                               shape_phrase(&wanted.shape).text);
    int place = recalled(c, use);
    if (place == NO_TENSOR) {
        place = converted(c, index, wanted);
        if (place != NO_TENSOR && same_word(key, "weights")) place = first_equal(c, place);
        if (place == NO_TENSOR || !remember(c, use, place)) return false;
    }
    return set_in(c->graph, layer, key, json_string(tensor_table_path(place).text));
}

bool set_new_file(struct conversion *c, json_t *layer, const char *key, struct tensor *tensor) {
    int place = add_tensor(c->graph, tensor);
    return place != NO_TENSOR && set_in(c->graph, layer, key, json_string(tensor_table_path(place).text));
}

json_t *fresh_name(const struct conversion *c, const char *name) {
    json_t *fresh = json_sprintf("%s (%d)", name, c->reader->layers + 1);
    while (fresh &&
           (tensor_exists(c, json_string_value(fresh)) || json_object_get(c->readers, json_string_value(fresh)))) {
        json_t *longer = json_sprintf("%s'", json_string_value(fresh));
        json_decref(fresh);
        fresh = longer;
    }
    return fresh;
}

json_t *result_name(const struct conversion *c, const char *role) {
    json_t *stem = json_sprintf("%s: %s", output_name(c, 0), role),
           *name = stem ? fresh_name(c, json_string_value(stem)) : NULL;
    json_decref(stem);
    return name;
}

const char *rename_input(struct conversion *c, int index) {
    json_t *name = fresh_name(c, input_name(c, index));
    return json_array_set_new(json_object_get(c->node, "inputs"), (size_t)index, name) == 0 || OUT_OF_MEMORY(c->error)
               ? input_name(c, index)
               : NULL;
}

static bool feed_constant(struct conversion *c, int index) {
    struct tensor given = operand(c, index);
    const json_t *quantization = quantization_of(c, index);
    json_t *layer =
        json_pack("{ss ss ss so* so*}", "name", input_name(c, index), "op", "constant", "dtype",
                  type_name(held_type(c->graph, given.type)), "shape", given.shape.rank ? NULL : json_array(),
                  "quantization", quantization ? json_pack("{so}", "output", spec_quantization(quantization)) : NULL);
    bool ok = set_file(c, layer, "value", index, false, NULL) && feed_layer(c, json_incref(layer));
    json_decref(layer);
    return ok;
}

/* In ONNX each reader says what a constant's integers stand for, so one constant may need several layers. */
json_t *value_name(struct conversion *c, int index) {
    int place = constant_index(c->graph, input_name(c, index));
    const struct value *value = find_value(c->reader, input_name(c, index));
    struct element_type wanted =
        element_type_of(quantization_of(c, index), held_type(c->graph, operand(c, index).type));
    bool differs = value && place != NO_TENSOR && !same_element_type(&value->element_type, &wanted);
    if (differs && !(rename_input(c, index) && name_constant(c->graph, input_name(c, index), place))) return NULL;
    if ((differs || !value) && !feed_constant(c, index)) return NULL;
    return json_array_get(json_object_get(c->node, "inputs"), (size_t)index);
}
