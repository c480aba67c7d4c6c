/* Decodes an ONNX file into a model graph. */
#include "base/json.h"
#include "front/import/onnx_tensor.h"
#include "front/import/onnx_types.h"
#include "front/import/operators.h"
#include "front/import/outline.h"
#include "wire.pb-c.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The kinds of attribute. Any other is one that no operator takes. */
enum {
    NO_KIND,
    FLOAT_KIND,
    INTEGER_KIND,
    STRING_KIND,
    TENSOR_KIND,
    GRAPH_KIND,
    FLOATS_KIND,
    INTEGERS_KIND,
    STRINGS_KIND
};

enum { DEEPEST_BRANCH = 16 };

static json_t *text_json(const char *text) {
    return name_json(text, SIZE_MAX);
}

/* Takes the tensor's description. */
static bool declare(struct model_graph *graph, json_t *tensor) {
    return set_in(graph, graph->declared, text_at(tensor, "name"), tensor);
}

/* One that cannot be read is only declared, so that it is missed only if something reads it. `sparse` may be NULL. */
static bool read_constant(struct model_graph *graph, const Wire__Tensor *wire, const Wire__SparseTensor *sparse) {
    if (!wire) return true;
    if (!has_known_type(wire))
        return declare(graph,
                       json_pack("{so ss}", "name", text_json(wire->name), "dtype", onnx_type_name(wire->element)));
    json_t *name = text_json(wire->name);
    bool ok = (name || OUT_OF_MEMORY(graph->error)) &&
              name_constant(graph, json_string_value(name),
                            sparse ? read_sparse_message(graph, sparse) : read_tensor_message(graph, wire));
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

static json_t *names_json(char *const *names, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) list = appended(list, text_json(names[i]));
    return list;
}

static json_t *reals_json(const Wire__Attribute *wire) {
    json_t *list = json_array();
    for (size_t i = 0; i < wire->n_reals; i++) list = appended(list, real_json(wire->reals[i]));
    return list;
}

static json_t *attribute_json(const Wire__Attribute *wire) {
    if (wire->ref && *wire->ref) return json_pack("{so}", "ref", text_json(wire->ref));
    switch (kind_of(wire)) {
    case FLOAT_KIND: return real_json(wire->real);
    case INTEGER_KIND: return json_integer(wire->integer);
    case STRING_KIND: return text_json(wire->text);
    case TENSOR_KIND: return json_pack("{ss}", "dtype", onnx_type_name(wire->tensor ? wire->tensor->element : 0));
    case FLOATS_KIND: return reals_json(wire);
    case INTEGERS_KIND: return integers_json(wire->integers, (int)wire->n_integers);
    case STRINGS_KIND: return names_json(wire->texts, wire->n_texts);
    case GRAPH_KIND: return json_pack("{s[] s[]}", "nodes", "outputs");
    default: return json_true();
    }
}

static bool read_nodes(struct model_graph *graph, Wire__Node *const *wires, size_t count, json_t *nodes, int depth);

/* Its constants become nodes, since two branches may give one name to different ones. */
static bool read_branch_message(struct model_graph *graph, const Wire__Graph *wire, json_t *body, int depth) {
    json_t *nodes = json_object_get(body, "nodes");
    bool ok = true;
    for (size_t i = 0; ok && i < wire->n_constants; i++) {
        int place = read_tensor_message(graph, wire->constants[i]);
        json_t *name = text_json(wire->constants[i]->name);
        ok = place != NO_TENSOR && add_to(graph, nodes,
                                          json_pack("{ss sO s[] s[O] s{s{ss si}}}", "op", "Constant", "name", name,
                                                    "inputs", "outputs", name, "attributes", "value", "dtype",
                                                    onnx_type_name(wire->constants[i]->element), "place", place));
        json_decref(name);
    }
    for (size_t i = 0; ok && i < wire->n_outputs; i++)
        ok = add_to(graph, json_object_get(body, "outputs"), text_json(wire->outputs[i]->name));
    return ok && read_nodes(graph, wire->nodes, wire->n_nodes, nodes, depth + 1);
}

static bool read_branch(struct model_graph *graph, const ProtobufCBinaryData *bytes, json_t *body, int depth) {
    if (depth == DEEPEST_BRANCH) return REFUSE(graph->error, "its branches nest more than %d deep", DEEPEST_BRANCH);
    Wire__Graph *wire = wire__graph__unpack(NULL, bytes->len, bytes->data);
    if (!wire) return REFUSE(graph->error, "the model is corrupt: a branch is no graph");
    bool ok = read_branch_message(graph, wire, body, depth);
    wire__graph__free_unpacked(wire, NULL);
    return ok;
}

static bool read_attribute(struct model_graph *graph, const Wire__Attribute *wire, json_t *attributes, int depth) {
    json_t *name = text_json(wire->name), *value = attribute_json(wire);
    bool ok = set_in(graph, attributes, json_string_value(name), value);
    json_decref(name);
    if (ok && json_object_get(value, "nodes")) return read_branch(graph, &wire->graph, value, depth);
    if (!ok || !json_object_get(value, "dtype") || !wire->tensor || !has_known_type(wire->tensor)) return ok;
    int place = read_tensor_message(graph, wire->tensor);
    return place != NO_TENSOR && set_in(graph, value, "place", json_integer(place));
}

static bool is_own_domain(const char *domain) {
    return !domain || !*domain || strcmp(domain, "ai.onnx") == 0;
}

static json_t *function_label(const char *domain, const char *name, const char *overload) {
    struct text label = {0};
    text_printf(&label, "%s\n%s\n%s", is_own_domain(domain) ? "" : domain, name ? name : "", overload ? overload : "");
    json_t *json = label.failed ? NULL : text_json(text_string(&label));
    text_free(&label);
    return json;
}

static bool read_node(struct model_graph *graph, const Wire__Node *wire, json_t *nodes, int depth) {
    struct phrase op = phrase("%.40s%s%.60s", is_own_domain(wire->domain) ? "" : wire->domain,
                              is_own_domain(wire->domain) ? "" : ".", wire->op ? wire->op : "");
    const char *name = wire->name && *wire->name ? wire->name : wire->n_outputs ? wire->outputs[0] : "";
    json_t *node = json_pack("{so so so so s{}}", "op", text_json(op.text), "name", text_json(name), "inputs",
                             names_json(wire->inputs, wire->n_inputs), "outputs",
                             names_json(wire->outputs, wire->n_outputs), "attributes");
    bool ok = add_to(graph, nodes, node) &&
              (is_own_domain(wire->domain) ||
               set_in(graph, node, "function", function_label(wire->domain, wire->op, wire->overload)));
    for (size_t i = 0; ok && i < wire->n_attributes; i++)
        ok = read_attribute(graph, wire->attributes[i], json_object_get(node, "attributes"), depth);
    return ok && capture_names(graph, node);
}

static bool read_nodes(struct model_graph *graph, Wire__Node *const *wires, size_t count, json_t *nodes, int depth) {
    for (size_t i = 0; i < count; i++)
        if (!read_node(graph, wires[i], nodes, depth)) return false;
    return true;
}

static int64_t own_opset(Wire__Opset *const *opsets, size_t count, int64_t otherwise) {
    for (size_t i = 0; i < count; i++)
        if (is_own_domain(opsets[i]->domain)) otherwise = opsets[i]->version;
    return otherwise;
}

/* ONNX requires its operators to mean in the model's opset what they do in its own. */
static bool read_function(struct model_graph *graph, const Wire__Function *wire) {
    json_t *label = function_label(wire->domain, wire->name, wire->overload);
    json_t *body = json_pack("{s[] so so s{}}", "nodes", "inputs", names_json(wire->inputs, wire->n_inputs), "outputs",
                             names_json(wire->outputs, wire->n_outputs), "defaults");
    bool ok = set_in(graph, graph->bodies, json_string_value(label), body);
    json_decref(label);
    for (size_t i = 0; ok && i < wire->n_defaults; i++)
        ok = read_attribute(graph, wire->defaults[i], json_object_get(body, "defaults"), 0);
    return ok && read_nodes(graph, wire->nodes, wire->n_nodes, json_object_get(body, "nodes"), 0);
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
    graph->opset = own_opset(model->opsets, model->n_opsets, 0);
    for (size_t i = 0; graph->opset == 0 && i < model->n_functions; i++)
        graph->opset = own_opset(model->functions[i]->opsets, model->functions[i]->n_opsets, 0);
    if (graph->opset < 1) return REFUSE(graph->error, "the model names no opset; it may be truncated");
    if (graph->opset > LATEST_OPSET)
        add_warning(graph->warnings,
                    "opset %" PRId64
                    " is newer than %d, the last that convgen knows; its operators are read as in that",
                    graph->opset, LATEST_OPSET);
    bool ok = check_size(graph, wire) && read_ends(graph, wire);
    for (size_t i = 0; ok && i < wire->n_constants; i++) ok = read_constant(graph, wire->constants[i], NULL);
    for (size_t i = 0; ok && i < wire->n_sparse_constants; i++)
        ok = read_constant(graph, wire->sparse_constants[i]->values, wire->sparse_constants[i]);
    for (size_t i = 0; ok && i < model->n_functions; i++) ok = read_function(graph, model->functions[i]);
    return ok && read_nodes(graph, wire->nodes, wire->n_nodes, graph->nodes, 0);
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
