/* Decodes an ONNX file into a model graph. */
#include "base/json.h"
#include "front/import/external.h"
#include "front/import/onnx_types.h"
#include "front/import/operators.h"
#include "front/import/outline.h"
#include "wire.pb-c.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The kinds of attribute. Any other is one that no operator takes. */
enum { NO_KIND, FLOAT_KIND, INTEGER_KIND, STRING_KIND, TENSOR_KIND, FLOATS_KIND = 6, INTEGERS_KIND };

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

static int read_tensor_message(struct model_graph *graph, const Wire__Tensor *wire) {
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

static bool has_known_type(const Wire__Tensor *wire) {
    return find_type(onnx_type_name(wire->element), &(enum type){0});
}

/* Takes the tensor's description. */
static bool declare(struct model_graph *graph, json_t *tensor) {
    return set_in(graph, graph->declared, text_at(tensor, "name"), tensor);
}

/* A constant that cannot be read is only declared, so that it is missed only if something reads it. */
static bool declare_unread(struct model_graph *graph, const Wire__Tensor *wire, const char *type) {
    return !wire || declare(graph, json_pack("{so ss}", "name", text_json(wire->name), "dtype", type));
}

static bool read_constant(struct model_graph *graph, const Wire__Tensor *wire) {
    if (!has_known_type(wire)) return declare_unread(graph, wire, onnx_type_name(wire->element));
    json_t *name = text_json(wire->name);
    bool ok = (name || OUT_OF_MEMORY(graph->error)) &&
              name_constant(graph, json_string_value(name), read_tensor_message(graph, wire));
    if (!ok) error_locate(graph->error, phrase("tensor %s", quote(name).text).text);
    json_decref(name);
    return ok;
}

/* The oldest files do not give an attribute's kind. */
static int kind_of(const Wire__Attribute *wire) {
    if (wire->kind != NO_KIND) return wire->kind;
    if (wire->text || wire->tensor) return wire->text ? STRING_KIND : TENSOR_KIND;
    if (wire->n_integers || wire->n_reals) return wire->n_integers ? INTEGERS_KIND : FLOATS_KIND;
    return wire->has_real ? FLOAT_KIND : INTEGER_KIND;
}

static json_t *reals_json(const Wire__Attribute *wire) {
    json_t *list = json_array();
    for (size_t i = 0; i < wire->n_reals; i++) list = appended(list, real_json(wire->reals[i]));
    return list;
}

static json_t *attribute_json(const Wire__Attribute *wire) {
    switch (kind_of(wire)) {
    case FLOAT_KIND: return real_json(wire->real);
    case INTEGER_KIND: return json_integer(wire->integer);
    case STRING_KIND: return text_json(wire->text);
    case TENSOR_KIND: return json_pack("{ss}", "dtype", onnx_type_name(wire->tensor ? wire->tensor->element : 0));
    case FLOATS_KIND: return reals_json(wire);
    case INTEGERS_KIND: return integers_json(wire->integers, (int)wire->n_integers);
    default: return json_true();
    }
}

static bool read_attribute(struct model_graph *graph, const Wire__Attribute *wire, json_t *attributes) {
    json_t *name = text_json(wire->name), *value = attribute_json(wire);
    bool ok = set_in(graph, attributes, json_string_value(name), value);
    json_decref(name);
    if (!ok || kind_of(wire) != TENSOR_KIND || !wire->tensor || !has_known_type(wire->tensor)) return ok;
    int place = read_tensor_message(graph, wire->tensor);
    return place != NO_TENSOR && set_in(graph, value, "place", json_integer(place));
}

static json_t *names_json(char *const *names, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) list = appended(list, text_json(names[i]));
    return list;
}

static bool is_own_domain(const char *domain) {
    return !domain || !*domain || strcmp(domain, "ai.onnx") == 0;
}

static bool read_node(struct model_graph *graph, const Wire__Node *wire) {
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

static json_t *tensor_json(const Wire__End *wire) {
    const Wire__TensorType *type = wire->type ? wire->type->tensor : NULL;
    json_t *shape = type && type->shape ? json_array() : json_null();
    for (size_t i = 0; type && type->shape && i < type->shape->n_axes; i++)
        shape = appended(shape, json_integer(type->shape->axes[i]->size > 0 ? type->shape->axes[i]->size : -1));
    return json_pack("{so so ss}", "name", text_json(wire->name), "shape", shape, "dtype",
                     onnx_type_name(type ? type->element : 0));
}

static bool read_ends(struct model_graph *graph, const Wire__Graph *wire) {
    bool ok = true;
    for (size_t i = 0; ok && i < wire->n_inner; i++) ok = declare(graph, tensor_json(wire->inner[i]));
    for (size_t i = 0; ok && i < wire->n_outputs; i++)
        ok = declare(graph, tensor_json(wire->outputs[i])) &&
             add_to(graph, graph->outputs, text_json(wire->outputs[i]->name));
    for (size_t i = 0; ok && i < wire->n_inputs; i++) {
        json_t *input = tensor_json(wire->inputs[i]);
        ok = add_to(graph, graph->inputs, input) && declare(graph, json_incref(input));
    }
    return ok;
}

/* One that memory does not suffice for stays unknown, which only makes the count smaller. */
static void set_source(json_t *sources, const char *name, int source) {
    if (name && *name) (void)json_object_set_new_nocheck(sources, name, json_integer(source));
}

static int source_of(const json_t *sources, const char *name) {
    return (int)json_integer_value(json_object_get(sources, name));
}

static bool check_size(struct model_graph *graph, const Wire__Graph *wire) {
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

static bool read_model(struct model_graph *graph, const Wire__Model *model) {
    const Wire__Graph *wire = model->graph;
    if (!wire) return REFUSE(graph->error, "this is not an ONNX model: it has no graph");
    for (size_t i = 0; i < model->n_opsets; i++)
        if (is_own_domain(model->opsets[i]->domain)) graph->opset = model->opsets[i]->version;
    if (graph->opset < 1) return REFUSE(graph->error, "the model names no opset; it may be truncated");
    if (graph->opset > LATEST_OPSET)
        add_warning(graph->warnings,
                    "opset %" PRId64
                    " is newer than %d, the last that convgen knows; its operators are read as in that",
                    graph->opset, LATEST_OPSET);
    bool ok = check_size(graph, wire) && read_ends(graph, wire);
    for (size_t i = 0; ok && i < wire->n_constants; i++) ok = read_constant(graph, wire->constants[i]);
    for (size_t i = 0; ok && i < wire->n_sparse_constants; i++)
        ok = declare_unread(graph, wire->sparse_constants[i]->values, "sparse");
    for (size_t i = 0; ok && i < wire->n_nodes; i++) ok = read_node(graph, wire->nodes[i]);
    return ok;
}

bool decode_onnx(const struct text *file, struct model_graph *graph) {
    Wire__Model *model = wire__model__unpack(NULL, file->length, (const uint8_t *)text_string(file));
    graph->framework = FRAMEWORK_ONNX;
    if (!model) return REFUSE(graph->error, "this is not an ONNX model, or it is truncated or corrupt");
    graph->external_files = json_object();
    bool ok = read_model(graph, model);
    json_decref(graph->external_files);
    wire__model__free_unpacked(model, NULL);
    return ok;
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
