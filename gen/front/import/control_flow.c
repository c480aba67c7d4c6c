/* Functions, branches whose condition is a constant, and loops whose length is. Each is written out as its nodes. */
#include "base/json.h"
#include "front/import/expansion.h"

/* One use of a body. */
struct call {
    const json_t *body;
    json_t *names; /* the caller's, for those of the body that are its inputs or that its nodes have made so far */
};

static json_t *renamed_inputs(const struct call *call, const json_t *names) {
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_t *name = json_array_get(names, i), *outer = json_object_get(call->names, json_string_value(name));
        list = appended(list, json_incref(outer ? outer : name));
    }
    return list;
}

/* Each keeps what the file declares of it. */
static json_t *renamed_outputs(const struct conversion *c, const struct call *call, const json_t *node) {
    json_t *list = json_array();
    for (size_t i = 0; list && i < count_at(node, "outputs"); i++) {
        const char *name = name_at(node, "outputs", i);
        json_t *inner = *name ? inner_name(c, name) : json_string("");
        json_t *declared = is_tflite(c) ? json_object_get(c->graph->declared, name) : NULL;
        bool ok = json_object_set(call->names, name, inner) == 0 &&
                  (!declared || json_object_set(c->graph->declared, json_string_value(inner), declared) == 0);
        if (!ok) json_decref(inner);
        list = appended(list, ok ? inner : NULL);
    }
    return list;
}

static json_t *resolved_attributes(const struct conversion *c, const struct call *call, const json_t *node);

/* A branch within a function may refer to that function's attributes too. */
static json_t *resolved_body(const struct conversion *c, const struct call *call, json_t *body) {
    json_t *nodes = json_array();
    for (size_t i = 0; i < count_at(body, "nodes"); i++) {
        json_t *node = json_array_get(json_object_get(body, "nodes"), i), *copy = json_copy(node);
        c->graph->room--;
        if (!set_member(copy, "attributes", resolved_attributes(c, call, node))) json_object_clear(copy);
        nodes = appended(nodes, copy);
    }
    return json_pack("{so sO* sO}", "nodes", nodes, "inputs", json_object_get(body, "inputs"), "outputs",
                     json_object_get(body, "outputs"));
}

static json_t *resolved_attributes(const struct conversion *c, const struct call *call, const json_t *node) {
    json_t *given = json_object_get(node, "attributes"), *resolved = json_object();
    for (void *entry = json_object_iter(given); entry; entry = json_object_iter_next(given, entry)) {
        json_t *value = json_object_iter_value(entry);
        const char *ref = text_at(value, "ref");
        if (*ref)
            value =
                attribute(c, ref) ? attribute(c, ref) : json_object_get(json_object_get(call->body, "defaults"), ref);
        if (!value ||
            set_member(resolved, json_object_iter_key(entry),
                       json_object_get(value, "nodes") && !*ref ? resolved_body(c, call, value) : json_incref(value)))
            continue;
        json_decref(resolved);
        return NULL;
    }
    return resolved;
}

static bool add_renamed(struct conversion *c, const struct call *call, json_t *node) {
    json_t *copy = json_copy(node);
    bool ok = set_member(copy, "inputs", renamed_inputs(call, json_object_get(node, "inputs"))) &&
              set_member(copy, "outputs", renamed_outputs(c, call, node)) &&
              set_member(copy, "attributes", resolved_attributes(c, call, node)) &&
              (c->entry->convert != expand_initialiser || set_member(copy, "initialises", json_true()));
    if (!ok) json_decref(copy);
    return add_node(c, ok ? copy : NULL);
}

static bool add_copies(struct conversion *c, const json_t *sources, size_t first, const json_t *results) {
    if (json_array_size(sources) < first + json_array_size(results)) return REFUSE(c->error, "it has too many outputs");
    for (size_t i = 0; i < json_array_size(results); i++)
        if (!add_new_node(c, is_tflite(c) ? "IDENTITY" : "Identity",
                          json_pack("[O]", json_array_get(sources, first + i)),
                          json_pack("[O]", json_array_get(results, i)), json_object()))
            return false;
    return true;
}

/* The body's inputs are the node's from `first` on. Those past the node's last are left out. */
static bool add_body(struct conversion *c, const json_t *body, int first, const json_t *results) {
    struct call call = {body, json_object()};
    bool ok = body || REFUSE(c->error, "the model is corrupt: a subgraph is missing");
    for (size_t i = 0; ok && i < count_at(body, "inputs"); i++)
        ok = set_in(c->graph, call.names, name_at(body, "inputs", i), json_string(input_name(c, first + (int)i)));
    for (size_t i = 0; ok && i < count_at(body, "nodes"); i++)
        ok = add_renamed(c, &call, json_array_get(json_object_get(body, "nodes"), i));
    json_t *outputs = renamed_inputs(&call, json_object_get(body, "outputs"));
    ok = ok && add_copies(c, outputs, 0, results);
    json_decref(outputs);
    json_decref(call.names);
    return ok;
}

static const json_t *body_at(const struct conversion *c, const char *name) {
    return is_tflite(c) ? json_object_get(c->graph->bodies, quote(attribute(c, name)).text) : attribute(c, name);
}

static json_t *own_outputs(const struct conversion *c) {
    return json_object_get(c->node, "outputs");
}

bool expand_call(struct conversion *c) {
    return add_body(c, json_object_get(c->graph->bodies, text_at(c->node, "function")), 0, own_outputs(c));
}

const struct operator_entry function_call = {"", 1, "", "", expand_call, "", MANY_OUTPUTS};

bool expand_initialiser(struct conversion *c) {
    return add_body(c, body_at(c, "body"), 0, NULL);
}

static bool read_condition(const struct conversion *c, bool *holds) {
    struct tensor condition = operand(c, 0);
    if (!condition.values)
        return REFUSE(c->error,
                      "its condition depends on the data; if an input decides it, bind that with --constant NAME=FILE");
    *holds = shape_count(&condition.shape) == 1 && tensor_at(&condition, 0) != 0;
    return shape_count(&condition.shape) == 1 || REFUSE(c->error, "its condition must be a single value");
}

bool expand_branch(struct conversion *c) {
    bool holds = false;
    return read_condition(c, &holds) &&
           add_body(c, body_at(c, holds ? "then_branch" : "else_branch"), 1, own_outputs(c));
}

static bool add_rest_of_loop(struct conversion *c, const char *op, json_t *inputs) {
    return add_new_node(c, op, inputs, json_incref(own_outputs(c)),
                        json_incref(json_object_get(c->node, "attributes")));
}

/* The condition, and then a node that is told its result before the loop's own inputs. */
bool expand_loop(struct conversion *c) {
    json_t *inputs = json_pack("[o]", inner_name(c, "condition"));
    bool ok = (inputs || OUT_OF_MEMORY(c->error)) && add_body(c, body_at(c, "condition"), 0, inputs) &&
              (json_array_extend(inputs, json_object_get(c->node, "inputs")) == 0 || OUT_OF_MEMORY(c->error)) &&
              add_rest_of_loop(c, "WHILE_TRIP", json_incref(inputs));
    json_decref(inputs);
    return ok;
}

bool expand_trip(struct conversion *c) {
    bool holds = false;
    if (!read_condition(c, &holds)) return false;
    if (!holds) return add_copies(c, json_object_get(c->node, "inputs"), 1, own_outputs(c));
    json_t *carried = json_array();
    for (int i = 1; i < input_count(c); i++) carried = appended(carried, inner_name(c, phrase("carried %d", i).text));
    bool ok = (carried || OUT_OF_MEMORY(c->error)) && add_body(c, body_at(c, "body"), 1, carried) &&
              add_rest_of_loop(c, "WHILE", json_incref(carried));
    json_decref(carried);
    return ok;
}
