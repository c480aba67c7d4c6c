/* The ops that become windows. Each is given to the reader of single layers, with what the network knows filled in. */
#include "base/arith.h"
#include "base/json.h"
#include "expr/quantised.h"
#include "front/network/op.h"
#include "graph/composites/wide.h"

#include <stdlib.h>
#include <string.h>

static json_t *element_type_json(const struct element_type *element_type) {
    return json_pack("{sf si}", "scale", (double)scale_of(element_type), "zero_point", element_type->zero_point);
}

/* The layer's `quantization`, with the scale and the zero point of the incoming value unless it gives its own. */
static json_t *completed_quantization(const struct op_reader *op, bool is_pool) {
    struct value input = result_value(op);
    json_t *given = op->keys.values[KEY_QUANTIZATION];
    if (input.element_type.type == TYPE_FLOAT32 || (given && !json_is_object(given)) || find_member(given, "input") ||
        (input.element_type.scale == 0 && !is_pool))
        return json_incref(given);
    json_t *all = given ? json_copy(given) : json_object();
    json_object_set_new(all, "input", element_type_json(&input.element_type));
    return all;
}

/* An integer input has no scale or zero point of its own in ONNX, so it takes those of the first layer that reads it.
 */
static void adopt_element_type(const struct op_reader *op, const struct layer *layer) {
    struct value *input = &op->builder.graph->values[op->inputs[0]];
    if (input->element_type.scale == 0 && !is_pool(layer->op)) input->element_type = layer->quantization.input;
}

static enum op kind_of(const struct reader *keys) {
    enum op kind = OP_CONV;
    (void)recognise_op(json_string_value(keys->values[KEY_OP]), &kind, &(int){0});
    return kind;
}

static void fill_in(struct op_reader *op, struct reader *keys, enum op kind) {
    static const enum key network_keys[] = {KEY_NAME, KEY_INPUTS, KEY_KEEP_DIMS};
    bool has_integers = result_value(op).element_type.type != TYPE_FLOAT32;
    for (int i = 0; i < COUNT_OF(network_keys); i++) keys->values[network_keys[i]] = NULL;
    if (op->keys.layer->framework == FRAMEWORK_ONNX) inherit_key(op, keys, KEY_OPSET);
    if (has_integers && !is_pool(kind) && !keys->values[KEY_OUTPUT_DTYPE]) inherit_key(op, keys, KEY_ROUNDING);
}

/* `keys` has the op and what else differs from the layer's own keys. The kernel sees the result so far as `seen`.
 * The network keeps the layer. */
static struct layer *read_as_layer(struct op_reader *op, struct reader keys, const struct shape *seen) {
    struct network *network = op->all->network;
    enum op kind = kind_of(&keys);
    enum type type = result_value(op).element_type.type; /* the kernels of an int16 layer take its bytes */
    fill_in(op, &keys, kind);
    json_t *made[] = {shape_json(seen), json_string(type_name(type == TYPE_INT16 ? TYPE_INT8 : type)),
                      completed_quantization(op, is_pool(kind))};
    keys.values[KEY_INPUT] = made[0];
    keys.values[KEY_DTYPE] = made[1];
    keys.values[KEY_QUANTIZATION] = made[2];
    keys.layer = add_spec(network);
    if (keys.layer) memcpy(keys.layer->spellings, op->keys.layer->spellings, sizeof keys.layer->spellings);
    bool ok = ((keys.layer && made[0] && made[1]) || OUT_OF_MEMORY(keys.error)) && read_layer_keys(&keys);
    for (int i = 0; i < COUNT_OF(made); i++) json_decref(made[i]);
    return ok ? keys.layer : NULL;
}

static void pass_on_warnings(const struct op_reader *op, const struct warnings *warnings) {
    for (int i = 0; i < warnings->count; i++)
        add_warning(&op->all->network->warnings, "%s: %s", layer_phrase(op->builder.name).text, warnings->messages[i]);
}

/* Whether a layer that was refused might fit an input of another size. */
static bool wants_other_input(const struct layer *layer) {
    struct layer larger = *layer;
    struct geometry geometry;
    for (int axis = 0; axis < layer->rank; axis++)
        larger.input[axis] += layer->kernel[axis] * layer->dilations[axis] + layer->before[axis] + layer->after[axis];
    return layer->op == OP_CONV_TRANSPOSE ||
           resolve_geometry(&larger, &geometry, &(struct warnings){0}, &(convgen_error){0});
}

static bool fit_kernel(struct op_reader *op, const struct layer *layer, struct geometry *geometry) {
    struct warnings warnings = {0};
    int64_t lists = (layer->bias.values != NULL) + (layer->quantization.channel_scales != NULL);
    if (layer->streams && is_pool(layer->op)) return REFUSE(op->keys.error, "a stream cannot have a pool");
    if (!spend_bytes(&op->builder, lists * layer->out_channels * (int64_t)sizeof(float))) return false;
    if (!resolve_geometry(layer, geometry, &warnings, op->keys.error)) {
        op->builder.blames_shapes = wants_other_input(layer);
        return false;
    }
    pass_on_warnings(op, &warnings);
    return !layer->streams || first_spatial_axis(op) == op->builder.graph->time_axis ||
           REFUSE_KEY(&op->keys, KEY_LAYOUT, "a stream has one layout, the network's");
}

/* The layer was read as one of int8, and now becomes that of the raw sums. */
static bool give_wide_window(struct op_reader *op, struct layer *layer, const int *inputs, bool is_dense) {
    struct quantization types = layer->quantization;
    struct activation activation = layer->activation;
    struct window window = {.channels_last = layer->channels_last, .is_dense = is_dense, .spec = layer};
    if (layer->streams || has_raw_output(&types) || types.input.zero_point || types.output.zero_point)
        return REFUSE(op->keys.error, "an int16 layer has no zero points, no raw sums and no stream");
    types.output.type = TYPE_INT16;
    types.rounding = ROUNDING_DOUBLE;
    layer->quantization.output = plain_type(TYPE_INT32);
    layer->activation = (struct activation){0};
    return resolve_geometry(layer, &window.geometry, &(struct warnings){0}, op->keys.error) && !op->builder.failed &&
           give(op, build_wide_window(&op->builder, &window, inputs, &types, &activation));
}

/* The layer is NULL after a refusal. Its bias moves to the graph. */
static bool give_window(struct op_reader *op, struct layer *layer, int weights, bool is_dense) {
    struct builder *b = &op->builder;
    struct geometry geometry;
    int inputs[] = {op->result, NO_VALUE, NO_VALUE};
    if (!layer) return false;
    layer->streams = b->graph->streams && !is_dense;
    text_take(&op->all->network->files, &layer->files);
    if (!fit_kernel(op, layer, &geometry)) return false;
    adopt_element_type(op, layer);
    if (weights != NO_CONSTANT) inputs[WINDOW_WEIGHTS] = build_shared_constant(b, weights, layer->quantization.weights);
    if (layer->bias.values)
        inputs[WINDOW_BIAS] = build_constant(b, layer->bias, (struct element_type){.type = layer->bias.type});
    layer->bias.values = NULL;
    if (result_value(op).element_type.type == TYPE_INT16) return give_wide_window(op, layer, inputs, is_dense);
    return give(op, build_layer(b, layer, &geometry, is_dense, inputs));
}

/* Gives the index of the constant, and a view of it for the layer to borrow. */
static bool read_shared_weights(struct op_reader *op, int *index, struct tensor *weights) {
    int type = result_value(op).element_type.type == TYPE_FLOAT32 ? TYPE_FLOAT32 : TYPE_INT8;
    if (!op->keys.values[KEY_WEIGHTS])
        return REFUSE_KEY(&op->keys, KEY_WEIGHTS,
                          "missing; a network's weights are in its spec, as a .npy path or nested lists");
    if (!read_choice(&op->keys, KEY_WEIGHTS_DTYPE, type_words, &type)) return false;
    *index = read_constant_at(op, KEY_WEIGHTS, (enum type)type);
    if (*index != NO_CONSTANT) *weights = op->builder.graph->constants[*index].tensor;
    return *index != NO_CONSTANT;
}

static bool read_window(struct op_reader *op);

/* Floats hold the stored values and their sums exactly. The factor keeps a tie from falling just short. */
static bool read_wide_pool(struct op_reader *op) {
    struct builder *b = &op->builder;
    struct element_type type = result_value(op).element_type, steps = {TYPE_INT16, 1 - 0x1p-22F, 0};
    op->keys.values[KEY_QUANTIZATION] = NULL;
    return give(op, build_cast(b, op->result, TYPE_FLOAT32)) && read_window(op) && convert_result(op, steps) &&
           give(op, build_reinterpret(b, op->result, type));
}

static bool read_window(struct op_reader *op) {
    struct shape shape = result_value(op).shape;
    if (is_pool(kind_of(&op->keys)) && result_value(op).element_type.type == TYPE_INT16) return read_wide_pool(op);
    struct tensor weights;
    int constant = NO_CONSTANT;
    if (!is_pool(kind_of(&op->keys)) && !read_shared_weights(op, &constant, &weights)) return false;
    struct reader keys = op->keys;
    keys.given_weights = constant == NO_CONSTANT ? NULL : &weights;
    return give_window(op, read_as_layer(op, keys, &shape), constant, false);
}

/* A layer in which `changes`, with keys in their usual spellings, stand in for its own. It takes them. */
static struct layer *read_changed(struct op_reader *op, json_t *changes, const struct shape *seen,
                                  const struct tensor *weights) {
    struct reader keys = op->keys;
    for (enum key key = 0; key < FIRST_NETWORK_KEY; key++) {
        json_t *value = json_object_get(changes, word_for(key_words, (int)key));
        if (value) keys.values[key] = value;
    }
    keys.given_weights = weights;
    struct layer *layer = changes || OUT_OF_MEMORY(keys.error) ? read_as_layer(op, keys, seen) : NULL;
    json_decref(changes);
    return layer;
}

/* A pointwise convolution over the rows. */
static bool read_dense(struct op_reader *op) {
    static const struct word layouts[] = {{"OI", false}, {"IO", true}, {NULL, 0}};
    struct shape input = result_value(op).shape;
    int transposed = op_defaults(op)->inputs_first;
    int constant = NO_CONSTANT;
    struct tensor weights;
    if (!read_choice(&op->keys, KEY_WEIGHTS_LAYOUT, layouts, &transposed) ||
        !read_shared_weights(op, &constant, &weights))
        return false;
    int64_t inputs = input.sizes[input.rank - 1];
    if (weights.shape.rank != 2 || weights.shape.sizes[!transposed] != inputs)
        return REFUSE_SHAPES_AT(op, KEY_WEIGHTS, "shape %s (%s) does not fit the last axis of the input, %s",
                                shape_phrase(&weights.shape).text, word_for(layouts, transposed),
                                shape_phrase(&input).text);
    struct shape rows = {3, {1, shape_count(&input) / inputs, inputs}};
    weights.shape = (struct shape){3, {weights.shape.sizes[0], weights.shape.sizes[1], 1}};
    json_t *changes =
        json_pack("{ss ss ss ss}", "op", "conv", "framework", word_for(framework_words, (int)op->keys.layer->framework),
                  "layout", "channels_last", "weights_layout", transposed ? "IOW" : "OIW");
    return give_window(op, read_changed(op, changes, &rows, &weights), constant, true);
}

bool plan_raw_dense(struct op_reader *op, int input, int constant, bool has_bias, struct window *window) {
    struct op_reader own = *op;
    struct shape given = value_at(&op->builder, input).shape;
    struct tensor weights = op->builder.graph->constants[constant].tensor;
    int64_t inputs = given.sizes[given.rank - 1];
    if (weights.shape.rank != 2 || weights.shape.sizes[1] != inputs)
        return REFUSE_SHAPES_AT(op, KEY_WEIGHTS, "shape %s does not fit the last axis of %s",
                                shape_phrase(&weights.shape).text, shape_phrase(&given).text);
    memset((void *)own.keys.values, 0, sizeof own.keys.values);
    own.result = input;
    weights.shape.sizes[weights.shape.rank++] = 1;
    json_t *changes =
        json_pack("{ss ss ss ss ss sO}", "op", "conv", "framework", "tflite", "layout", "channels_last",
                  "weights_layout", "OIW", "output_dtype", "int32", "weights", op->keys.values[KEY_WEIGHTS]);
    struct layer *layer =
        read_changed(&own, changes, &(struct shape){3, {1, shape_count(&given) / inputs, inputs}}, &weights);
    *window = (struct window){.channels_last = true, .is_dense = true, .spec = layer};
    if (!layer || !resolve_geometry(layer, &window->geometry, &(struct warnings){0}, op->keys.error)) return false;
    window->geometry.has_bias = has_bias;
    return true;
}

static bool read_global_pool(struct op_reader *op) {
    struct value input = result_value(op);
    struct element_type output = input.element_type;
    int rank = input.shape.rank;
    bool keeps = !op->keys.layer->channels_last;
    if (rank < 3 || rank > MAX_DIMENSIONS)
        return REFUSE(op->keys.error, "the input is %s; it needs 1 to 3 spatial axes", shape_phrase(&input.shape).text);
    if (!read_flag(&op->keys, KEY_KEEP_DIMS, &keeps) || !read_output_scale(op, &output)) return false;

    /* A pool does not rescale, and rounding twice would cost precision. */
    if ((!same_element_type(&input.element_type, &output) || output.type == TYPE_INT16) &&
        !convert_result(op, (struct element_type){0}))
        return false;
    op->keys.values[KEY_QUANTIZATION] = NULL;
    json_t *changes = json_pack("{ss so}", "op", word_for(op_words, op->variant), "kernel",
                                integers_json(&input.shape.sizes[first_spatial_axis(op)], rank - 2));
    return give_window(op, read_changed(op, changes, &input.shape, NULL), NO_CONSTANT, false) &&
           convert_result(op, output) &&
           (keeps ||
            reshape_result(op, (struct shape){2, {input.shape.sizes[0], input.shape.sizes[channel_axis(op, rank)]}}));
}

const struct spec_op window_ops[] = {
    {"dense", read_dense, 1,
     .keys = {KEY_WEIGHTS, KEY_WEIGHTS_LAYOUT, KEY_WEIGHTS_DTYPE, KEY_BIAS, KEY_OUT_CHANNELS, KEY_ACTIVATION,
              KEY_QUANTIZATION, KEY_ROUNDING, KEY_OUTPUT_DTYPE}},
    {"global_average_pool", read_global_pool, 1, {KEY_KEEP_DIMS, KEY_QUANTIZATION}, .variant = OP_AVERAGE_POOL},
    {"global_max_pool", read_global_pool, 1, {KEY_KEEP_DIMS, KEY_QUANTIZATION}, .variant = OP_MAX_POOL},
    {0},
};

const struct spec_op layer_op = {"", read_window, .most_inputs = 1};
