/* Decodes an ONNX file into a graph. */
#include "base/json.h"
#include "import/external.h"
#include "import/onnx_types.h"
#include "import/outline.h"
#include "wire.pb-c.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { INTEGERS_KIND = 7 };

static json_t *text_json(const char *text) {
    return name_json(text, SIZE_MAX);
}

static const char *external_entry(const Wire__Tensor *wire, const char *key) {
    for (size_t i = 0; i < wire->n_external; i++)
        if (wire->external[i]->key && wire->external[i]->value && strcmp(wire->external[i]->key, key) == 0)
            return wire->external[i]->value;
    return "";
}

/* A tensor has one of these lists, by its type. Narrow types, float16 among them, have their bits in `words`. */
static double listed_value(const Wire__Tensor *wire, size_t index) {
    if (index < wire->n_floats) return wire->floats[index];
    if (index < wire->n_doubles) return wire->doubles[index];
    if (index < wire->n_longs) return (double)wire->longs[index];
    if (index < wire->n_unsigned_longs) return (double)wire->unsigned_longs[index];
    return index < wire->n_words ? stored_value(onnx_element_type(wire->element), (uint32_t)wire->words[index]) : 0;
}

static bool check_length(struct graph *graph, const Wire__Tensor *wire, const struct shape *shape) {
    size_t listed = wire->n_floats + wire->n_doubles + wire->n_longs + wire->n_unsigned_longs + wire->n_words;
    int64_t count = shape_count(shape);
    return wire->is_external ||
           (wire->has_raw ? (int64_t)wire->raw.len == count * onnx_element_type(wire->element).bytes
                          : (int64_t)listed == count) ||
           REFUSE(graph->error, "the model is corrupt: a tensor of shape %s has too much or too little data",
                  shape_phrase(shape).text);
}

static bool read_shape(struct graph *graph, const Wire__Tensor *wire, struct shape *shape) {
    if (!onnx_element_type(wire->element).kind)
        return REFUSE(graph->error, "ONNX's element type %d is not supported", wire->element);
    if (wire->n_sizes > MAX_RANK) return REFUSE(graph->error, "a tensor has more than %d axes", MAX_RANK);
    for (shape->rank = 0; (size_t)shape->rank < wire->n_sizes; shape->rank++) {
        shape->sizes[shape->rank] = wire->sizes[shape->rank];
        if (wire->sizes[shape->rank] < 0)
            return REFUSE(graph->error, "the model is corrupt: a tensor has a negative size");
    }
    return (shape_count(shape) <= MAX_ELEMENTS ||
            REFUSE(graph->error, "a tensor has more than %" PRId64 " elements", MAX_ELEMENTS)) &&
           check_length(graph, wire, shape);
}

static int read_tensor_message(struct graph *graph, const Wire__Tensor *wire) {
    struct stored_type stored = onnx_element_type(wire->element);
    struct tensor tensor = {.type = held_type(stored)};
    if (!read_shape(graph, wire, &tensor.shape)) return NO_TENSOR;
    int64_t count = shape_count(&tensor.shape);
    uint8_t *external = wire->is_external
                            ? read_external(graph, external_entry(wire, "location"),
                                            strtoll(external_entry(wire, "offset"), NULL, 10), count * stored.bytes)
                            : NULL;
    int place = external || !wire->is_external ? shelve(graph, &tensor) : NO_TENSOR;
    if (place != NO_TENSOR && (external || wire->has_raw))
        decode_elements(stored, external ? external : wire->raw.data, &tensor);
    for (int64_t i = 0; place != NO_TENSOR && !external && !wire->has_raw && i < count; i++)
        set_saturated(&tensor, i, listed_value(wire, (size_t)i));
    free(external);
    return place;
}

/* One of another type is left out, and missed only if something reads it. */
static bool read_constant(struct graph *graph, const Wire__Tensor *wire) {
    if (!onnx_element_type(wire->element).kind) return true;
    json_t *name = text_json(wire->name);
    bool ok = (name || OUT_OF_MEMORY(graph->error)) &&
              name_constant(graph, json_string_value(name), read_tensor_message(graph, wire));
    if (!ok) error_locate(graph->error, phrase("tensor %s", quote(name).text).text);
    json_decref(name);
    return ok;
}

static json_t *attribute_json(const Wire__Attribute *wire) {
    if (wire->text) return text_json(wire->text);
    if (wire->n_integers || wire->kind == INTEGERS_KIND) return integers_json(wire->integers, (int)wire->n_integers);
    if (!wire->n_reals) return wire->has_real ? real_json(wire->real) : json_integer(wire->integer);
    json_t *list = json_array();
    for (size_t i = 0; i < wire->n_reals; i++) list = appended(list, real_json(wire->reals[i]));
    return list;
}

/* A tensor comes as {"place": its place on the shelf}. */
static bool read_attribute(struct graph *graph, const Wire__Attribute *wire, json_t *attributes) {
    if (wire->tensor && !onnx_element_type(wire->tensor->element).kind) return true;
    int place = wire->tensor ? read_tensor_message(graph, wire->tensor) : 0;
    json_t *name = text_json(wire->name);
    bool ok = place != NO_TENSOR && set_in(graph, attributes, json_string_value(name),
                                           wire->tensor ? json_pack("{si}", "place", place) : attribute_json(wire));
    json_decref(name);
    return ok;
}

static json_t *names_json(char *const *names, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) list = appended(list, text_json(names[i]));
    return list;
}

static bool is_own_domain(const char *domain) {
    return !domain || !*domain || strcmp(domain, "ai.onnx") == 0;
}

static bool read_node(struct graph *graph, const Wire__Node *wire) {
    struct phrase op = phrase("%.40s%s%.60s", is_own_domain(wire->domain) ? "" : wire->domain,
                              is_own_domain(wire->domain) ? "" : ".", wire->op ? wire->op : "");
    const char *name = wire->name && *wire->name ? wire->name : wire->n_outputs ? wire->outputs[0] : "";
    json_t *node = json_pack("{so so so so s{}}", "op", text_json(op.text), "name", text_json(name), "inputs",
                             names_json(wire->inputs, wire->n_inputs), "outputs",
                             names_json(wire->outputs, wire->n_outputs), "attributes");
    if (!add_to(graph, graph->nodes, node)) return false;
    for (size_t i = 0; i < wire->n_attributes; i++)
        if (!read_attribute(graph, wire->attributes[i], json_object_get(node, "attributes"))) return false;
    return true;
}

static bool read_input(struct graph *graph, const Wire__End *wire) {
    const Wire__TensorType *type = wire->type ? wire->type->tensor : NULL;
    struct stored_type stored = onnx_element_type(type ? type->element : 0);
    json_t *shape = type && type->shape ? json_array() : json_null();
    for (size_t i = 0; type && type->shape && i < type->shape->n_axes; i++)
        shape = appended(shape, json_integer(type->shape->axes[i]->size > 0 ? type->shape->axes[i]->size : -1));
    return add_to(graph, graph->inputs,
                  json_pack("{so so ss*}", "name", text_json(wire->name), "shape", shape, "dtype",
                            stored.kind ? type_name(held_type(stored)) : NULL));
}

/* One that memory does not suffice for stays unknown, which only makes the count smaller. */
static void set_source(json_t *sources, const char *name, int source) {
    if (name && *name) (void)json_object_set_new_nocheck(sources, name, json_integer(source));
}

static int source_of(const json_t *sources, const char *name) {
    return (int)json_integer_value(json_object_get(sources, name));
}

static bool check_size(struct graph *graph, const Wire__Graph *wire) {
    if (!needs_outline(graph, wire->n_nodes)) return true;
    struct outline outline = {.graph = graph};
    json_t *sources = json_object();
    for (size_t i = 0; i < wire->n_inputs; i++) set_source(sources, wire->inputs[i]->name, MODEL_INPUT);
    for (size_t i = 0; i < wire->n_constants; i++) (void)json_object_del(sources, wire->constants[i]->name);
    for (size_t i = 0; i < wire->n_nodes; i++) {
        const Wire__Node *node = wire->nodes[i];
        int source = outline_node(&outline, node->op && is_own_domain(node->domain) ? node->op : "");
        for (size_t j = 0; j < node->n_inputs; j++) outline_input(&outline, source_of(sources, node->inputs[j]));
        for (size_t j = 0; j < node->n_outputs; j++) set_source(sources, node->outputs[j], source);
    }
    for (size_t i = 0; i < wire->n_outputs; i++) outline_output(&outline, source_of(sources, wire->outputs[i]->name));
    json_decref(sources);
    return check_outline(&outline);
}

static bool read_model(struct graph *graph, const Wire__Model *model) {
    const Wire__Graph *wire = model->graph;
    if (!wire) return REFUSE(graph->error, "this is not an ONNX model: it has no graph");
    for (size_t i = 0; i < model->n_opsets; i++)
        if (is_own_domain(model->opsets[i]->domain)) graph->opset = model->opsets[i]->version;
    if (graph->opset < 1) return REFUSE(graph->error, "the model names no opset; it may be truncated");
    bool ok = check_size(graph, wire);
    for (size_t i = 0; ok && i < wire->n_constants; i++) ok = read_constant(graph, wire->constants[i]);
    for (size_t i = 0; ok && i < wire->n_nodes; i++) ok = read_node(graph, wire->nodes[i]);
    for (size_t i = 0; ok && i < wire->n_inputs; i++) ok = read_input(graph, wire->inputs[i]);
    for (size_t i = 0; ok && i < wire->n_outputs; i++)
        ok = add_to(graph, graph->outputs, text_json(wire->outputs[i]->name));
    return ok;
}

bool decode_onnx(const struct text *file, struct graph *graph) {
    Wire__Model *model = wire__model__unpack(NULL, file->length, (const uint8_t *)text_string(file));
    graph->framework = FRAMEWORK_ONNX;
    if (!model) return REFUSE(graph->error, "this is not an ONNX model, or it is truncated or corrupt");
    graph->external_files = json_object();
    bool ok = read_model(graph, model);
    json_decref(graph->external_files);
    wire__model__free_unpacked(model, NULL);
    return ok;
}

int decode_onnx_tensor(const struct text *file, struct graph *graph) {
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
