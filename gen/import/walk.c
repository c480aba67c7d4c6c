/* Converts a graph's nodes in order. It goes on past one that fails, so that a refusal can list them all. */
#include "base/json.h"
#include "import/convert.h"

#include <stdlib.h>
#include <string.h>

struct walk_state {
    struct conversion *c;
    json_t *readers;  /* of each tensor that is needed: the node if there is just one, or else true */
    json_t *deferred; /* each DequantizeLinear by its output, until something wants floats of it */
    json_t *lost;     /* the tensors that depend on a failed node */
    json_t *failures; /* for each op: {"nodes": [names], "reason"} */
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

/* A spec's ops compute with what integers stand for, so they cannot stand in for those that take them as stored. */
static bool check_integers(const struct conversion *c, const struct operator_entry *entry) {
    converter *kind = entry->convert;
    bool computes = kind == convert_arithmetic || kind == convert_extreme || kind == convert_clip ||
                    kind == convert_activation || kind == convert_softmax || kind == convert_dense;
    for (int i = 0; i < input_count(c); i++) {
        const struct coding *stored = stored_coding(c, i), *first = stored_coding(c, 0);
        bool is_mixed = kind == convert_concat && (stored || first) &&
                        (stored && first ? !same_coding(stored, first) : (stored ? stored : first)->scale > 0);
        if ((stored && computes) || is_mixed)
            return REFUSE(c->error, "not supported on stored integers; dequantise them first");
    }
    return true;
}

/* With its name first, and without "inputs" where it takes the layer before. */
static json_t *tidy_layer(const struct conversion *c, json_t *layer, const char *name, const json_t *first_input) {
    json_t *inputs = json_object_get(layer, "inputs"),
           *tidy = json_pack("{ss* sO}", "name", name, "op", json_object_get(layer, "op"));
    const json_t *only = inputs ? (json_array_size(inputs) == 1 ? json_array_get(inputs, 0) : NULL) : first_input;
    bool follows =
        only && find_value(c->reader, json_string_value(only)) == &c->reader->network->values[c->reader->previous];
    bool ok = (!first_input || inputs || json_object_set_new(tidy, "inputs", json_pack("[O]", first_input)) == 0) &&
              json_object_update(tidy, layer) == 0;
    if (follows) json_object_del(tidy, "inputs");
    if (!ok) json_decref(tidy);
    return ok ? tidy : NULL;
}

static bool feed_layers(struct conversion *c) {
    size_t count = json_array_size(c->layers);
    for (size_t i = 0; i < count; i++) {
        json_t *layer = json_array_get(c->layers, i);
        bool takes_first = i == 0 && !json_object_get(layer, "inputs"),
             is_result = i == count - 1 && !json_object_get(layer, "outputs");
        if ((takes_first && !value_name(c, 0)) ||
            !feed(c, tidy_layer(c, layer, is_result ? name_at(c->node, "outputs", 0) : NULL,
                                takes_first ? value_name(c, 0) : NULL)))
            return false;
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
    struct graph *graph = walk->c->graph;
    const char *op = text_at(node, "op");
    note_cut(walk, node, "inputs");
    return (json_object_get(walk->failures, op) ||
            set_in(graph, walk->failures, op, json_pack("{s[] so}", "nodes", "reason", name_json(reason, SIZE_MAX)))) &&
           add_to(graph, json_object_get(json_object_get(walk->failures, op), "nodes"),
                  json_incref(json_object_get(node, "name"))) &&
           lose_outputs(walk, node);
}

static bool reads_any(const json_t *node, const json_t *names) {
    for (size_t i = 0; i < count_at(node, "inputs"); i++)
        if (json_object_get(names, name_at(node, "inputs", i))) return true;
    return false;
}

/* False only if memory runs out. */
static bool try_node(struct walk_state *walk, json_t *node) {
    const struct operator_entry *entry = find_operator(walk->c->graph->framework, text_at(node, "op"));
    if (!entry) return record_failure(walk, node, "");
    if (reads_any(node, walk->lost)) return lose_outputs(walk, node);
    if (!convert_one(walk, node, entry)) return record_failure(walk, node, walk->c->error->message);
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

/* Each op gets a line of about `room` characters. */
static void describe_failure(convgen_error *error, const char *op, const json_t *failure, int room) {
    const json_t *nodes = json_object_get(failure, "nodes");
    const char *reason = text_at(failure, "reason");
    struct phrase title = quote_string(op);
    size_t start = strlen(error->message), listed = 0;
    error_append(error, "\n  %.*s:", (int)strlen(title.text) - 2, title.text + 1);
    for (int space = *reason ? room / 3 : room; listed < json_array_size(nodes); listed++) {
        struct phrase name = quote(json_array_get(nodes, listed));
        if (listed > 0 && (int)(strlen(error->message) - start + strlen(name.text)) > space - 16) break;
        error_append(error, "%s %.*s", listed ? "," : "", room > 40 ? room - 20 : 20, name.text);
    }
    if (listed < json_array_size(nodes)) error_append(error, " and %zu more", json_array_size(nodes) - listed);
    int left = room - (int)(strlen(error->message) - start);
    if (*reason && left > 20) error_append(error, " (%.*s)", left, reason);
}

static bool refuse_failures(const struct walk_state *walk) {
    enum { ROOM = 720 };
    convgen_error *error = walk->c->error;
    char *cut = walk->cut && json_string_length(walk->cut) < ROOM / 2 ? json_dumps(walk->cut, JSON_ENCODE_ANY) : NULL;
    int count = (int)json_object_size(walk->failures);
    bool is_quantised = false;
    error_set(error, "%s cannot be imported, at these nodes:", counted(count, "operator").text);
    for (void *entry = json_object_iter(walk->failures); entry; entry = json_object_iter_next(walk->failures, entry)) {
        describe_failure(error, json_object_iter_key(entry), json_object_iter_value(entry),
                         (ROOM - (cut ? (int)strlen(cut) : 0)) / count);
        is_quantised |= strstr(json_object_iter_key(entry), "microsoft.Q") ||
                        strstr(json_object_iter_key(entry), "DynamicQuantize");
    }
    if (is_quantised) error_append(error, "\n  Quantise the model statically, in QDQ form.");
    if (cut) error_append(error, "\n  To generate what comes before, add --output %s", cut);
    free(cut);
    return false;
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
         (json_object_size(walk.failures) ? refuse_failures(&walk) : define_outputs(&walk));
    json_decref(walk.readers);
    json_decref(walk.deferred);
    json_decref(walk.lost);
    json_decref(walk.failures);
    json_decref(fused);
    return ok;
}
