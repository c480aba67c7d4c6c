/* A layer computes in integers if it has weights, or if it has a form for them and its inputs come as bytes. Any other
 * stays in floats, between conversions. Where that is a function of one byte, a pass later makes it a table. */
#include "tools/quantize/rewrite.h"

#include "base/arith.h"
#include "base/array.h"
#include "base/json.h"
#include "expr/quantised.h"
#include "front/spec/vocabulary.h"
#include "tools/quantize/ranges.h"
#include "tools/quantize/weights.h"

#define KEEPING_SCALE                                                                                                  \
    " reshape flatten squeeze transpose slice split tile pad max_pool average_pool global_max_pool pixel_shuffle "
#define ARITHMETIC " add sub mul "

struct rewriting {
    const struct model *model;
    const struct float_network *floats;
    json_t *facts, *layers;
    struct tensor_table *table;
    json_t *copies; /* the new path of each of the model's tensors */

    /* By a tensor's name: the name of its form in either type; its scale as bytes; and whether it is a few elementwise
     * steps from bytes, so that little is lost by going back to them. */
    json_t *in_bytes, *in_floats, *scales, *near_bytes;
    bool failed;
};

json_t *type_json(struct element_type type) {
    return json_pack("{sf si}", "scale", (double)type.scale, "zero_point", type.zero_point);
}

static void set(struct rewriting *r, json_t *object, const char *key, json_t *value) {
    r->failed |= !set_member(object, key, value);
}

static void add_layer(struct rewriting *r, json_t *layer) {
    r->failed |= json_array_append_new(r->layers, layer) != 0;
}

/* It takes the numbers, and gives the path. */
static json_t *add_tensor(struct rewriting *r, struct tensor tensor) {
    if (tensor.values && APPEND(r->table->tensors, r->table->count, tensor))
        return json_string(tensor_table_path(r->table->count - 1).text);
    free(tensor.values);
    return NULL;
}

static json_t *facts_of(struct rewriting *r, const char *name) {
    if (!json_object_get(r->facts, name)) set(r, r->facts, name, json_object());
    return json_object_get(r->facts, name);
}

static json_t *calibrated(struct rewriting *r, const char *name) {
    json_t *type = json_object_get(facts_of(r, name), "type");
    return json_is_object(type) ? json_incref(type) : type_json(covering_type(0, 1));
}

static json_t *fresh_name(const struct rewriting *r, const char *name, const char *suffix) {
    json_t *fresh = json_sprintf("%s/%s", name, suffix);
    while (fresh && json_object_get(r->floats->values, json_string_value(fresh))) {
        json_t *longer = json_sprintf("%s_", json_string_value(fresh));
        json_decref(fresh);
        fresh = longer;
    }
    return fresh;
}

/* The name of a tensor's bytes, or of its floats. The conversion is added when it is first needed. */
static json_t *form_of(struct rewriting *r, const char *name, bool as_bytes) {
    json_t *forms = as_bytes ? r->in_bytes : r->in_floats;
    if (json_object_get(forms, name)) return json_object_get(forms, name);
    set(r, forms, name, fresh_name(r, name, as_bytes ? "int8" : "float"));
    if (as_bytes) set(r, r->scales, name, calibrated(r, name));
    add_layer(r, json_pack("{sO ss s[s] so*}", "name", json_object_get(forms, name), "op",
                           as_bytes ? "quantize" : "dequantize", "inputs", name, "quantization",
                           as_bytes ? json_pack("{sO}", "output", json_object_get(r->scales, name)) : NULL));
    return json_object_get(forms, name);
}

static const char *input_name(const json_t *layer, size_t index) {
    return json_string_value(json_array_get(json_object_get(layer, "inputs"), index));
}

static void convert_inputs(struct rewriting *r, json_t *layer, bool as_bytes) {
    json_t *inputs = json_array();
    for (size_t i = 0; input_name(layer, i); i++)
        inputs = appended(inputs, json_incref(form_of(r, input_name(layer, i), as_bytes)));
    if (json_object_get(layer, "inputs")) set(r, layer, "inputs", json_incref(inputs));
    json_decref(inputs);
}

/* `type` is NULL for floats. */
static void note_results(struct rewriting *r, const json_t *layer, json_t *type, bool is_near_bytes) {
    json_t *names = result_names(layer);
    r->failed |= !names;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        set(r, type ? r->in_bytes : r->in_floats, name, json_string(name));
        if (type) set(r, r->scales, name, json_incref(type));
        if (type || is_near_bytes) set(r, r->near_bytes, name, json_true());
    }
    json_decref(names);
}

static void give_own_scale(struct rewriting *r, json_t *layer, json_t *weights) {
    json_t *type = calibrated(r, json_string_value(json_object_get(layer, "name")));
    set(r, layer, "quantization", json_pack("{so* sO}", "weights", weights, "output", type));
    note_results(r, layer, type, true);
    json_decref(type);
}

static void rewrite_window(struct rewriting *r, json_t *layer, const struct node *node) {
    struct integer_weights own;
    (void)form_of(r, input_name(layer, 0), true);
    double input_scale = json_real_value(json_object_get(json_object_get(r->scales, input_name(layer, 0)), "scale"));
    json_t *facts = facts_of(r, input_name(layer, 0));
    int axis = node->window.channels_last ? input_of(&r->floats->network.graph, node, WINDOW_INPUT)->shape.rank - 1 : 1;
    if (!json_object_get(facts, "axis")) set(r, facts, "axis", json_integer(axis));
    const json_t *means =
        json_integer_value(json_object_get(facts, "axis")) == axis ? json_object_get(facts, "means") : NULL;
    r->failed |= !quantize_weights(&r->floats->network.graph, node, (float)input_scale, means, &own);
    json_t *scales = json_array();
    for (int64_t c = 0; !r->failed && c < own.bias.shape.sizes[0]; c++)
        scales = appended(scales, json_real(own.scales[c]));
    free(own.scales);
    set(r, layer, "weights", add_tensor(r, own.weights));
    set(r, layer, "bias", add_tensor(r, own.bias));
    convert_inputs(r, layer, true);
    give_own_scale(r, layer, json_pack("{so}", "scale", scales));
}

static const struct tensor *tensor_at(const struct rewriting *r, const json_t *value) {
    return json_is_string(value) ? find_in_table(&r->model->tensor_table, json_string_value(value)) : NULL;
}

/* A constant operand becomes a layer, which has a scale. */
static void add_operand(struct rewriting *r, json_t *layer, const struct tensor *given) {
    struct histogram range = {0};
    int64_t count = shape_count(&given->shape);
    (void)note_extremes(&range, given->values, count);
    struct element_type type = covering_type(range.least, range.most);
    struct tensor bytes = {given->shape, TYPE_INT8, malloc((size_t)count)};
    for (int64_t i = 0; bytes.values && i < count; i++)
        set_element(bytes.values, TYPE_INT8, i, stored_as(&type, ((const float *)given->values)[i], ROUNDING_EVEN));
    json_t *name = fresh_name(r, json_string_value(json_object_get(layer, "name")), "value");
    add_layer(r, json_pack("{sO ss ss so s{so}}", "name", name, "op", "constant", "dtype", "int8", "value",
                           add_tensor(r, bytes), "quantization", "output", type_json(type)));
    r->failed |=
        json_array_append_new(json_object_get(layer, "inputs"), name) != 0 || json_object_del(layer, "value") != 0;
}

/* An average is much smaller than what goes into it, so it takes a scale of its own, which a pool cannot have. */
static void turn_into_mean(struct rewriting *r, json_t *layer) {
    const struct shape *shape = &named_value(r->floats, input_name(layer, 0))->shape;
    const char *layout = json_string_value(json_object_get(layer, "layout"));
    bool is_first = same_word(layout ? layout : json_string_value(json_object_get(r->model->spec, "framework")),
                              layout ? "channels_first" : "onnx");
    json_t *axes = json_array();
    for (int axis = 1; axis < shape->rank - 1; axis++) axes = appended(axes, json_integer(axis + is_first));
    set(r, layer, "op", json_string("reduce_mean"));
    set(r, layer, "axis", axes);
    if (!json_object_get(layer, "keep_dims")) set(r, layer, "keep_dims", json_boolean(is_first));
}

static bool comes_as_bytes(const struct rewriting *r, const json_t *layer) {
    for (size_t i = 0; input_name(layer, i); i++)
        if (!json_object_get(r->near_bytes, input_name(layer, i)) ||
            named_value(r->floats, input_name(layer, i))->shape.rank > MAX_DIMENSIONS)
            return false;
    return input_name(layer, 0) != NULL;
}

static bool keeps_scale(const json_t *layer) {
    const char *mode = json_string_value(json_object_get(layer, "mode"));
    bool picks_nearest = is_among(op_of(layer), " resize ") && (!mode || same_word(mode, "nearest"));
    return (picks_nearest || is_among(op_of(layer), KEEPING_SCALE)) && !json_object_get(layer, "value") &&
           !json_object_get(layer, "activation");
}

/* Those of the model's tensors that a layer in floats names. */
static void copy_tensors(struct rewriting *r, json_t *layer) {
    for (void *entry = json_object_iter(layer); entry; entry = json_object_iter_next(layer, entry)) {
        const struct tensor *given =
            is_among(json_object_iter_key(entry), " name op ") ? NULL : tensor_at(r, json_object_iter_value(entry));
        const char *path = json_string_value(json_object_iter_value(entry));
        struct tensor copy = {0};
        if (!given) continue;
        if (!json_object_get(r->copies, path))
            set(r, r->copies, path, copy_tensor(given, &copy) ? add_tensor(r, copy) : NULL);
        r->failed |= json_object_iter_set(layer, entry, json_object_get(r->copies, path)) != 0;
    }
}

static void keep_in_floats(struct rewriting *r, json_t *layer) {
    bool is_elementwise =
        find_word(activation_words().list, op_of(layer)) || is_among(op_of(layer), ARITHMETIC "div prelu batch_norm ");
    note_results(r, layer, NULL, is_elementwise && comes_as_bytes(r, layer));
    convert_inputs(r, layer, false);
    copy_tensors(r, layer);
}

static void rewrite_bytes(struct rewriting *r, json_t *layer) {
    const struct tensor *operand = tensor_at(r, json_object_get(layer, "value"));
    bool is_arithmetic =
        is_among(op_of(layer), ARITHMETIC) && (input_name(layer, 1) || (operand && shape_count(&operand->shape) > 1));
    is_arithmetic |= is_among(op_of(layer), " prelu ") && operand && operand->shape.rank > 1;
    if (is_among(op_of(layer), " global_average_pool ")) turn_into_mean(r, layer);
    if (keeps_scale(layer) || is_among(op_of(layer), " softmax ")) {
        (void)form_of(r, input_name(layer, 0), true);
        json_t *type = keeps_scale(layer) ? json_incref(json_object_get(r->scales, input_name(layer, 0)))
                                          : type_json((struct element_type){TYPE_INT8, 1.0F / 256, INT8_MIN});
        note_results(r, layer, type, true);
        json_decref(type);
        convert_inputs(r, layer, true);
    } else if (is_arithmetic || is_among(op_of(layer), " concat reduce_mean ")) {
        convert_inputs(r, layer, true);
        if (operand) add_operand(r, layer, operand);
        give_own_scale(r, layer, NULL);
    } else {
        keep_in_floats(r, layer);
    }
}

static void rewrite_layer(struct rewriting *r, const json_t *given) {
    json_t *layer = json_deep_copy(given);
    const json_t *window = json_object_get(r->floats->windows, json_string_value(json_object_get(given, "name")));
    r->failed |= !layer;
    if (!layer) return;
    if (window)
        rewrite_window(r, layer, &r->floats->network.graph.nodes[json_integer_value(window)]);
    else
        (comes_as_bytes(r, layer) ? rewrite_bytes : keep_in_floats)(r, layer);
    add_layer(r, layer);
}

static void rewrite_input(struct rewriting *r, json_t *input) {
    const char *name = json_string_value(json_object_get(input, "name"));
    json_t *type = is_float_type(named_value(r->floats, name)->element_type.type) ? calibrated(r, name) : NULL;
    if (type) set(r, input, "dtype", json_string("int8"));
    if (type) set(r, input, "quantization", json_pack("{sO}", "input", type));
    note_results(r, input, type, false);
    json_decref(type);
}

static void rewrite_spec(struct rewriting *r, json_t *spec) {
    json_t *inputs = json_object_get(spec, "inputs"), *outputs = json_object_get(spec, "outputs");
    for (size_t i = 0; i < json_array_size(inputs); i++) rewrite_input(r, json_array_get(inputs, i));
    for (size_t i = 0; !r->failed && i < json_array_size(r->floats->layers); i++)
        rewrite_layer(r, json_array_get(r->floats->layers, i));
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        const char *name = json_string_value(json_array_get(outputs, i));
        r->failed |= json_array_set(outputs, i, form_of(r, name, json_object_get(r->near_bytes, name) != NULL)) != 0;
    }
    set(r, spec, "layers", json_incref(r->layers));
}

bool rewrite_in_int8(const struct model *model, const struct float_network *floats, json_t *facts, struct model *result,
                     convgen_error *error) {
    *result = (struct model){.spec = json_deep_copy(model->spec)};
    struct rewriting r = {model,         floats,        facts,         json_array(),  &result->tensor_table,
                          json_object(), json_object(), json_object(), json_object(), json_object(),
                          false};
    rewrite_spec(&r, result->spec);
    json_t *own[] = {r.layers, r.copies, r.in_bytes, r.in_floats, r.scales, r.near_bytes};
    for (int i = 0; i < COUNT_OF(own); i++) json_decref(own[i]);
    return !r.failed || OUT_OF_MEMORY(error);
}
