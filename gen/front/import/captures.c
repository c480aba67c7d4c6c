/* What the branches of an ONNX node read from outside them. */
#include "front/import/model_graph.h"

/* Adds the names that are not among those `made` to a set. */
static bool add_outer_names(struct model_graph *graph, const json_t *owner, const char *list, const json_t *made,
                            json_t *outer) {
    for (size_t i = 0; i < count_at(owner, list); i++) {
        const char *name = name_at(owner, list, i);
        if (*name && !json_object_get(made, name) && !set_in(graph, outer, name, json_true())) return false;
    }
    return true;
}

static bool find_outer_names(struct model_graph *graph, const json_t *body, json_t *outer) {
    json_t *made = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < count_at(body, "nodes"); i++) {
        const json_t *node = json_array_get(json_object_get(body, "nodes"), i);
        ok = add_outer_names(graph, node, "inputs", made, outer) && add_outer_names(graph, node, "outputs", NULL, made);
    }
    ok = ok && add_outer_names(graph, body, "outputs", made, outer);
    json_decref(made);
    return ok;
}

bool capture_names(struct model_graph *graph, json_t *node) {
    const json_t *attributes = json_object_get(node, "attributes");
    json_t *first = json_object_get(attributes, "then_branch"), *second = json_object_get(attributes, "else_branch");
    if (!json_object_get(first, "nodes") || !json_object_get(second, "nodes")) return true;
    if (count_at(node, "inputs") != 1)
        return REFUSE(graph->error, "the model is corrupt: a branch needs just its condition");
    json_t *outer = json_object(), *names = json_array();
    bool ok = find_outer_names(graph, first, outer) && find_outer_names(graph, second, outer);
    for (void *entry = json_object_iter(outer); ok && entry; entry = json_object_iter_next(outer, entry))
        ok = add_to(graph, names, json_string(json_object_iter_key(entry))) &&
             add_to(graph, json_object_get(node, "inputs"), json_string(json_object_iter_key(entry)));
    ok =
        ok && set_in(graph, first, "inputs", json_incref(names)) && set_in(graph, second, "inputs", json_incref(names));
    json_decref(outer);
    json_decref(names);
    return ok;
}
