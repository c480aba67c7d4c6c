/* The operators that become kernels. */
#include "base/arith.h"
#include "base/json.h"
#include "import/convert.h"

#include <string.h>

/* Where a node has them among its inputs. */
struct positions {
    int input, weights, bias;
};

/* A float layer takes integer weights as what they stand for. */
static bool set_weights(struct conversion *c, json_t *layer, struct positions at) {
    struct tensor bias = operand(c, at.bias);
    bool floats = operand(c, at.input).type == TYPE_FLOAT32;
    if (!set_file(c, layer, "weights", at.weights, floats, NULL) ||
        (has_input(c, at.bias) &&
         !set_file(c, layer, "bias", at.bias, floats, &(struct shape){1, {shape_count(&bias.shape)}})))
        return false;
    if (floats) return true;
    json_t *codings = json_pack("{so* so*}", "input", is_tflite(c) ? NULL : spec_coding(coding_of(c, at.input)),
                                "weights", spec_coding(coding_of(c, at.weights)));
    return set_in(c->graph, layer, "quantization", codings) &&
           set_in(c->graph, layer, "weights_dtype", json_string(type_name(operand(c, at.weights).type)));
}

/* It takes the layer. */
static bool finish(struct conversion *c, json_t *layer, bool ok) {
    if (ok) return emit_last(c, layer);
    json_decref(layer);
    return false;
}

/* A spec knows ONNX's attributes by their own names. */
static json_t *onnx_window(const struct conversion *c) {
    static const char *const keys[] = {
        "kernel_shape", "strides",        "dilations",    "group",     "auto_pad",
        "pads",         "output_padding", "output_shape", "ceil_mode", "count_include_pad"};
    bool is_automatic = !has_text(c, "auto_pad", "NOTSET") && !has_text(c, "auto_pad", "");
    json_t *layer = json_pack("{ss}", "op", c->word);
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

bool convert_window(struct conversion *c) {
    json_t *layer = onnx_window(c);
    return strstr(c->word, "pool") ? emit(c, layer)
                                   : finish(c, layer, set_weights(c, layer, (struct positions){0, 1, 2}));
}

/* QLinearConv and ConvInteger have their codings among their inputs. The weights' goes to both places that the weights
 * may have. */
static bool take_codings(struct conversion *c, int weights_scale, bool scaled) {
    json_t *input = coding_from_inputs(c, 1, scaled, TYPE_UINT8);
    json_t *weights = input ? coding_from_inputs(c, weights_scale, scaled, TYPE_UINT8) : NULL;
    bool ok = weights && set_in(c->graph, c->node, "codings", json_pack("[O O n O]", input, weights, weights));
    json_decref(input);
    json_decref(weights);
    return ok;
}

static bool emit_integer_conv(struct conversion *c, const char *output_type, struct positions at) {
    json_t *layer = onnx_window(c);
    return finish(c, layer,
                  set_in(c->graph, layer, "output_dtype", json_string(output_type)) && set_weights(c, layer, at));
}

bool convert_qlinear_conv(struct conversion *c) {
    json_t *output = take_codings(c, 4, true) ? coding_from_inputs(c, 6, true, TYPE_UINT8) : NULL;
    return output && set_in(c->graph, c->node, "coding", output) &&
           emit_integer_conv(c, text_at(output, "dtype"), (struct positions){0, 3, 8});
}

bool convert_integer_conv(struct conversion *c) {
    return take_codings(c, 2, false) && emit_integer_conv(c, "int32", (struct positions){0, 1, input_count(c)});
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

/* What TFLite leaves to the shapes of the weights. */
static bool set_tflite_channels(struct conversion *c, json_t *layer, struct positions at) {
    struct shape input = operand(c, at.input).shape, weights = operand(c, at.weights).shape;
    struct numbers sizes;
    if (input.rank < 4 || weights.rank != input.rank || shape_count(&weights) == 0)
        return REFUSE(c->error, "its input and its weights do not go together");
    if (input.rank == 5 && !set_in(c->graph, layer, "weights_layout", json_string(at.input ? "DHWOI" : "DHWIO")))
        return false;
    if (at.input)
        return read_numbers(c, 0, "output_shape", &sizes) &&
               set_in(c->graph, layer, "output_shape", integers_json(sizes.at, sizes.count));
    if (same_word(c->word, "depthwise_conv"))
        return set_in(c->graph, layer, "kernel", integers_json(weights.sizes + 1, 2));
    return input.rank == 5 || input.sizes[3] <= weights.sizes[3] ||
           set_in(c->graph, layer, "groups", json_integer(input.sizes[3] / weights.sizes[3]));
}

bool convert_tflite_window(struct conversion *c) {
    struct positions at =
        same_word(c->word, "conv_transpose") ? (struct positions){2, 1, 3} : (struct positions){0, 1, 2};
    if (!value_name(c, at.input)) return false;
    json_t *layer =
        json_pack("{ss s[O] so* so* so* ss}", "op", c->word, "inputs", value_name(c, at.input), "kernel",
                  per_axis(c, "kernel"), "strides", per_axis(c, "stride"), "dilations", per_axis(c, "dilation"),
                  "padding", integer_attribute(c, "padding", 0) ? "valid" : "same");
    if (!strstr(c->word, "pool"))
        return finish(c, layer, set_tflite_channels(c, layer, at) && set_weights(c, layer, at));
    json_object_del(c->node, "coding"); /* TFLite's pools take no notice of it */
    return emit_last(c, layer);
}

/* Gemm's alpha * product + beta * C, as (alpha / beta * product + C) * beta. The passes fold what they can of it. */
static bool add_gemm_terms(struct conversion *c) {
    double alpha = real_attribute(c, "alpha", 1), beta = has_input(c, 2) ? real_attribute(c, "beta", 1) : 0;
    if (beta == 0) return alpha == 1 || emit(c, json_pack("{ss so}", "op", "mul", "value", real_json(alpha)));
    if (alpha != beta && !emit(c, json_pack("{ss so}", "op", "mul", "value", real_json(alpha / beta)))) return false;
    json_t *sum = json_pack("{ss}", "op", "add");
    return emit(c, sum) && set_file(c, sum, "value", 2, false, NULL) &&
           (beta == 1 || emit(c, json_pack("{ss so}", "op", "mul", "value", real_json(beta))));
}

bool convert_dense(struct conversion *c) {
    struct shape input = operand(c, 0).shape;
    struct tensor weights, bias = operand(c, 2);
    if (!need_constant(c, 1, &weights)) return false;
    if (weights.shape.rank != 2 || integer_attribute(c, "shuffled", 0))
        return REFUSE(c->error, "supported only with a plain matrix of weights");
    bool outputs_first = is_tflite(c) || integer_attribute(c, "transB", 0);
    bool flattens = is_tflite(c) && !integer_attribute(c, "keepdims", 0) &&
                    (input.rank != 2 || input.sizes[1] != weights.shape.sizes[1]);
    if (integer_attribute(c, "transA", 0) && !emit(c, json_pack("{ss s[ii]}", "op", "transpose", "order", 1, 0)))
        return false;
    if (flattens && !emit(c, reshape_layer(&(struct shape){2, {-1, weights.shape.sizes[1]}}))) return false;
    int64_t outputs = weights.shape.sizes[!outputs_first];
    bool is_plain = real_attribute(c, "alpha", 1) == 1 && real_attribute(c, "beta", 1) == 1 &&
                    (!has_input(c, 2) || (bias.shape.rank > 0 && shape_count(&bias.shape) == outputs &&
                                          bias.shape.sizes[bias.shape.rank - 1] == outputs));
    json_t *layer = json_pack("{ss ss}", "op", "dense", "weights_layout", outputs_first ? "OI" : "IO");
    return finish(c, layer, set_weights(c, layer, (struct positions){0, 1, is_plain ? 2 : input_count(c)})) &&
           (is_plain || add_gemm_terms(c));
}

/* A bit for each axis. A node that names none takes those of `usual` that it has. */
static bool reduced_axes(const struct conversion *c, int rank, unsigned usual, unsigned *mask) {
    struct numbers axes;
    if (!read_numbers(c, 1, "axes", &axes)) return false;
    *mask = axes.count || integer_attribute(c, "noop_with_empty_axes", 0) ? 0 : usual & ((1U << rank) - 1);
    for (int i = 0, axis = 0; i < axes.count; i++) {
        if (!check_axis(c, axes.at[i], rank, &axis)) return false;
        *mask |= 1U << axis;
    }
    return true;
}

/* Any run of neighbouring axes is the one spatial axis of some reshaped tensor. */
static bool reduce(struct conversion *c, unsigned usual_axes) {
    struct shape given = operand(c, 0).shape, result = {0}, seen = {3, {1, 1, 1}};
    unsigned mask = 0, spatial = given.rank >= 3 && given.rank <= MAX_DIMENSIONS ? (1U << (given.rank - 2)) - 1 : 0;
    bool keeps = integer_attribute(c, "keepdims", 1) != 0;
    if (!reduced_axes(c, given.rank, usual_axes, &mask)) return false;
    if (mask == 0) return convert_identity(c);
    if (mask == spatial << 1 || mask == spatial << 2)
        return emit_last(c, json_pack("{ss ss sb}", "op", c->word, "layout",
                                      mask & 2 ? "channels_last" : "channels_first", "keep_dims", keeps));
    if ((mask + (mask & -mask)) & mask) return REFUSE(c->error, "supported only over neighbouring axes");
    for (int i = 0; i < given.rank; i++) {
        seen.sizes[mask >> i & 1 ? 1 : mask >> i ? 0 : 2] *= given.sizes[i];
        if (keeps || !(mask >> i & 1)) result.sizes[result.rank++] = mask >> i & 1 ? 1 : given.sizes[i];
    }
    return emit(c, reshape_layer(&seen)) &&
           emit_last(c, json_pack("{ss ss}", "op", c->word, "layout", "channels_last")) &&
           emit(c, reshape_layer(&result));
}

/* Over all axes but the batch and the channels. */
bool convert_global_pool(struct conversion *c) {
    return reduce(c, ~3U);
}

bool convert_reduction(struct conversion *c) {
    return reduce(c, ~0U);
}
