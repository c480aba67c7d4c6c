#include "front/import/inputs.h"

#include "base/arith.h"
#include "base/json.h"
#include "front/import/convert.h"

#include <stdlib.h>
#include <string.h>

static bool is_open(const struct model_graph *graph, const json_t *input) {
    return constant_index(graph, text_at(input, "name")) == NO_TENSOR;
}

/* `setting` is NAME=VALUE, or just the value for the first input that is no constant. Names may have "=" in them, so
 * the longest that fits is meant. */
static json_t *find_input(const struct model_graph *graph, const char *flag, const char *setting, const char **value) {
    struct phrase names = {""};
    json_t *found = NULL;
    *value = setting;
    for (size_t i = 0; i < json_array_size(graph->inputs); i++) {
        json_t *input = json_array_get(graph->inputs, i);
        const char *name = text_at(input, "name");
        if (!strchr(setting, '=') && is_open(graph, input)) return input;
        if (strncmp(setting, name, strlen(name)) == 0 && setting[strlen(name)] == '=' &&
            setting + strlen(name) >= *value) {
            found = input;
            *value = setting + strlen(name) + 1;
        }
        if (is_open(graph, input)) phrase_append(&names, "%s %s", names.text[0] ? "," : "", quote_string(name).text);
    }
    if (found) return found;
    error_set(graph->error, "%s %.100s: the model has no such input; it has%s", flag, setting,
              names.text[0] ? names.text : " none");
    return NULL;
}

static bool fits_shape(const json_t *declared, const struct shape *shape) {
    if (json_is_array(declared) && json_array_size(declared) != (size_t)shape->rank) return false;
    for (size_t i = 0; i < json_array_size(declared); i++)
        if (json_integer_value(json_array_get(declared, i)) > 0 &&
            json_integer_value(json_array_get(declared, i)) != shape->sizes[i])
            return false;
    return true;
}

/* A scalar and a list of one stand in for each other. */
static bool fits_constant(const json_t *declared, const struct shape *shape) {
    bool takes_one = fits_shape(declared, &(struct shape){0}) || fits_shape(declared, &(struct shape){1, {1}});
    return fits_shape(declared, shape) || (takes_one && shape_count(shape) == 1);
}

static bool read_constant(struct model_graph *graph, const char *path, const struct tensor *values, enum type type,
                          struct tensor *tensor) {
    if (values) return take_tensor(values, type, tensor, graph->error);
    text_add_bytes(graph->files, path, strlen(path) + 1);
    return load_tensor_file(path, type, tensor, graph->error);
}

/* `values` is NULL if the setting names a file. */
static bool bind_constant(struct model_graph *graph, const char *setting, const struct tensor *values) {
    const char *path = NULL;
    const json_t *input = find_input(graph, "--constant", setting, &path), *declared = json_object_get(input, "shape");
    enum type type = TYPE_FLOAT32;
    struct tensor given = {0};
    bool ok = input &&
              (find_type(text_at(input, "dtype"), &type) ||
               REFUSE(graph->error, "--constant %.100s: the input is %s, which is not supported", setting,
                      text_at(input, "dtype"))) &&
              read_constant(graph, path, values, type, &given);
    if (ok && !fits_constant(declared, &given.shape))
        ok = REFUSE(graph->error, "%s: has shape %s, but the input is %s", values ? setting : path,
                    shape_phrase(&given.shape).text, quote(declared).text);
    struct tensor copy = given;
    if (json_is_array(declared) && !fits_shape(declared, &given.shape))
        copy.shape = (struct shape){(int)min64((int64_t)json_array_size(declared), 1), {1}};
    graph->room += ok ? ROOM_PER_BYTE * shape_count(&given.shape) : 0;
    ok = ok && name_constant(graph, text_at(input, "name"), add_tensor(graph, &copy));
    if (ok) copy_values(&given, &copy);
    free(given.values);
    return ok;
}

/* The node that made it goes on without that output. */
static bool detach(struct model_graph *graph, const char *name) {
    for (size_t i = 0; i < json_array_size(graph->nodes); i++) {
        json_t *node = json_array_get(graph->nodes, i);
        for (size_t j = 0; j < count_at(node, "outputs"); j++)
            if (*name && strcmp(name_at(node, "outputs", j), name) == 0)
                return json_array_set_new(json_object_get(node, "outputs"), j, json_sprintf("%s (unused)", name)) ==
                           0 ||
                       OUT_OF_MEMORY(graph->error);
    }
    return REFUSE(graph->error, "--start: no node makes a tensor named \"%.200s\"; explain --tensors lists them", name);
}

bool start_at(struct model_graph *graph, const char *name) {
    json_t *declared = json_object_get(graph->declared, name);
    if (!detach(graph, name)) return false;
    if (declared) return add_to(graph, graph->inputs, json_deep_copy(declared));
    add_warning(graph->warnings, "--start: the file gives no type for %s, which is taken as float32",
                quote_string(name).text);
    return add_to(graph, graph->inputs, json_pack("{ss sn ss}", "name", name, "shape", "dtype", "float32"));
}

bool parse_shape(const char *text, struct shape *shape) {
    for (text += *text == '['; shape->rank < MAX_DIMENSIONS;) {
        char *end = NULL;
        int64_t size = shape->sizes[shape->rank++] = strtoll(text, &end, 10);
        if (size < 1 || size > MAX_ELEMENTS) return false;
        if (*end != ',' && *end != 'x') return end[*end == ']'] == 0;
        text = end + 1;
    }
    return false;
}

/* A size that the model fixes may be changed too, since most convolutional networks take any. */
static bool set_shape(struct model_graph *graph, const char *setting) {
    const char *text = NULL;
    json_t *input = find_input(graph, "--input-shape", setting, &text), *declared = json_object_get(input, "shape");
    struct shape shape = {0};
    if (!input) return false;
    if (!parse_shape(text, &shape))
        return REFUSE(graph->error, "--input-shape %.100s: give 1 to %d sizes, none of them 0, as 1,3,224,224", setting,
                      MAX_DIMENSIONS);
    if (json_is_array(declared) && json_array_size(declared) != (size_t)shape.rank)
        return REFUSE(graph->error, "--input-shape %.100s: the input is %s, with %zu sizes", setting,
                      quote(declared).text, json_array_size(declared));
    if (!fits_shape(declared, &shape))
        add_warning(graph->warnings, "--input-shape: the model was made for %s", quote(declared).text);
    return set_in(graph, input, "shape", shape_json(&shape));
}

/* In TFLite, uint16 may be quantised activations, which must not pass for int32. */
static bool check_input_type(const struct model_graph *graph, const json_t *input) {
    enum type type = TYPE_FLOAT32;
    if (!find_type(text_at(input, "dtype"), &type) || (graph->framework == FRAMEWORK_TFLITE && type == TYPE_UINT16))
        return REFUSE(graph->error, "the input %s is %s, which is not supported",
                      quote(json_object_get(input, "name")).text, text_at(input, "dtype"));
    warn_of_held_type(graph, "input", text_at(input, "name"), type);
    return true;
}

static bool close_shape(struct model_graph *graph, const json_t *input, bool *chose_shapes) {
    json_t *shape = json_object_get(input, "shape");
    struct phrase name = quote(json_object_get(input, "name"));
    bool is_known = json_is_array(shape);
    for (size_t i = 1; i < json_array_size(shape); i++) is_known &= json_integer_value(json_array_get(shape, i)) > 0;
    if (json_array_size(shape) > MAX_DIMENSIONS)
        return REFUSE(graph->error, "the input %s has more than %d axes", name.text, MAX_DIMENSIONS);
    if (!is_known)
        return REFUSE(graph->error,
                      "the input %s has open sizes, %s; give them all with --input-shape NAME=SIZE,SIZE,...", name.text,
                      quote(shape).text);
    if (json_array_size(shape) == 0 || json_integer_value(json_array_get(shape, 0)) > 0) return true;
    add_warning(graph->warnings, "the input %s has an open batch size, which is taken as 1; --input-shape sets another",
                name.text);
    *chose_shapes = true;
    return json_array_set_new(shape, 0, json_integer(1)) == 0 || OUT_OF_MEMORY(graph->error);
}

static bool add_names(struct model_graph *graph, json_t *set, const json_t *names) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name && !set_in(graph, set, name, json_true())) return false;
    }
    return true;
}

static bool find_read_tensors(struct model_graph *graph, const json_t *nodes, json_t *read) {
    for (size_t i = 0; i < json_array_size(nodes); i++)
        if (!add_names(graph, read, json_object_get(json_array_get(nodes, i), "inputs"))) return false;
    return add_names(graph, read, graph->outputs);
}

bool settle_inputs(struct model_graph *graph, const struct model_changes *changes, const json_t *nodes,
                   bool *chose_shapes) {
    json_t *kept = json_array(), *read = json_object();
    bool is_cut = changes->cuts.count || changes->starts.count, ok = !is_cut || find_read_tensors(graph, nodes, read);
    *chose_shapes = changes->shapes.count > 0;
    for (int i = 0; ok && i < changes->constants.count; i++)
        ok = bind_constant(graph, changes->constants.items[i], changes->constant_values[i]);
    for (int i = 0; ok && i < changes->shapes.count; i++) ok = set_shape(graph, changes->shapes.items[i]);
    for (size_t i = 0; ok && i < json_array_size(graph->inputs); i++) {
        json_t *input = json_array_get(graph->inputs, i);
        if (!is_open(graph, input) || (is_cut && !json_object_get(read, text_at(input, "name")))) continue;
        ok = add_to(graph, kept, json_incref(input)) &&
             ((check_input_type(graph, input) && close_shape(graph, input, chose_shapes)) ||
              set_in(graph, input, "fault", name_json(graph->error->message, SIZE_MAX)));
    }
    json_decref(read);
    json_decref(graph->inputs);
    graph->inputs = kept;
    return ok &&
           (json_array_size(kept) > 0 || REFUSE(graph->error, "the model has no input that its outputs depend on"));
}

static json_t *input_json(const struct model_graph *graph, const json_t *input) {
    const json_t *quantization = json_object_get(input, "quantization");
    enum type type = TYPE_FLOAT32;
    (void)find_type(text_at(input, "dtype"), &type);
    return json_pack("{sO sO ss so*}", "name", json_object_get(input, "name"), "shape", json_object_get(input, "shape"),
                     "dtype", type_name(held_type(graph, type)), "quantization",
                     json_is_object(quantization) ? json_pack("{so}", "input", spec_quantization(quantization)) : NULL);
}

/* If all have a fault, the nodes are still checked, and for that the network needs an input that none of them reads. */
json_t *spec_inputs(const struct model_graph *graph) {
    json_t *inputs = json_array();
    for (size_t i = 0; i < json_array_size(graph->inputs); i++)
        if (!json_object_get(json_array_get(graph->inputs, i), "fault"))
            inputs = appended(inputs, input_json(graph, json_array_get(graph->inputs, i)));
    return json_array_size(inputs) ? inputs : appended(inputs, json_pack("{ss s[]}", "name", "\n", "shape"));
}
