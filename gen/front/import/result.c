/* How converters give their node's result: as layers, or as a constant. */
#include "base/json.h"
#include "front/import/convert.h"

bool emit(struct conversion *c, json_t *layer) {
    if (c->has_failed) json_decref(layer);
    return !c->has_failed && add_to(c->graph, c->layers, layer);
}

bool has_activation(const struct conversion *c) {
    return attribute(c, "activation") && !has_text(c, "activation", "none");
}

static json_t *activation_json(const struct conversion *c) {
    if (has_text(c, "activation", "relu_n1_to_1")) return json_pack("{ss si si}", "type", "clip", "min", -1, "max", 1);
    return json_incref(attribute(c, "activation"));
}

bool emit_last(struct conversion *c, json_t *layer) {
    if (!emit(c, layer) || (has_activation(c) && !set_in(c->graph, layer, "activation", activation_json(c))))
        return false;
    if (!quantization_of(c, OUTPUT) || c->entry->traits & KEEPS_SCALE) return true;
    return (json_object_get(layer, "quantization") || set_in(c->graph, layer, "quantization", json_object())) &&
           set_in(c->graph, json_object_get(layer, "quantization"), "output",
                  spec_quantization(quantization_of(c, OUTPUT)));
}

/* With its name first, and without "inputs" where it takes the layer before. */
static json_t *tidy_layer(const struct conversion *c, json_t *layer, const char *name, const json_t *first_input) {
    json_t *inputs = json_object_get(layer, "inputs"),
           *tidy = json_pack("{ss* sO}", "name", name, "op", json_object_get(layer, "op"));
    const json_t *only = inputs ? (json_array_size(inputs) == 1 ? json_array_get(inputs, 0) : NULL) : first_input;
    bool follows = only && find_value(c->reader, json_string_value(only)) ==
                               &c->reader->network->graph.values[c->reader->previous];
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
            !feed_layer(c, tidy_layer(c, layer, is_result ? name_at(c->node, "outputs", 0) : NULL,
                                      takes_first ? value_name(c, 0) : NULL)))
            return false;
    }
    return true;
}

bool note_type(const struct conversion *c, const char *name, enum type type) {
    if (is_float_type(type) && type != TYPE_FLOAT32)
        add_warning(c->graph->warnings, "the model computes in %s, and convgen in float32, which rounds %s",
                    type_name(type), type == TYPE_FLOAT64 ? "more" : "less");
    return !*name || set_in(c->graph, c->types, name, json_integer(type));
}

bool new_result(struct conversion *c, struct tensor *tensor) {
    return name_constant(c->graph, name_at(c->node, "outputs", 0), add_tensor(c->graph, tensor));
}

json_t *reshape_layer(const struct shape *shape) {
    return json_pack("{ss so}", "op", "reshape", "shape", shape_json(shape));
}

json_t *transpose_layer(const int64_t *order, int rank) {
    return json_pack("{ss so}", "op", "transpose", "order", integers_json(order, rank));
}

bool reshape_to(struct conversion *c, struct shape shape) {
    struct tensor given = operand(c, 0), result = {shape, given.type, NULL};
    if (!fill_open_size(&result.shape, shape_count(&given.shape)))
        return REFUSE_SIZES(c, "%s cannot be reshaped to %s", shape_phrase(&given.shape).text,
                            shape_phrase(&shape).text);
    if (!given.values) return emit(c, reshape_layer(&result.shape));
    if (!new_result(c, &result)) return false;
    copy_values(&given, &result);
    return true;
}
