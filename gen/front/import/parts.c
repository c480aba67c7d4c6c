#include "front/import/parts.h"

#include "base/json.h"

#include <string.h>

bool go_on(struct conversion *c, bool ok) {
    c->has_failed |= !ok;
    return ok;
}

/* It takes the name too, which comes first in the layer. */
static const char *named_part(struct conversion *c, json_t *layer, json_t *name) {
    json_t *named = json_pack("{so}", "name", name);
    bool ok = !c->has_failed && (json_object_update(named, layer) == 0 || OUT_OF_MEMORY(c->error)) &&
              feed_layer(c, json_incref(named));
    json_decref(layer);
    json_decref(named);
    return go_on(c, ok) ? text_at(named, "name") : NULL;
}

const char *part(struct conversion *c, json_t *layer) {
    return named_part(c, layer, fresh_name(c, output_name(c, 0)));
}

json_t *last_layer(const struct conversion *c) {
    return json_array_get(c->spec_layers, json_array_size(c->spec_layers) - 1);
}

const char *input_part(struct conversion *c, int index) {
    return !c->has_failed && go_on(c, value_name(c, index)) ? input_name(c, index) : NULL;
}

json_t *constant_layer(struct conversion *c, struct tensor *tensor) {
    json_t *layer = json_pack("{ss ss}", "op", "constant", "dtype", type_name(tensor->type));
    if (!c->has_failed && go_on(c, set_new_file(c, layer, "value", tensor))) return layer;
    json_decref(layer);
    return NULL;
}

const char *number_part(struct conversion *c, double number, enum type type) {
    return part(c, json_pack("{ss ss so s[]}", "op", "constant", "dtype", type_name(type), "value", real_json(number),
                             "shape"));
}

const char *positions_part(struct conversion *c, int64_t count, int rank) {
    struct tensor positions = {{1, {count}}, TYPE_INT32, NULL};
    json_t *layer = constant_layer(c, &positions);
    for (int64_t i = 0; layer && i < count; i++) set_integer_element(positions.values, TYPE_INT32, i, i);
    return part(c, with_key(layer, "shape", shape_json(&(struct shape){rank, {count, 1, 1, 1, 1, 1, 1, 1}})));
}

json_t *with_key(json_t *layer, const char *key, json_t *value) {
    if (set_member(layer, key, value)) return layer;
    json_decref(layer);
    return NULL;
}

json_t *layer_on(const char *input, json_t *layer) {
    return with_key(layer, "inputs", json_pack("[s]", input));
}

json_t *unary_layer(const char *op, const char *input) {
    return json_pack("{ss s[s]}", "op", op, "inputs", input);
}

json_t *binary_layer(const char *op, const char *first, const char *second) {
    return json_pack("{ss s[ss]}", "op", op, "inputs", first, second);
}

json_t *value_layer(const char *op, const char *input, double value) {
    return with_key(unary_layer(op, input), "value", real_json(value));
}

json_t *cast_layer(const char *input, enum type type) {
    return with_key(unary_layer("cast", input), "output_dtype", json_string(type_name(type)));
}

struct shape shape_of(const struct conversion *c, const char *name) {
    return name ? named_tensor(c, name).shape : (struct shape){0};
}

const char *reshaped(struct conversion *c, const char *input, struct shape shape) {
    struct shape given = shape_of(c, input);
    return same_shape(&given, &shape) ? input : part(c, layer_on(input, reshape_layer(&shape)));
}

const char *transposed(struct conversion *c, const char *input, const int64_t *order) {
    int rank = shape_of(c, input).rank;
    for (int axis = 0; axis < rank; axis++)
        if (order[axis] != axis) return part(c, layer_on(input, transpose_layer(order, rank)));
    return input;
}

const char *with_axis_moved(struct conversion *c, const char *input, int axis, int position) {
    int64_t order[MAX_RANK] = {0};
    for (int to = 0, from = 0; to < MAX_RANK; to++) {
        from += from == axis;
        order[to] = to == position ? axis : from++;
    }
    return transposed(c, input, order);
}

const char *range_of(struct conversion *c, const char *input, int axis, int64_t start, int64_t end) {
    struct shape ends = shape_of(c, input), starts = {.rank = ends.rank};
    if (start == 0 && end == ends.sizes[axis]) return input;
    starts.sizes[axis] = start;
    ends.sizes[axis] = end;
    return part(
        c, with_key(with_key(unary_layer("slice", input), "starts", shape_json(&starts)), "ends", shape_json(&ends)));
}

const char *floats_of(struct conversion *c, int index) {
    const char *input = input_part(c, index);
    if (is_float_type(operand(c, index).type)) return input;
    return part(c, quantization_of(c, index) ? unary_layer("dequantize", input) : cast_layer(input, TYPE_FLOAT32));
}

/* The op "none" makes no node, and only gives a value one more name. */
bool give_output(struct conversion *c, int index, const char *name) {
    const char *output = output_name(c, index);
    if (!*output || !name) return !c->has_failed;
    const struct graph *graph = &c->reader->network->graph;
    const struct value *value = find_value(c->reader, name);
    bool is_own = !json_object_get(c->readers, value->name) && value->kind == VALUE_COMPUTED;
    if (is_own && !rename_value(&c->reader->network->graph, (int)(value - graph->values), output))
        return OUT_OF_MEMORY(c->error);
    return named_part(c, unary_layer("none", name), json_string(output)) != NULL;
}

bool give_result(struct conversion *c, const char *name) {
    const json_t *quantization = quantization_of(c, OUTPUT);
    if (!quantization) return give_output(c, 0, name);
    return emit_last(
        c, with_key(unary_layer("quantize", name), "output_dtype", json_string(text_at(quantization, "dtype"))));
}
