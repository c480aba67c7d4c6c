/* What converters ask of their node, and how they give its result. */
#include "base/arith.h"
#include "base/json.h"
#include "import/convert.h"

#include <inttypes.h>
#include <math.h>

const char *input_name(const struct conversion *c, int index) {
    return name_at(c->node, "inputs", (size_t)index);
}

int input_count(const struct conversion *c) {
    return (int)count_at(c->node, "inputs");
}

bool has_input(const struct conversion *c, int index) {
    return *input_name(c, index) != 0;
}

bool is_tflite(const struct conversion *c) {
    return c->graph->framework == FRAMEWORK_TFLITE;
}

struct tensor operand(const struct conversion *c, int index) {
    if (!has_input(c, index)) return (struct tensor){0};
    int place = constant_place(c->graph, input_name(c, index));
    if (place != NO_TENSOR) return c->graph->shelf->tensors[place];
    const struct value *value = find_value(c->reader, input_name(c, index));
    return value ? (struct tensor){value->shape, value->coding.type, NULL} : (struct tensor){0};
}

bool need_constant(const struct conversion *c, int index, struct tensor *tensor) {
    *tensor = operand(c, index);
    if (!has_input(c, index)) return REFUSE(c->error, "input %d is missing", index);
    const struct value *value = find_value(c->reader, input_name(c, index));
    return tensor->values || REFUSE(c->error, "%s must be a constant%s", quote_string(input_name(c, index)).text,
                                    value && value->producer == NO_NODE ? "; bind it with --constant NAME=FILE" : "");
}

json_t *attribute(const struct conversion *c, const char *name) {
    json_t *value = json_object_get(json_object_get(c->node, "attributes"), name);
    return json_is_null(value) ? NULL : value;
}

static int64_t limited(double value) {
    return (int64_t)fmin(fmax(value, INT32_MIN), INT32_MAX);
}

double real_attribute(const struct conversion *c, const char *name, double otherwise) {
    return json_is_number(attribute(c, name)) ? json_number_value(attribute(c, name)) : otherwise;
}

int64_t integer_attribute(const struct conversion *c, const char *name, int64_t otherwise) {
    return limited(real_attribute(c, name, (double)otherwise));
}

bool has_text(const struct conversion *c, const char *name, const char *text) {
    return same_word(text_at(json_object_get(c->node, "attributes"), name), text);
}

bool read_numbers(const struct conversion *c, int index, const char *name, struct numbers *numbers) {
    struct tensor tensor = {0};
    if (has_input(c, index) && !need_constant(c, index, &tensor)) return false;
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

bool emit(struct conversion *c, json_t *layer) {
    return add_to(c->graph, c->layers, layer);
}

static json_t *activation_json(int64_t number) {
    switch (number) {
    case FUSED_RELU: return json_string("relu");
    case FUSED_UNIT_CLIP: return json_pack("{ss si si}", "type", "clip", "min", -1, "max", 1);
    case FUSED_RELU6: return json_string("relu6");
    case FUSED_TANH: return json_string("tanh");
    default: return json_string("sign_bit"); /* which the reader refuses by that name */
    }
}

bool emit_last(struct conversion *c, json_t *layer) {
    int64_t activation = integer_attribute(c, "activation", 0);
    if (!emit(c, layer) || (activation && !set_in(c->graph, layer, "activation", activation_json(activation))))
        return false;
    if (!coding_of(c, OUTPUT)) return true;
    return (json_object_get(layer, "quantization") || set_in(c->graph, layer, "quantization", json_object())) &&
           set_in(c->graph, json_object_get(layer, "quantization"), "output", spec_coding(coding_of(c, OUTPUT)));
}

static bool feed(struct conversion *c, json_t *layer) {
    return add_to(c->graph, c->spec_layers, layer) && read_network_layer(c->reader, layer);
}

bool set_file(struct conversion *c, json_t *layer, const char *key, int index, bool as_floats,
              const struct shape *shape) {
    struct tensor given;
    if (!need_constant(c, index, &given)) return false;
    struct tensor wanted = {shape ? *shape : given.shape, as_floats && coding_of(c, index) ? TYPE_FLOAT32 : given.type,
                            NULL};
    if (wanted.shape.rank == 0) wanted.shape = (struct shape){1, {1}};
    if (shape_count(&wanted.shape) != shape_count(&given.shape))
        return REFUSE(c->error, "%s: shape %s does not fit", key, shape_phrase(&given.shape).text);
    bool is_same = wanted.type == given.type && same_shape(&wanted.shape, &given.shape);
    int place = is_same ? constant_place(c->graph, input_name(c, index)) : shelve(c->graph, &wanted);
    if (place == NO_TENSOR || (wanted.type != given.type && !recode(c, &given, coding_of(c, index), &wanted)))
        return false;
    if (wanted.values && wanted.type == given.type) copy_values(&given, &wanted);
    return set_in(c->graph, layer, key, json_string(shelf_path(place).text));
}

json_t *value_name(struct conversion *c, int index) {
    const char *name = input_name(c, index);
    if (!find_value(c->reader, name)) {
        json_t *layer = json_pack(
            "{ss ss ss so*}", "name", name, "op", "constant", "dtype", type_name(operand(c, index).type),
            "quantization", coding_of(c, index) ? json_pack("{so}", "output", spec_coding(coding_of(c, index))) : NULL);
        bool ok = set_file(c, layer, "value", index, false, NULL) && feed(c, json_incref(layer));
        json_decref(layer);
        if (!ok) return NULL;
    }
    return json_array_get(json_object_get(c->node, "inputs"), (size_t)index);
}

/* With its name first, and without "inputs" where it takes the layer before. */
static json_t *tidy_layer(const struct conversion *c, json_t *layer, const char *name, const json_t *first_input) {
    json_t *inputs = json_object_get(layer, "inputs"),
           *tidy = json_pack("{ss* sO}", "name", name, "op", json_object_get(layer, "op"));
    const json_t *only = inputs ? (json_array_size(inputs) == 1 ? json_array_get(inputs, 0) : NULL) : first_input;
    bool follows =
        only && find_value(c->reader, json_string_value(only)) == &c->reader->network->values[c->reader->previous];
    bool ok = (!first_input || inputs || json_object_set_new(tidy, "inputs", json_pack("[O]", first_input)) == 0) &&
              json_object_update(tidy, layer) == 0;
    if (follows) json_object_del(tidy, "inputs");
    if (!ok) json_decref(tidy);
    return ok ? tidy : NULL;
}

bool feed_layers(struct conversion *c) {
    size_t count = json_array_size(c->layers);
    for (size_t i = 0; i < count; i++) {
        json_t *layer = json_array_get(c->layers, i);
        bool takes_first = i == 0 && !json_object_get(layer, "inputs"),
             is_result = i == count - 1 && !json_object_get(layer, "outputs");
        if ((takes_first && !value_name(c, 0)) ||
            !feed(c, tidy_layer(c, layer, is_result ? name_at(c->node, "outputs", 0) : NULL,
                                takes_first ? value_name(c, 0) : NULL)))
            return false;
    }
    return true;
}

bool new_result(struct conversion *c, struct tensor *tensor) {
    return name_constant(c->graph, name_at(c->node, "outputs", 0), shelve(c->graph, tensor));
}

json_t *reshape_layer(const struct shape *shape) {
    return json_pack("{ss so}", "op", "reshape", "shape",
                     shape->rank ? integers_json(shape->sizes, shape->rank) : json_pack("[i]", 1));
}

bool reshape_to(struct conversion *c, struct shape shape) {
    struct tensor given = operand(c, 0), result = {shape, given.type, NULL};
    if (!fill_open_size(&result.shape, shape_count(&given.shape)))
        return REFUSE(c->error, "%s cannot be reshaped to %s", shape_phrase(&given.shape).text,
                      shape_phrase(&shape).text);
    if (!given.values) return emit(c, reshape_layer(&result.shape));
    if (!new_result(c, &result)) return false;
    copy_values(&given, &result);
    return true;
}
