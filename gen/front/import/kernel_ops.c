/* The operators that become kernels. */
#include "base/arith.h"
#include "base/json.h"
#include "front/import/parts.h"

#include <string.h>

/* Where a node has them among its inputs. */
struct positions {
    int input, weights, bias;
};

/* TFLite takes no notice of a zero point in int8 weights, except in a dense integer layer with one scale. It reads
 * weights as bytes of the input's type, and with a float input as int8. */
static bool check_weights(const struct conversion *c, struct positions at) {
    const json_t *quantization = quantization_of(c, at.weights);
    enum type type = operand(c, at.weights).type;
    bool is_hybrid = quantization && is_float_type(operand(c, at.input).type), is_centred = true;
    if (!is_tflite(c)) return true;
    for (size_t i = 0; i < count_at(quantization, "zero_point"); i++)
        is_centred &= quantization_entry(quantization, "zero_point", i) == 0;
    if (quantization &&
        type != (is_hybrid || operand(c, at.input).type == TYPE_INT16 ? TYPE_INT8 : operand(c, at.input).type))
        return REFUSE(c->error, "%s weights with %s inputs are not supported", type_name(type),
                      type_name(operand(c, at.input).type));
    bool heeds_zero_point =
        operand(c, at.weights).shape.rank == 2 && !is_hybrid && count_at(quantization, "scale") == 1;
    if (type == TYPE_INT8 && !is_centred && !heeds_zero_point)
        return REFUSE(c->error, "int8 weights with a zero point are not supported");
    if (is_hybrid)
        add_warning(c->graph->warnings,
                    "the model has int8 weights and float activations. convgen computes it in floats, where TFLite "
                    "quantises each layer's input as it runs, so their results differ");
    return true;
}

/* A float layer takes integer weights as what they stand for. */
static bool set_weights(struct conversion *c, json_t *layer, struct positions at) {
    struct tensor bias = operand(c, at.bias);
    bool floats = is_float_type(operand(c, at.input).type);
    if (!check_weights(c, at) || !set_file(c, layer, "weights", at.weights, floats, NULL) ||
        (has_input(c, at.bias) &&
         !set_file(c, layer, "bias", at.bias, floats, &(struct shape){1, {shape_count(&bias.shape)}})))
        return false;
    if (floats) return true;
    json_t *quantizations =
        json_pack("{so* so*}", "input", is_tflite(c) ? NULL : spec_quantization(quantization_of(c, at.input)),
                  "weights", spec_quantization(quantization_of(c, at.weights)));
    return set_in(c->graph, layer, "quantization", quantizations) &&
           set_in(c->graph, layer, "weights_dtype", json_string(type_name(operand(c, at.weights).type)));
}

/* It takes the layer. */
static bool finish(struct conversion *c, json_t *layer, bool ok) {
    if (ok) return emit_last(c, layer);
    json_decref(layer);
    return false;
}

/* ONNX forbids a node to have both. ONNX Runtime follows auto_pad in a pool, and ONNX's shape inference the pads. */
static void doubt_pads(const struct conversion *c) {
    const json_t *pads = attribute(c, "pads");
    for (size_t i = 0; i < json_array_size(pads); i++)
        if (json_integer_value(json_array_get(pads, i)) != 0)
            add_warning(c->graph->warnings, "%s has both auto_pad and pads, and only auto_pad is followed",
                        quote(json_object_get(c->node, "name")).text);
}

/* A spec knows ONNX's attributes by their own names. */
static json_t *onnx_window(const struct conversion *c) {
    static const char *const keys[] = {
        "kernel_shape", "strides",        "dilations",    "group",     "auto_pad",
        "pads",         "output_padding", "output_shape", "ceil_mode", "count_include_pad"};
    bool is_automatic = !has_text(c, "auto_pad", "NOTSET") && !has_text(c, "auto_pad", "");
    json_t *layer = json_pack("{ss}", "op", c->entry->word);
    if (is_automatic) doubt_pads(c);
    for (int i = 0; i < COUNT_OF(keys); i++) {
        json_t *value = attribute(c, keys[i]);
        bool is_empty = !value || (json_is_array(value) && json_array_size(value) == 0);
        if (is_empty || same_word(keys[i], is_automatic ? "pads" : "auto_pad") ||
            json_object_set(layer, keys[i], value) == 0)
            continue;
        json_decref(layer);
        return NULL;
    }
    return layer;
}

static bool refuse_channels(const struct conversion *c, const struct shape *input, const struct shape *weights) {
    return REFUSE_SIZES(c, "its input, %s, does not go with weights of %s", shape_phrase(input).text,
                        shape_phrase(weights).text);
}

static bool check_onnx_channels(const struct conversion *c, struct positions at) {
    struct shape input = operand(c, at.input).shape, weights = operand(c, at.weights).shape;
    int64_t channels =
        is_variant(c, "conv_transpose") ? weights.sizes[0] : weights.sizes[1] * integer_attribute(c, "group", 1);
    return (input.rank == weights.rank && input.sizes[1] == channels) || refuse_channels(c, &input, &weights);
}

bool convert_window(struct conversion *c) {
    struct positions at = {0, 1, 2};
    json_t *layer = onnx_window(c);
    if (is_variant(c, "max_pool") && is_needed(c, 1)) {
        const char *pooled = part(c, layer_on(input_part(c, 0), layer));
        return give_pool_indices(c, pooled) && give_output(c, 0, pooled);
    }
    return strstr(c->entry->word, "pool") ? emit(c, layer)
                                          : finish(c, layer, check_onnx_channels(c, at) && set_weights(c, layer, at));
}

/* The root of the sum of the squares, from their mean over a whole window. */
bool convert_lp_pool(struct conversion *c) {
    double taps = 1;
    for (size_t i = 0; i < json_array_size(attribute(c, "kernel_shape")); i++)
        taps *= json_number_value(json_array_get(attribute(c, "kernel_shape"), i));
    return emit(c, json_pack("{ss}", "op", "square")) &&
           emit(c, with_key(onnx_window(c), "count_include_pad", json_true())) &&
           emit(c, json_pack("{ss so}", "op", "mul", "value", real_json(taps))) &&
           emit(c, json_pack("{ss}", "op", "sqrt"));
}

/* QLinearConv and ConvInteger have their quantizations among their inputs. The weights' goes to both places that the
 * weights may have. */
static bool take_quantizations(struct conversion *c, int weights_scale, bool scaled) {
    int weights_at = scaled ? 3 : 1;
    if (has_input(c, weights_scale + 1) && operand(c, weights_scale + 1).type != operand(c, weights_at).type)
        return REFUSE(c->error, "its weights and their zero point differ in type");
    json_t *input = quantization_from_inputs(c, 1, scaled, TYPE_UINT8);
    json_t *weights = input ? quantization_from_inputs(c, weights_scale, scaled, TYPE_UINT8) : NULL;
    bool ok =
        weights && set_in(c->graph, c->node, "input_quantizations", json_pack("[O O n O]", input, weights, weights));
    json_decref(input);
    json_decref(weights);
    return ok;
}

static bool emit_integer_conv(struct conversion *c, const char *output_type, struct positions at) {
    json_t *layer = onnx_window(c);
    return finish(c, layer,
                  set_in(c->graph, layer, "output_dtype", json_string(output_type)) && check_onnx_channels(c, at) &&
                      set_weights(c, layer, at));
}

bool convert_qlinear_conv(struct conversion *c) {
    json_t *output = take_quantizations(c, 4, true) ? quantization_from_inputs(c, 6, true, TYPE_UINT8) : NULL;
    return output && set_in(c->graph, c->node, "quantization", output) &&
           emit_integer_conv(c, text_at(output, "dtype"), (struct positions){0, 3, 8});
}

static const char *raw_sums(struct conversion *c, const char *input) {
    struct positions at = {0, 1, input_count(c)};
    json_t *layer = layer_on(input, with_key(onnx_window(c), "output_dtype", json_string("int32")));
    (void)go_on(c, !c->has_failed && check_onnx_channels(c, at) && set_weights(c, layer, at));
    return part(c, layer);
}

/* A kernel's zero point is fixed. So a computed one is taken off afterwards, times the sums over an input of ones. */
static bool subtract_zero_point(struct conversion *c) {
    const char *zero_point = part(c, cast_layer(reshaped(c, input_part(c, 2), (struct shape){0}), TYPE_INT32));
    if (!zero_point || json_array_set_new(json_object_get(c->node, "inputs"), 2, json_string("")) != 0 ||
        !take_quantizations(c, 2, false))
        return false;
    const char *input = input_part(c, 0), *truth = part(c, binary_layer("equal", input, input));
    const char *ones = raw_sums(c, part(c, cast_layer(truth, operand(c, 0).type)));
    const char *excess = part(c, binary_layer("mul", part(c, cast_layer(ones, TYPE_INT32)), zero_point));
    return emit(c, binary_layer("sub", part(c, cast_layer(raw_sums(c, input), TYPE_INT32)), excess));
}

bool convert_integer_conv(struct conversion *c) {
    if (is_computed(c, 2)) return subtract_zero_point(c);
    return take_quantizations(c, 2, false) && emit_integer_conv(c, "int32", (struct positions){0, 1, input_count(c)});
}

/* MediaPipe's own. Its padding is 1 for "same", which crops by a rule of its own. */
bool convert_transpose_with_bias(struct conversion *c) {
    struct shape input = operand(c, 0).shape, weights = operand(c, 1).shape;
    const int64_t strides[] = {integer_attribute(c, "stride_h", 1), integer_attribute(c, "stride_w", 1)};
    int64_t pads[4] = {0};
    if (input.rank != 4 || weights.rank != 4 || strides[0] < 1 || strides[1] < 1)
        return refuse_channels(c, &input, &weights);
    for (int axis = 0; axis < 2 && integer_attribute(c, "padding", 1) == 1; axis++) {
        int64_t total = max64(0, weights.sizes[axis + 1] - (input.sizes[axis + 1] - 1) % strides[axis] - 1);
        pads[axis] = total / 2;
        pads[axis + 2] = total - total / 2;
    }
    json_t *layer =
        json_pack("{ss ss ss ss so so}", "op", "conv_transpose", "framework", "onnx", "layout", "channels_last",
                  "weights_layout", "OHWI", "strides", integers_json(strides, 2), "pads", integers_json(pads, 4));
    return finish(c, layer, set_weights(c, layer, (struct positions){0, 1, 2}));
}

static json_t *per_axis(const struct conversion *c, const char *prefix) {
    json_t *list = json_array();
    for (const char *letter = "dhw"; *letter; letter++) {
        json_t *value = attribute(c, phrase("%s_%c", prefix, *letter).text);
        if (value) list = appended(list, json_incref(value));
    }
    if (json_array_size(list)) return list;
    json_decref(list);
    return NULL;
}

/* In 2-D a convolution may have groups, and a depthwise one a multiplier. */
static bool has_tflite_channels(const struct conversion *c, const struct shape *input, const struct shape *weights) {
    int64_t given = input->sizes[input->rank - 1];
    if (is_variant(c, "conv_transpose")) return given == weights->sizes[weights->rank - 1];
    if (input->rank == 5) return given == weights->sizes[3];
    return is_variant(c, "conv") ? given % weights->sizes[3] == 0 : given > 0 && weights->sizes[3] % given == 0;
}

/* What TFLite leaves to the shapes of the weights. */
static bool set_tflite_channels(struct conversion *c, json_t *layer, struct positions at) {
    struct shape input = operand(c, at.input).shape, weights = operand(c, at.weights).shape;
    struct numbers sizes;
    if (weights.rank != input.rank || shape_count(&weights) == 0 || !has_tflite_channels(c, &input, &weights))
        return refuse_channels(c, &input, &weights);
    if (input.rank == 5 && !set_in(c->graph, layer, "weights_layout", json_string(at.input ? "DHWOI" : "DHWIO")))
        return false;
    if (at.input)
        return read_numbers(c, 0, "output_shape", &sizes) &&
               set_in(c->graph, layer, "output_shape", integers_json(sizes.at, sizes.count));
    if (is_variant(c, "depthwise_conv")) return set_in(c->graph, layer, "kernel", integers_json(weights.sizes + 1, 2));
    return input.rank == 5 || input.sizes[3] <= weights.sizes[3] ||
           set_in(c->graph, layer, "groups", json_integer(input.sizes[3] / weights.sizes[3]));
}

bool convert_tflite_window(struct conversion *c) {
    struct positions at = is_variant(c, "conv_transpose") ? (struct positions){2, 1, 3} : (struct positions){0, 1, 2};
    int rank = attribute(c, "stride_d") ? 5 : 4;
    if (operand(c, at.input).shape.rank != rank) return REFUSE(c->error, "its input needs %d axes", rank);
    if (!value_name(c, at.input)) return false;
    json_t *layer =
        json_pack("{ss s[O] so* so* so* ss}", "op", c->entry->word, "inputs", value_name(c, at.input), "kernel",
                  per_axis(c, "kernel"), "strides", per_axis(c, "stride"), "dilations", per_axis(c, "dilation"),
                  "padding", integer_attribute(c, "padding", 0) ? "valid" : "same");
    return finish(c, layer,
                  strstr(c->entry->word, "pool") || (set_tflite_channels(c, layer, at) && set_weights(c, layer, at)));
}

/* Has the node read a constant input times a factor. */
static bool scale_constant(struct conversion *c, int index, double factor) {
    struct tensor given = operand(c, index), scaled = {given.shape, TYPE_FLOAT32, NULL};
    if (!rename_input(c, index) || !name_constant(c->graph, input_name(c, index), add_tensor(c->graph, &scaled)))
        return false;
    for (int64_t i = 0; i < shape_count(&given.shape); i++)
        set_element(scaled.values, scaled.type, i, factor * tensor_at(&given, i));
    return true;
}

/* Gemm's alpha * product + beta * C. The passes fold what they can of it. */
static bool add_gemm_terms(struct conversion *c) {
    double alpha = real_attribute(c, "alpha", 1), beta = has_input(c, 2) ? real_attribute(c, "beta", 1) : 0;
    if (alpha != 1 && !emit(c, json_pack("{ss so}", "op", "mul", "value", real_json(alpha)))) return false;
    if (beta == 0) return true;
    json_t *sum = json_pack("{ss}", "op", "add");
    return emit(c, sum) && (beta == 1 || scale_constant(c, 2, beta)) && set_file(c, sum, "value", 2, false, NULL);
}

bool is_dense(const struct conversion *c) {
    struct tensor weights = operand(c, 1);
    return weights.values && weights.shape.rank == 2 && !is_computed(c, 2);
}

/* Whether the matrix of weights has a row for each output. */
static bool has_outputs_first(const struct conversion *c) {
    return is_variant(c, "fully_connected") || integer_attribute(c, "transB", 0);
}

bool has_plain_bias(const struct conversion *c) {
    struct shape weights = operand(c, 1).shape, bias = operand(c, 2).shape;
    int64_t outputs = weights.sizes[!has_outputs_first(c)];
    return real_attribute(c, "alpha", 1) == 1 && real_attribute(c, "beta", 1) == 1 &&
           (!has_input(c, 2) ||
            (bias.rank > 0 && shape_count(&bias) == outputs && bias.sizes[bias.rank - 1] == outputs));
}

/* Gemm's transA swaps the last two axes, if there are two. It gives the shape that the product then reads. */
static bool transpose_input(struct conversion *c, struct shape *input) {
    int64_t order[MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    struct shape given = *input;
    int last = given.rank - 1;
    if (!integer_attribute(c, "transA", 0) || last < 1) return true;
    order[last] = last - 1;
    order[last - 1] = last;
    for (int axis = 0; axis <= last; axis++) input->sizes[axis] = given.sizes[order[axis]];
    return emit(c, transpose_layer(order, given.rank));
}

/* Gemm's C is repeated to fill the product, and may not be larger. */
static bool check_addend(const struct conversion *c, struct shape product, int64_t outputs) {
    struct shape addend = operand(c, 2).shape, both;
    if (product.rank > 0) product.sizes[product.rank - 1] = outputs;
    return is_tflite(c) || (broadcast_shapes(&product, &addend, &both) && same_shape(&both, &product)) ||
           REFUSE_SIZES(c, "C, %s, does not broadcast to %s", shape_phrase(&addend).text, shape_phrase(&product).text);
}

bool convert_dense(struct conversion *c) {
    struct shape input = operand(c, 0).shape;
    struct tensor weights = operand(c, 1);
    bool outputs_first = has_outputs_first(c);
    bool flattens = is_variant(c, "fully_connected") && !integer_attribute(c, "keepdims", 0) &&
                    (input.rank != 2 || input.sizes[1] != weights.shape.sizes[1]);
    if (!transpose_input(c, &input) || !check_addend(c, input, weights.shape.sizes[!outputs_first])) return false;
    if (flattens && !emit(c, reshape_layer(&(struct shape){2, {-1, weights.shape.sizes[1]}}))) return false;
    bool is_plain = has_plain_bias(c);
    if (is_tflite(c) && !is_plain) return REFUSE(c->error, "its bias needs one value for each output");
    json_t *layer = json_pack("{ss ss}", "op", "dense", "weights_layout", outputs_first ? "OI" : "IO");
    return finish(c, layer, set_weights(c, layer, (struct positions){0, 1, is_plain ? 2 : input_count(c)})) &&
           (is_plain || add_gemm_terms(c));
}
