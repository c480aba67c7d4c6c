/* TFLite's variables. The conversion keeps for each {"number", "first": the place of its first value, "state": its
 * layer, "current": the name of what it holds now}. A variable becomes a state if it is read before it is assigned. */
#include "base/json.h"
#include "front/import/parts.h"

/* A handle is a constant with the variable's number, which is also its second key. */
bool convert_handle(struct conversion *c) {
    const json_t *attributes = json_object_get(c->node, "attributes");
    json_t *label = json_sprintf("%s\n%s", text_at(attributes, "container"), text_at(attributes, "shared_name"));
    json_t *variable = json_object_get(c->variables, json_string_value(label));
    struct tensor handle = {.type = TYPE_INT32};
    bool ok = true;
    if (!variable) {
        variable = json_pack("{si}", "number", (int)json_object_size(c->variables));
        ok = set_in(c->graph, c->variables, json_string_value(label), variable) &&
             set_in(c->graph, c->variables, quote(json_object_get(variable, "number")).text, json_incref(variable));
    }
    json_decref(label);
    if (!ok || !new_result(c, &handle)) return false;
    set_integer_element(handle.values, handle.type, 0, json_integer_value(json_object_get(variable, "number")));
    return true;
}

static json_t *find_variable(const struct conversion *c) {
    struct tensor handle = operand(c, 0);
    json_t *variable = shape_count(&handle.shape) == 1
                           ? json_object_get(c->variables, phrase("%.0f", tensor_at(&handle, 0)).text)
                           : NULL;
    if (!variable) error_set(c->error, "its handle is no variable's");
    return variable;
}

/* Its shape is that of its first value, and its type is the reader's. */
static bool add_state(struct conversion *c, json_t *variable) {
    const json_t *first = json_object_get(variable, "first"), *quantization = quantization_of(c, OUTPUT);
    if (!first) return REFUSE(c->error, "the variable has no first value");
    int place = (int)json_integer_value(first);
    struct tensor given = c->graph->tensor_table->tensors[place],
                  held = {at_least_1d(given.shape), held_type(c->graph, given.type), NULL};
    json_t *layer =
        json_pack("{ss ss so so*}", "op", "state", "dtype", type_name(held.type), "shape", shape_json(&given.shape),
                  "quantization", quantization ? json_pack("{so}", "output", spec_quantization(quantization)) : NULL);
    (void)go_on(c, set_new_file(c, layer, "value", &held) && convert_values(&given, &held, c->error));
    const char *name = part(c, layer);
    return name && note_type(c, name, given.type) && set_in(c->graph, variable, "current", json_string(name)) &&
           set_in(c->graph, variable, "state", json_incref(last_layer(c)));
}

bool convert_variable_read(struct conversion *c) {
    json_t *variable = find_variable(c);
    if (!variable || (!json_object_get(variable, "current") && !add_state(c, variable))) return false;
    const char *current = text_at(variable, "current");
    return note_type(c, output_name(c, 0), named_tensor(c, current).type) && give_output(c, 0, current);
}

bool convert_assignment(struct conversion *c) {
    json_t *variable = find_variable(c), *state = json_object_get(variable, "state");
    if (!variable) return false;
    if (json_object_get(c->node, "initialises"))
        return (operand(c, 1).values || REFUSE(c->error, "the variable's first value must be a constant")) &&
               set_in(c->graph, variable, "first", json_integer(constant_index(c->graph, input_name(c, 1))));
    return input_part(c, 1) && set_in(c->graph, variable, "current", json_string(input_name(c, 1))) &&
           (!state || set_in(c->graph, state, "next", json_string(input_name(c, 1))));
}
