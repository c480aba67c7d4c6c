#include "front/import/blockers.h"

#include "base/json.h"

struct blockers open_blockers(bool trusts_shapes) {
    return (struct blockers){json_array(),  json_object(), json_object(), json_object(),
                             json_object(), trusts_shapes, false};
}

void close_blockers(struct blockers *blockers) {
    json_decref(blockers->ends);
    json_decref(blockers->operators);
    json_decref(blockers->blocked);
    json_decref(blockers->producers);
    json_decref(blockers->cut);
}

bool has_blockers(const struct blockers *blockers) {
    return json_array_size(blockers->ends) > 0 || json_object_size(blockers->operators) > 0;
}

bool reads_any(const json_t *node, const json_t *names) {
    for (size_t i = 0; i < count_at(node, "inputs"); i++)
        if (json_object_get(names, name_at(node, "inputs", i))) return true;
    return false;
}

/* TFLite writes a shape that is not known as that of a scalar. */
static bool read_fixed_shape(const json_t *sizes, struct shape *shape) {
    if (json_array_size(sizes) < 1 || json_array_size(sizes) > MAX_RANK) return false;
    for (shape->rank = 0; (size_t)shape->rank < json_array_size(sizes); shape->rank++) {
        shape->sizes[shape->rank] = json_integer_value(json_array_get(sizes, (size_t)shape->rank));
        if (shape->sizes[shape->rank] < 1) return false;
    }
    return shape_count(shape) <= MAX_ELEMENTS;
}

static bool block_tensor(struct blockers *blockers, const struct conversion *c, const char *name, bool is_computed) {
    const json_t *declared = json_object_get(c->graph->declared, name);
    struct shape shape;
    enum type type = TYPE_FLOAT32;
    if (!*name) return true;
    if (!set_in(c->graph, blockers->blocked, name, json_true())) return false;
    if (tensor_exists(c, name)) return true;
    if (!is_computed || !blockers->trusts_shapes || !find_type(text_at(declared, "dtype"), &type) ||
        !read_fixed_shape(json_object_get(declared, "shape"), &shape))
        return set_in(c->graph, c->lost, name, json_boolean(is_computed));
    return add_stand_in(c->reader, name, shape,
                        element_type_of(json_object_get(declared, "quantization"), held_type(c->graph, type))) &&
           note_type(c, name, type);
}

static bool add_to_cut(struct blockers *blockers, const struct conversion *c, const char *name) {
    return !json_object_get(blockers->producers, name) || set_in(c->graph, blockers->cut, name, json_true());
}

bool skip_node(struct blockers *blockers, const struct conversion *c) {
    bool has_computed_input = false, ok = true;
    for (int i = 0; ok && i < input_count(c); i++) {
        has_computed_input |= is_computed(c, i);
        ok = add_to_cut(blockers, c, input_name(c, i));
    }
    bool takes_only_sizes = c->entry && c->entry->convert == fold_shape;
    for (size_t i = 0; ok && i < count_at(c->node, "outputs"); i++)
        ok = block_tensor(blockers, c, name_at(c->node, "outputs", i), has_computed_input && !takes_only_sizes);
    return ok;
}

/* A layer of constants alone is computed too, but the model could not end there. */
static bool depends_on_input(const struct blockers *blockers, const struct conversion *c) {
    for (int i = 0; i < input_count(c); i++) {
        const struct value *value = find_value(c->reader, input_name(c, i));
        if (value && value->producer == NO_NODE && value->kind != VALUE_CONSTANT) return true;
    }
    return reads_any(c->node, blockers->producers);
}

bool accept_node(struct blockers *blockers, const struct conversion *c) {
    if (reads_any(c->node, blockers->blocked)) return skip_node(blockers, c);
    if (!depends_on_input(blockers, c)) return true;
    for (size_t i = 0; i < count_at(c->node, "outputs"); i++) {
        const char *name = name_at(c->node, "outputs", i);
        bool is_computed = find_value(c->reader, name) && constant_index(c->graph, name) == NO_TENSOR;
        if (is_computed && !set_in(c->graph, blockers->producers, name, json_incref(c->node))) return false;
    }
    return true;
}

bool refuse_input(struct blockers *blockers, const struct conversion *c, const char *name) {
    return add_to(c->graph, blockers->ends, name_json(c->error->message, SIZE_MAX)) &&
           block_tensor(blockers, c, name, true);
}

bool refuse_node(struct blockers *blockers, const struct conversion *c) {
    const char *op = text_at(c->node, "op");
    json_t *reason = name_json(c->error->message, SIZE_MAX),
           *key = reason ? json_sprintf("%s\n%s", op, json_string_value(reason)) : NULL;
    const char *label = json_string_value(key);
    blockers->blames_shapes |= c->reader->blames_shapes && !has_only_constants(c);
    bool ok =
        json_object_get(blockers->operators, label) ||
        set_in(c->graph, blockers->operators, label, json_pack("{ss sO s[]}", "op", op, "reason", reason, "nodes"));
    ok = ok && add_to(c->graph, json_object_get(json_object_get(blockers->operators, label), "nodes"),
                      json_incref(json_object_get(c->node, "name")));
    json_decref(reason);
    json_decref(key);
    return ok && skip_node(blockers, c);
}

bool check_output_ranks(struct blockers *blockers, const struct conversion *c) {
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(c->graph->outputs); i++) {
        const json_t *name = json_array_get(c->graph->outputs, i);
        if (json_is_string(name) && named_tensor(c, json_string_value(name)).shape.rank > MAX_DIMENSIONS)
            ok = add_to(c->graph, blockers->ends,
                        json_sprintf("the output %s has more than %d axes", quote(name).text, MAX_DIMENSIONS));
    }
    return ok;
}

/* A tensor with too many axes for an output gives way to those that it is made from. They join the set's end. */
json_t *suggest_cut(struct blockers *blockers, const struct conversion *c) {
    json_t *names = json_array();
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(c->graph->outputs); i++)
        ok = add_to_cut(blockers, c, json_string_value(json_array_get(c->graph->outputs, i)));
    for (void *entry = json_object_iter(blockers->cut); ok && entry;
         entry = json_object_iter_next(blockers->cut, entry)) {
        const char *name = json_object_iter_key(entry);
        const json_t *producer = json_object_get(blockers->producers, name);
        bool fits = named_tensor(c, name).shape.rank <= MAX_DIMENSIONS;
        if (fits) names = appended(names, json_string(name));
        for (size_t i = 0; ok && !fits && i < count_at(producer, "inputs"); i++)
            ok = add_to_cut(blockers, c, name_at(producer, "inputs", i));
    }
    if (!ok) json_decref(names);
    return ok ? names : NULL;
}
