#include "front/import/walk.h"

#include "base/json.h"
#include "front/import/expansion.h"

#include <string.h>

struct walk_state {
    const struct conversion *c;
    struct blockers *blockers;
    json_t *listing;
    json_t *readers;
    json_t *pending; /* the nodes of expansions, with the next at the end */
    int conversions;
    json_t *deferred; /* each DequantizeLinear by its output, until something wants floats of it */
};

static bool find_readers(struct walk_state *walk, const json_t *nodes) {
    struct model_graph *graph = walk->c->graph;
    bool ok = true;
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        json_t *node = json_array_get(nodes, i);
        for (size_t j = 0; ok && j < count_at(node, "inputs"); j++) {
            const char *name = name_at(node, "inputs", j);
            ok = !*name || set_in(graph, walk->readers, name,
                                  json_object_get(walk->readers, name) ? json_true() : json_incref(node));
        }
    }
    return ok;
}

static bool mark_outputs(struct walk_state *walk) {
    struct model_graph *graph = walk->c->graph;
    for (size_t i = 0; i < json_array_size(graph->outputs); i++)
        if (!set_in(graph, walk->readers, json_string_value(json_array_get(graph->outputs, i)), json_true()))
            return false;
    return true;
}

static bool take_offered_attributes(const struct walk_state *walk, json_t *node) {
    const struct operator_entry *entry = at_node(walk->c, node).entry;
    json_t *attributes = json_object_get(node, "attributes"), *offered = json_object_get(attributes, OFFERED);
    struct declared_attribute declared;
    if (!json_is_object(offered)) return true;
    for (const char *list = entry ? entry->attributes : ""; next_attribute(&list, &declared);) {
        json_t *value = json_object_get(offered, declared.name);
        if (value && !json_object_get(attributes, declared.name) &&
            !set_in(walk->c->graph, attributes, declared.name, json_incref(value)))
            return false;
    }
    json_object_del(attributes, OFFERED);
    return true;
}

static bool take_expansion(struct walk_state *walk, const json_t *nodes) {
    for (size_t i = json_array_size(nodes); i > 0; i--) {
        json_t *node = json_array_get(nodes, i - 1);
        if (!take_offered_attributes(walk, node) || !add_to(walk->c->graph, walk->pending, json_incref(node)))
            return false;
    }
    return find_readers(walk, nodes);
}

bool list_tensor(const struct conversion *c, json_t *listing, const char *name, const char *op, const char *status) {
    if (!listing || !*name) return true;
    struct tensor tensor = named_tensor(c, name);
    const char *type = tensor_type_name(c, name);
    json_t *shape = tensor_exists(c, name)
                        ? shape_json(&tensor.shape)
                        : json_incref(json_object_get(json_object_get(c->graph->declared, name), "shape"));
    return add_to(c->graph, listing,
                  json_pack("{ss ss? so? ss? ss}", "name", name, "dtype", *type ? type : NULL, "shape", shape, "op", op,
                            "status", status));
}

static bool list_outputs(const struct walk_state *walk, const struct conversion *c, bool is_refused) {
    for (size_t i = 0; walk->listing && i < count_at(c->node, "outputs"); i++) {
        const char *name = name_at(c->node, "outputs", i), *status = "computed";
        if (!tensor_exists(c, name)) status = "unused";
        if (constant_index(c->graph, name) != NO_TENSOR) status = "constant";
        if (json_object_get(walk->blockers->blocked, name)) status = is_refused ? "refused" : "blocked";
        if (!list_tensor(c, walk->listing, name, text_at(c->node, "op"), status)) return false;
    }
    return true;
}

static bool refuse_unknown(const struct conversion *c) {
    static const char *const unsized[] = {"NonZero", "Unique", "Compress",   "NonMaxSuppression",
                                          "WHERE",   "UNIQUE", "SEGMENT_SUM"};
    for (int i = 0; i < COUNT_OF(unsized); i++)
        if (strcmp(unsized[i], text_at(c->node, "op")) == 0)
            return REFUSE(c->error, "the size of its result depends on the data");
    return REFUSE(c->error, "not supported");
}

static bool check_node(const struct walk_state *walk, const struct conversion *c) {
    if (!c->entry) return refuse_unknown(c);
    for (size_t i = 1; i < count_at(c->node, "outputs") && !(c->entry->traits & MANY_OUTPUTS); i++)
        if (json_object_get(walk->readers, name_at(c->node, "outputs", i)))
            return check_declaration(c) && REFUSE(c->error, "output %zu is not supported", i);
    return check_declaration(c);
}

static bool convert_or_block(struct walk_state *walk, const struct conversion *c) {
    bool is_lost = reads_any(c->node, c->lost);
    c->reader->blames_shapes = false;
    bool is_refused = !check_node(walk, c) || (!is_lost && !convert_node(c));
    if (c->reader->network->graph.is_overfull) return false;
    if (is_refused) return refuse_node(walk->blockers, c) && list_outputs(walk, c, true);
    if (json_array_size(c->expansion) > 0) return take_expansion(walk, c->expansion);
    bool ok = is_lost ? skip_node(walk->blockers, c) : accept_node(walk->blockers, c);
    return ok && list_outputs(walk, c, false);
}

/* False only if memory runs out, or the network is full. */
static bool try_node(struct walk_state *walk, json_t *node) {
    struct conversion c = at_node(walk->c, node);
    c.readers = walk->readers;
    c.expansion = json_array();
    c.serial = ++walk->conversions;
    bool ok = convert_or_block(walk, &c);
    json_decref(c.expansion);
    return ok;
}

static bool catch_up(struct walk_state *walk, const json_t *names) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        json_t *node = name ? json_object_get(walk->deferred, name) : NULL;
        if (node && !tensor_exists(walk->c, name) && !json_object_get(walk->c->lost, name) && !try_node(walk, node))
            return false;
    }
    return true;
}

/* A node that became part of an earlier one has been emptied. */
static bool visit(struct walk_state *walk, json_t *node) {
    if (json_object_size(node) == 0) return true;
    struct conversion c = at_node(walk->c, node);
    bool may_fuse = !is_tflite(&c) && !walk->listing && !reads_any(node, c.lost);
    json_t *fused = may_fuse ? fuse_quantised(&c, walk->deferred, walk->readers) : NULL;
    if (fused) {
        bool ok = try_node(walk, fused);
        json_decref(fused);
        return ok;
    }
    if (!catch_up(walk, json_object_get(node, "inputs"))) return false;
    if (!may_fuse || strcmp(text_at(node, "op"), "DequantizeLinear") != 0 || reads_any(node, c.lost))
        return try_node(walk, node);
    return set_in(c.graph, walk->deferred, name_at(node, "outputs", 0), json_incref(node));
}

static bool visit_pending(struct walk_state *walk) {
    bool ok = true;
    for (size_t count = json_array_size(walk->pending); ok && count > 0; count = json_array_size(walk->pending)) {
        json_t *node = json_incref(json_array_get(walk->pending, count - 1));
        ok = json_array_remove(walk->pending, count - 1) == 0 && visit(walk, node);
        json_decref(node);
    }
    return ok;
}

bool convert_nodes(const struct conversion *c, const json_t *nodes, struct blockers *blockers, json_t *listing) {
    struct walk_state walk = {c, blockers, listing, json_object(), json_array(), 0, json_object()};
    bool ok = find_readers(&walk, nodes) && mark_outputs(&walk);
    for (size_t i = 0; ok && i < json_array_size(nodes); i++)
        ok = visit(&walk, json_array_get(nodes, i)) && visit_pending(&walk);
    ok = ok && catch_up(&walk, c->graph->outputs);
    json_decref(walk.readers);
    json_decref(walk.pending);
    json_decref(walk.deferred);
    return c->reader->network->graph.is_overfull ? refuse_size(json_array_size(nodes), c->error) : ok;
}

static bool define_output(struct conversion *c, int index) {
    const char *name = input_name(c, index);
    struct tensor tensor = operand(c, index);
    if (!tensor_exists(c, name))
        return REFUSE(c->error, "the model has no tensor named %s to give as an output", quote_string(name).text);
    warn_of_held_type(c->graph, "output", name, tensor.type);
    if (find_value(c->reader, name) || value_name(c, index)) return true;
    error_locate(c->error, phrase("the output %s", quote_string(name).text).text);
    return false;
}

bool define_outputs(const struct conversion *given) {
    struct conversion c = *given;
    c.node = json_pack("{sO}", "inputs", c.graph->outputs);
    bool ok = c.node || OUT_OF_MEMORY(c.error);
    for (int i = 0; ok && i < input_count(&c); i++) ok = define_output(&c, i);
    json_decref(c.node);
    return ok;
}
