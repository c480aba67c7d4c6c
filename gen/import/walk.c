/* Converts a graph's nodes in order. It goes on past one that fails, so that a refusal can list them all. */
#include "base/json.h"
#include "import/convert.h"
#include "import/failures.h"
#include "network/limit.h"

#include <string.h>

struct walk_state {
    struct conversion *c;
    json_t *readers;  /* of each tensor that is needed: the node if there is just one, or else true */
    json_t *deferred; /* each DequantizeLinear by its output, until something wants floats of it */
    json_t *lost;     /* the tensors that depend on a failed node */
    json_t *failures; /* by their ops */
    json_t *cut;      /* the name of a tensor that the model could end at */
    bool has_final_cut;
};

static bool find_readers(struct walk_state *walk, const json_t *nodes) {
    struct graph *graph = walk->c->graph;
    bool ok = true;
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        json_t *node = json_array_get(nodes, i);
        for (size_t j = 0; ok && j < count_at(node, "inputs"); j++) {
            const char *name = name_at(node, "inputs", j);
            ok = !*name || set_in(graph, walk->readers, name,
                                  json_object_get(walk->readers, name) ? json_true() : json_incref(node));
        }
    }
    for (size_t i = 0; ok && i < json_array_size(graph->outputs); i++)
        ok = set_in(graph, walk->readers, json_string_value(json_array_get(graph->outputs, i)), json_true());
    return ok;
}

static bool exists(const struct conversion *c, const char *name) {
    return find_value(c->reader, name) || constant_place(c->graph, name) != NO_TENSOR;
}

static bool check_inputs(const struct conversion *c, const struct operator_entry *entry) {
    for (int i = 0; i < input_count(c) || i < entry->least_inputs; i++) {
        const char *name = input_name(c, i);
        if (!*name && i < entry->least_inputs) return REFUSE(c->error, "input %d is missing", i);
        if (*name && !exists(c, name))
            return REFUSE(c->error, "the tensor %s is missing, or of a type that is not supported",
                          quote_string(name).text);
    }
    return true;
}

/* A concat would bring its inputs to one coding, where ONNX's copies their bytes. */
static bool changes_bytes(const struct coding *first, const struct coding *other) {
    if (first && other) return !same_coding(first, other);
    return (first && first->scale > 0) || (other && other->scale > 0);
}

static bool check_integers(const struct conversion *c, const struct operator_entry *entry) {
    for (int i = 0; i < input_count(c); i++) {
        const struct coding *stored = stored_coding(c, i);
        if ((stored && (entry->traits & ON_REALS)) ||
            (entry->convert == convert_concat && changes_bytes(stored_coding(c, 0), stored)))
            return REFUSE(c->error, "not supported on stored integers; dequantise them first");
    }
    return true;
}

static bool check_outputs(const struct walk_state *walk, const struct conversion *c) {
    for (size_t i = 0; i < count_at(c->node, "outputs"); i++) {
        const char *name = name_at(c->node, "outputs", i);
        if (json_object_get(walk->readers, name) && !exists(c, name))
            return REFUSE(c->error, "output %zu, %s, is not supported", i, quote_string(name).text);
    }
    return true;
}

static bool convert_one(const struct walk_state *walk, json_t *node, const struct operator_entry *entry) {
    struct conversion c = *walk->c;
    c.node = node;
    c.word = entry->word;
    c.layers = json_array();
    bool ok = check_inputs(&c, entry) && check_integers(&c, entry) && entry->convert(&c) && feed_layers(&c) &&
              check_outputs(walk, &c);
    json_decref(c.layers);
    return ok;
}

/* Best is what the first failed node reads. Until there is one, it is the last result. */
static void note_cut(struct walk_state *walk, const json_t *node, const char *list) {
    for (size_t i = 0; i < count_at(node, list) && !walk->has_final_cut; i++) {
        const struct value *value = find_value(walk->c->reader, name_at(node, list, i));
        if (!value || value->producer == NO_NODE || value->shape.rank > MAX_DIMENSIONS) continue;
        walk->cut = json_array_get(json_object_get(node, list), i);
        walk->has_final_cut = strcmp(list, "inputs") == 0;
    }
}

static bool lose_outputs(const struct walk_state *walk, const json_t *node) {
    bool ok = true;
    for (size_t i = 0; ok && i < count_at(node, "outputs"); i++)
        ok = !*name_at(node, "outputs", i) ||
             set_in(walk->c->graph, walk->lost, name_at(node, "outputs", i), json_true());
    return ok;
}

static bool record_failure(struct walk_state *walk, const json_t *node, const char *reason) {
    note_cut(walk, node, "inputs");
    return add_failure(walk->c->graph, walk->failures, node, reason) && lose_outputs(walk, node);
}

static bool reads_any(const json_t *node, const json_t *names) {
    for (size_t i = 0; i < count_at(node, "inputs"); i++)
        if (json_object_get(names, name_at(node, "inputs", i))) return true;
    return false;
}

/* False only if memory runs out, or the network is full. */
static bool try_node(struct walk_state *walk, json_t *node) {
    const struct operator_entry *entry = find_operator(walk->c->graph->framework, text_at(node, "op"));
    if (!entry) return record_failure(walk, node, "");
    if (reads_any(node, walk->lost)) return lose_outputs(walk, node);
    if (!convert_one(walk, node, entry))
        return !walk->c->reader->network->is_overfull && record_failure(walk, node, walk->c->error->message);
    note_cut(walk, node, "outputs");
    return true;
}

static bool catch_up(struct walk_state *walk, const json_t *names) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        json_t *node = name ? json_object_get(walk->deferred, name) : NULL;
        if (node && !exists(walk->c, name) && !json_object_get(walk->lost, name) && !try_node(walk, node)) return false;
    }
    return true;
}

/* A node that became part of an earlier one has been emptied. */
static bool visit(struct walk_state *walk, json_t *node, json_t *fused_nodes) {
    if (json_object_size(node) == 0) return true;
    walk->c->node = node;
    json_t *fused = is_tflite(walk->c) || reads_any(node, walk->lost)
                        ? NULL
                        : fuse_quantised(walk->c, walk->deferred, walk->readers);
    if (fused) return add_to(walk->c->graph, fused_nodes, fused) && try_node(walk, fused);
    if (!catch_up(walk, json_object_get(node, "inputs"))) return false;
    if (strcmp(text_at(node, "op"), "DequantizeLinear") != 0 || reads_any(node, walk->lost))
        return try_node(walk, node);
    return set_in(walk->c->graph, walk->deferred, name_at(node, "outputs", 0), json_incref(node));
}

/* An output may be a constant, which no layer has needed so far. */
static bool define_outputs(const struct walk_state *walk) {
    struct conversion c = *walk->c;
    c.node = json_pack("{sO}", "inputs", c.graph->outputs);
    bool ok = c.node || OUT_OF_MEMORY(c.error);
    for (int i = 0; ok && i < input_count(&c); i++) {
        const char *name = name_at(c.node, "inputs", (size_t)i);
        ok = exists(&c, name)
                 ? value_name(&c, i) != NULL
                 : REFUSE(c.error, "the model has no tensor named %s to give as an output", quote_string(name).text);
    }
    json_decref(c.node);
    return ok;
}

bool convert_nodes(struct conversion *c, const json_t *nodes) {
    struct walk_state walk = {c, json_object(), json_object(), json_object(), json_object(), NULL, false};
    json_t *fused = json_array();
    bool ok = find_readers(&walk, nodes);
    for (size_t i = 0; ok && i < json_array_size(nodes); i++) ok = visit(&walk, json_array_get(nodes, i), fused);
    ok = ok && catch_up(&walk, c->graph->outputs) &&
         (json_object_size(walk.failures) ? refuse_failures(walk.failures, walk.cut, c->error) : define_outputs(&walk));
    json_decref(walk.readers);
    json_decref(walk.deferred);
    json_decref(walk.lost);
    json_decref(walk.failures);
    json_decref(fused);
    return c->reader->network->is_overfull ? refuse_size(json_array_size(nodes), c->error) : ok;
}
