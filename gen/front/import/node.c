/* Converts one node, with what all operators have in common before and after their converters. */
#include "base/json.h"
#include "front/import/convert.h"

static bool check_inputs_exist(const struct conversion *c) {
    for (int i = 0; i < input_count(c); i++)
        if (has_input(c, i) && !tensor_exists(c, input_name(c, i)) && c->entry->convert != convert_tflite_recurrent)
            return REFUSE(c->error, "the tensor %s is missing", quote_string(input_name(c, i)).text);
    return true;
}

/* A concat would bring its inputs to one quantization, where ONNX's copies their bytes. */
static bool changes_bytes(const struct element_type *first, const struct element_type *other) {
    if (first && other) return !same_element_type(first, other);
    return (first && first->scale > 0) || (other && other->scale > 0);
}

static bool check_joined_integers(const struct conversion *c) {
    for (int i = 0; i < input_count(c) && c->entry->convert == convert_concat; i++)
        if (stored_type_of(c, i) && changes_bytes(stored_type_of(c, 0), stored_type_of(c, i)))
            return REFUSE(c->error, "not supported on stored integers; dequantise them first");
    return true;
}

/* Has the node read the same bytes with another quantization. */
static bool relabel_input(struct conversion *c, int index, json_t *quantization) {
    enum type type = operand(c, index).type;
    if (json_array_set(json_object_get(c->node, "input_quantizations"), (size_t)index, quantization) != 0)
        return OUT_OF_MEMORY(c->error);
    if (operand(c, index).values) return true;
    json_t *source = json_pack("[s]", input_name(c, index));
    const char *name = rename_input(c, index);
    return feed_layer(c, json_pack("{ss ss so ss s{so so}}", "name", name, "op", "quantize", "inputs", source,
                                   "output_dtype", type_name(type), "quantization", "input",
                                   spec_quantization(quantization), "output", spec_quantization(quantization)));
}

/* Where TFLite does not rescale, it still lets the output have a scale of its own, which later operators then follow.
 */
static bool take_output_quantization(struct conversion *c) {
    json_t *quantization = quantization_of(c, OUTPUT);
    if (!is_tflite(c) || !(c->entry->traits & KEEPS_SCALE) || count_at(quantization, "scale") != 1) return true;
    for (int i = 0; i < input_count(c); i++) {
        enum type type = operand(c, i).type;
        struct element_type given = element_type_of(quantization_of(c, i), type),
                            wanted = element_type_of(quantization, type);
        if (has_input(c, i) && same_word(type_name(type), text_at(quantization, "dtype")) && type_bytes(type) <= 2 &&
            !same_element_type(&given, &wanted) && !relabel_input(c, i, quantization))
            return false;
    }
    return true;
}

/* A computed output is of the first input's type, unless the converter said otherwise or the network has another. */
static bool type_output(const struct conversion *c, const char *name, enum type first) {
    const struct value *value = find_value(c->reader, name);
    if (!value || json_object_get(c->types, name) || held_type(c->graph, first) != value->element_type.type)
        return true;
    return first == value->element_type.type || note_type(c, name, first);
}

/* TFLite states every tensor's type and scale. A result with others would be misread by all that follows. */
static bool check_output(const struct conversion *c, const char *name) {
    const json_t *declared = json_object_get(c->graph->declared, name),
                 *quantization = json_object_get(declared, "quantization");
    const struct value *value = find_value(c->reader, name);
    enum type type = named_tensor(c, name).type;
    struct element_type wanted = element_type_of(quantization, held_type(c->graph, type));
    if (!declared) return true;
    if (!same_word(tensor_type_name(c, name), text_at(declared, "dtype")))
        return REFUSE(c->error, "its result is %s, where only %s is supported", text_at(declared, "dtype"),
                      type_name(type));
    return !value || !json_is_object(quantization) || type_bytes(type) > 2 ||
           (count_at(quantization, "scale") == 1 && same_element_type(&value->element_type, &wanted)) ||
           REFUSE(c->error, "its result has a scale or a zero point that is not supported here");
}

static bool finish_outputs(const struct conversion *c, enum type first) {
    for (size_t i = 0; i < count_at(c->node, "outputs"); i++) {
        const char *name = name_at(c->node, "outputs", i);
        if (tensor_exists(c, name) && (!type_output(c, name, first) || (is_tflite(c) && !check_output(c, name))))
            return false;
    }
    return true;
}

/* Converters may change the inputs' names and quantizations, so they get a copy of those. */
static json_t *working_copy(json_t *node) {
    json_t *copy = json_copy(node), *quantizations = json_object_get(node, "input_quantizations");
    if (set_member(copy, "inputs", json_copy(json_object_get(node, "inputs"))) &&
        (!quantizations || set_member(copy, "input_quantizations", json_copy(quantizations))))
        return copy;
    json_decref(copy);
    return NULL;
}

/* Constants of stored integers can be folded, but the layers of such an operator cannot take them. */
static bool check_layers_fit(const struct conversion *c) {
    enum type type = operand(c, 0).type;
    bool computes = (c->entry->traits & (ON_REALS | ON_INTEGERS)) == ON_REALS;
    return json_array_size(c->layers) == 0 || !computes || is_float_type(type) || quantization_of(c, 0) ||
           REFUSE(c->error, "this form is not supported on %s", type_name(type));
}

/* The input whose type the outputs have. Some operators start with an axis, a condition or indices. */
static int data_input(const struct conversion *c) {
    converter *convert = c->entry->convert;
    return convert == convert_even_split || convert == convert_where || convert == convert_tflite_scatter;
}

/* What layers compute from constants alone may be sizes or weights, which later converters need at once. */
static bool keep_as_constants(const struct conversion *c, int first_node) {
    struct tensor first = named_tensor(c, output_name(c, 0));
    bool is_rounded = is_float_type(first.type) && first.type != TYPE_FLOAT32; /* and so unlike the exact constants */
    if (first.values || is_rounded || is_quantised(c) || shape_count(&first.shape) > c->graph->room / 2) return true;
    if (!fold_from(c->reader, first_node)) return false;
    for (int i = 0; (size_t)i < count_at(c->node, "outputs"); i++) {
        const struct value *value = find_value(c->reader, output_name(c, i));
        if (!value || value->kind != VALUE_CONSTANT) continue;
        struct tensor result = named_tensor(c, output_name(c, i));
        if (!name_constant(c->graph, output_name(c, i), add_tensor(c->graph, &result)) ||
            !convert_values(&c->reader->network->graph.constants[value->constant].tensor, &result, c->error))
            return false;
    }
    return true;
}

bool convert_node(const struct conversion *given) {
    struct conversion c = *given;
    enum type first = operand(given, data_input(given)).type;
    int first_node = c.reader->network->graph.node_count;
    c.node = working_copy(given->node);
    c.layers = json_array();
    bool ok = (c.node || OUT_OF_MEMORY(c.error)) && check_inputs_exist(&c) && check_joined_integers(&c) &&
              take_output_quantization(&c) && c.entry->convert(&c) && check_layers_fit(&c) && feed_layers(&c) &&
              finish_outputs(&c, first) && (!has_only_constants(given) || keep_as_constants(&c, first_node));
    json_decref(c.layers);
    json_decref(c.node);
    return ok;
}
