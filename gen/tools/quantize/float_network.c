#include "tools/quantize/float_network.h"

#include "base/json.h"
#include "front/network/read.h"
#include "graph/passes/passes.h"

#include <string.h>

bool is_among(const char *word, const char *words) {
    return strstr(words, phrase(" %s ", word).text) != NULL;
}

const struct value *named_value(const struct float_network *floats, const char *name) {
    return &floats->network.graph.values[json_integer_value(json_object_get(floats->values, name))];
}

json_t *result_names(const json_t *layer) {
    json_t *outputs = json_object_get(layer, "outputs");
    return outputs ? json_copy(outputs) : json_pack("[O]", json_object_get(layer, "name"));
}

static const char *name_of(const json_t *layer) {
    return json_string_value(json_object_get(layer, "name"));
}

static bool name_layers(json_t *layers) {
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(layers); i++) {
        json_t *layer = json_array_get(layers, i);
        if (!name_of(layer) && !json_object_get(layer, "outputs"))
            ok = set_member(layer, "name", json_sprintf("unnamed layer %zu", i + 1));
    }
    return ok;
}

static bool read_layers(const struct model *model, struct float_network *floats, convgen_error *error) {
    struct network_reader reader = {
        .network = &floats->network, .path = "", .tensor_table = &model->tensor_table, .error = error};
    bool ok = read_whole_network(&reader, model->spec, NULL);
    floats->values = json_incref(reader.names);
    close_network(&reader);
    const struct graph *graph = &floats->network.graph;
    if (ok && has_integer_windows(graph)) return REFUSE(error, "the model is quantised already");
    return ok && (!graph->has_variables || REFUSE(error, "the model keeps a state, which quantize cannot calibrate"));
}

static bool name_inputs(const struct model *model, struct float_network *floats) {
    json_t *previous =
        json_pack("[O]", json_object_get(json_array_get(json_object_get(model->spec, "inputs"), 0), "name"));
    bool ok = (floats->layers = json_deep_copy(json_object_get(model->spec, "layers"))) != NULL;
    for (size_t i = 0; ok && i < json_array_size(floats->layers); i++) {
        json_t *layer = json_array_get(floats->layers, i);
        if (!json_object_get(layer, "inputs") && strcmp(op_of(layer), "constant") != 0)
            ok = set_member(layer, "inputs", json_pack("[O]", json_array_get(previous, 0)));
        json_decref(previous);
        previous = result_names(layer);
    }
    json_decref(previous);
    return ok;
}

/* NULL unless a convolution or a dense layer makes the layer's result, and gave that its name. */
static const struct node *window_of(const struct float_network *floats, const json_t *layer) {
    const struct graph *graph = &floats->network.graph;
    const struct value *value = name_of(layer) ? named_value(floats, name_of(layer)) : NULL;
    if (!value || value->producer == NO_NODE || strcmp(value->name, name_of(layer)) != 0) return NULL;
    const struct node *node = &graph->nodes[value->producer];
    return node->kind == NODE_WINDOW && node->inputs.at[WINDOW_WEIGHTS] != NO_VALUE ? node : NULL;
}

/* The layer that a node was made from, before any pass. */
struct origin {
    const struct layer *spec;
    json_t *layer;
};

/* The last layer that a convolution has taken in becomes that convolution. */
static bool take_window(struct float_network *floats, size_t index, const struct origin *origins) {
    json_t *layer = json_array_get(floats->layers, index);
    const struct node *node = window_of(floats, layer);
    struct activation activation = node ? own_activation(&node->window.geometry) : (struct activation){0};
    size_t source = 0;
    while (node && source <= index && origins[source].spec != node->window.spec) source++;
    if (!node || source > index || !only_clamps(&activation)) return true;
    json_t *window = json_copy(origins[source].layer), *fused = json_object_get(layer, "activation");
    return set_member(floats->windows, name_of(layer), json_integer(node - floats->network.graph.nodes)) &&
           json_object_set(window, "name", json_object_get(layer, "name")) == 0 &&
           (!fused || json_object_set(window, "activation", fused) == 0) &&
           json_array_set_new(floats->layers, index, window) == 0;
}

static bool fold_into_windows(struct float_network *floats, convgen_error *error) {
    size_t count = json_array_size(floats->layers);
    struct origin *origins = calloc(count + 1, sizeof *origins);
    for (size_t i = 0; origins && i < count; i++) {
        json_t *layer = json_array_get(floats->layers, i);
        const struct node *node = json_object_get(layer, "weights") ? window_of(floats, layer) : NULL;
        origins[i] = (struct origin){node ? node->window.spec : NULL, json_incref(layer)};
    }
    unsigned passes = 1U << PASS_FOLD_CONSTANTS | 1U << PASS_FOLD_SCALES;
    bool ok = origins && run_graph_passes(&floats->network.graph, ~passes, error);
    for (size_t i = 0; ok && i < count; i++) ok = take_window(floats, i, origins);
    for (size_t i = 0; origins && i < count; i++) json_decref(origins[i].layer);
    free(origins);
    return ok;
}

static bool count_uses(json_t *uses, const json_t *names) {
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        ok = set_member(uses, name, json_integer(json_integer_value(json_object_get(uses, name)) + 1));
    }
    return ok;
}

/* It goes backwards, and counts each name's uses in `uses`. */
static bool drop_unused(json_t *layers, const json_t *outputs, json_t *uses) {
    bool ok = count_uses(uses, outputs);
    for (size_t i = json_array_size(layers); ok && i-- > 0;) {
        json_t *names = result_names(json_array_get(layers, i));
        bool is_used = false;
        for (size_t j = 0; j < json_array_size(names); j++)
            is_used |= json_object_get(uses, json_string_value(json_array_get(names, j))) != NULL;
        ok = names && (is_used ? count_uses(uses, json_object_get(json_array_get(layers, i), "inputs"))
                               : json_array_remove(layers, i) == 0);
        json_decref(names);
    }
    return ok;
}

static bool fuse_clamp(struct float_network *floats, size_t index, const json_t *uses) {
    json_t *clamp = json_array_get(floats->layers, index), *source = NULL;
    const char *input = json_string_value(json_array_get(json_object_get(clamp, "inputs"), 0));
    if (!is_among(op_of(clamp), " relu relu6 clip ") || json_integer_value(json_object_get(uses, input)) != 1)
        return true;
    for (size_t i = index; !source && i-- > 0;)
        if (name_of(json_array_get(floats->layers, i)) &&
            strcmp(name_of(json_array_get(floats->layers, i)), input) == 0)
            source = json_array_get(floats->layers, i);
    json_t *window = json_object_get(floats->windows, input);
    if (!source || json_object_get(source, "activation") || !(window || is_among(op_of(source), " add sub mul ")))
        return true;
    json_t *fused = json_copy(source);
    return set_member(fused, "activation",
                      json_pack("{ss sO* sO*}", "type", op_of(clamp), "min", json_object_get(clamp, "min"), "max",
                                json_object_get(clamp, "max"))) &&
           (!window || json_object_set(floats->windows, name_of(clamp), window) == 0) &&
           json_object_set(fused, "name", json_object_get(clamp, "name")) == 0 &&
           json_array_set_new(floats->layers, index, fused) == 0;
}

static bool fuse_clamps(struct float_network *floats, const json_t *outputs) {
    json_t *uses = json_object();
    bool ok = uses && drop_unused(floats->layers, outputs, uses);
    for (size_t i = 0; ok && i < json_array_size(floats->layers); i++) ok = fuse_clamp(floats, i, uses);
    ok = ok && json_object_clear(uses) == 0 && drop_unused(floats->layers, outputs, uses);
    json_decref(uses);
    return ok;
}

bool open_float_network(const struct model *model, struct float_network *floats, convgen_error *error) {
    *floats = (struct float_network){.windows = json_object()};
    return (name_layers(json_object_get(model->spec, "layers")) || OUT_OF_MEMORY(error)) &&
           read_layers(model, floats, error) &&
           ((name_inputs(model, floats) && fold_into_windows(floats, error) &&
             fuse_clamps(floats, json_object_get(model->spec, "outputs"))) ||
            OUT_OF_MEMORY(error));
}

void close_float_network(struct float_network *floats) {
    network_free(&floats->network);
    json_decref(floats->layers);
    json_decref(floats->values);
    json_decref(floats->windows);
}
