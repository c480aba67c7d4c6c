/* What converters ask of their node. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/convert.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *input_name(const struct conversion *c, int index) {
    return name_at(c->node, "inputs", (size_t)index);
}

int input_count(const struct conversion *c) {
    return (int)count_at(c->node, "inputs");
}

bool has_input(const struct conversion *c, int index) {
    return *input_name(c, index) != 0;
}

const char *output_name(const struct conversion *c, int index) {
    return name_at(c->node, "outputs", (size_t)index);
}

bool is_needed(const struct conversion *c, int index) {
    return json_object_get(c->readers, output_name(c, index)) != NULL;
}

bool is_tflite(const struct conversion *c) {
    return c->graph->framework == FRAMEWORK_TFLITE;
}

bool is_variant(const struct conversion *c, const char *word) {
    return strcmp(c->entry->word, word) == 0;
}

struct tensor named_tensor(const struct conversion *c, const char *name) {
    int place = constant_index(c->graph, name);
    if (place != NO_TENSOR) return c->graph->tensor_table->tensors[place];
    const struct value *value = find_value(c->reader, name);
    const json_t *type = json_object_get(c->types, name);
    if (!value) return (struct tensor){0};
    return (struct tensor){value->shape, type ? (enum type)json_integer_value(type) : value->element_type.type, NULL};
}

struct tensor operand(const struct conversion *c, int index) {
    return has_input(c, index) ? named_tensor(c, input_name(c, index)) : (struct tensor){0};
}

bool tensor_exists(const struct conversion *c, const char *name) {
    return find_value(c->reader, name) || constant_index(c->graph, name) != NO_TENSOR;
}

static const char *type_in_file(const struct conversion *c, const char *name) {
    const char *type = text_at(json_object_get(c->graph->declared, name), "dtype");
    return strcmp(type, "unknown") == 0 ? "" : type;
}

const char *tensor_type_name(const struct conversion *c, const char *name) {
    return tensor_exists(c, name) && !same_word(type_in_file(c, name), "complex64")
               ? type_name(named_tensor(c, name).type)
               : type_in_file(c, name);
}

const char *declared_type_name(const struct conversion *c) {
    return type_in_file(c, name_at(c->node, "outputs", 0));
}

bool is_computed(const struct conversion *c, int index) {
    const char *name = input_name(c, index);
    if (!*name || constant_index(c->graph, name) != NO_TENSOR) return false;
    return find_value(c->reader, name) || json_is_true(json_object_get(c->lost, name));
}

static bool is_model_input(const struct model_graph *graph, const char *name) {
    for (size_t i = 0; i < json_array_size(graph->inputs); i++)
        if (strcmp(text_at(json_array_get(graph->inputs, i), "name"), name) == 0) return true;
    return false;
}

bool refuse_computed(const struct conversion *c, int index) {
    const char *name = input_name(c, index);
    if (index > 0 && is_model_input(c->graph, name))
        return REFUSE(c->error, "%s must be a constant; bind it with --constant NAME=FILE", quote_string(name).text);
    if (strncmp(c->entry->inputs, "const", strlen("const")) == 0 && !(c->entry->traits & MAKES_NODE))
        return REFUSE(c->error, "supported only on constants and shapes");
    return REFUSE(c->error, "input %d is computed, and only a constant is supported", index);
}

json_t *attribute(const struct conversion *c, const char *name) {
    return json_object_get(json_object_get(c->node, "attributes"), name);
}

/* No size, index or axis is larger, so one that is stands for the end, or is refused all the same. */
static int64_t limited(double value) {
    return (int64_t)fmin(fmax(value, INT32_MIN), INT32_MAX);
}

double real_attribute(const struct conversion *c, const char *name, double otherwise) {
    return attribute(c, name) ? real_value_of(attribute(c, name)) : otherwise;
}

int64_t integer_attribute(const struct conversion *c, const char *name, int64_t otherwise) {
    return limited(real_attribute(c, name, (double)otherwise));
}

bool has_text(const struct conversion *c, const char *name, const char *text) {
    return same_word(text_at(json_object_get(c->node, "attributes"), name), text);
}

bool read_numbers(const struct conversion *c, int index, const char *name, struct numbers *numbers) {
    struct tensor tensor = operand(c, index);
    int64_t count = tensor.values ? shape_count(&tensor.shape) : (int64_t)json_array_size(attribute(c, name));
    if (count > COUNT_OF(numbers->at))
        return REFUSE(c->error, "%s has %" PRId64 " values, which is too many", name, count);
    *numbers = (struct numbers){.count = (int)count};
    for (int i = 0; i < count; i++)
        numbers->at[i] = limited(tensor.values ? tensor_at(&tensor, i)
                                               : json_number_value(json_array_get(attribute(c, name), (size_t)i)));
    return true;
}

bool check_axis(const struct conversion *c, int64_t given, int rank, int *axis) {
    if (given < -rank || given >= rank) return REFUSE(c->error, "axis %" PRId64 " is not among %d", given, rank);
    *axis = (int)(given < 0 ? given + rank : given);
    return true;
}

bool check_axes(const struct conversion *c, struct numbers *axes, int rank, unsigned *mask) {
    *mask = 0;
    for (int i = 0, axis = 0; i < axes->count; i++) {
        if (!check_axis(c, axes->at[i], rank, &axis)) return false;
        if (*mask >> axis & 1) return REFUSE(c->error, "axis %d is there twice", axis);
        *mask |= 1U << axis;
        axes->at[i] = axis;
    }
    return true;
}

bool align_second(const struct conversion *c, struct shape *shape) {
    int rank = operand(c, 0).shape.rank, axis = rank;
    *shape = operand(c, 1).shape;
    if (attribute(c, "axis") && !check_axis(c, integer_attribute(c, "axis", 0), rank, &axis)) return false;
    for (; shape->rank < rank - axis; shape->rank++) shape->sizes[shape->rank] = 1;
    return true;
}

bool feed_layer(const struct conversion *c, json_t *layer) {
    return add_to(c->graph, c->spec_layers, layer) && read_network_layer(c->reader, layer);
}
