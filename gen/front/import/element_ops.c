/* The operators that work on each element. */
#include "base/arith.h"
#include "base/json.h"
#include "expr/scalar_op.h"
#include "front/import/parts.h"

#include <float.h>
#include <math.h>

static bool set_value(struct conversion *c, json_t *layer, int index) {
    struct tensor value = operand(c, index);
    if (index == 1 && !align_second(c, &value.shape)) return false;
    if (shape_count(&value.shape) == 1 && value.shape.rank <= operand(c, 1 - index).shape.rank)
        return set_in(c->graph, layer, "value", real_json(tensor_at(&value, 0)));
    return set_file(c, layer, "value", index, false, &value.shape);
}

/* Before opset 7, a flat list of slopes has one for each channel, as a spec's "value" has. */
static bool has_channel_slopes(const struct conversion *c) {
    return is_variant(c, "prelu") && operand(c, 1).shape.rank == 1 && !is_tflite(c) && c->graph->opset < 7;
}

static bool can_be_value(const struct conversion *c, int index) {
    struct tensor tensor = operand(c, index);
    if (!tensor.values || !is_float_type(tensor.type) || is_plain(c, 1 - index)) return false;
    if (index == 0) return is_variant(c, "add") || is_variant(c, "mul");
    return !is_variant(c, "prelu") || tensor.shape.rank != 1 || has_channel_slopes(c);
}

/* Sum takes any number. `layer` has the first two. */
static bool add_further_inputs(struct conversion *c, json_t *layer) {
    for (int i = 2; i < input_count(c); i++) {
        json_t *partial = json_sprintf("%s (of %d)", name_at(c->node, "outputs", 0), i);
        if (!set_in(c->graph, layer, "name", partial) || !value_name(c, i)) return false;
        layer = json_pack("{ss s[OO]}", "op", c->entry->word, "inputs", partial, value_name(c, i));
        if (!emit(c, layer)) return false;
    }
    return true;
}

/* Those types are held as int32, which overflows elsewhere than they do. */
static void doubt_integers(const struct conversion *c) {
    enum type type = operand(c, 0).type;
    if (held_type(c->graph, type) == TYPE_INT32 && type != TYPE_INT32 && type != TYPE_INT64)
        add_warning(c->graph->warnings, "the model computes in %s, and convgen in int32, which wraps round elsewhere",
                    type_name(type));
}

bool convert_arithmetic(struct conversion *c) {
    const char *op = integer_attribute(c, "fmod", 0) ? "fmod" : c->entry->word;
    const struct scalar_op_row *row = scalar_row(find_scalar_op(op));
    if (has_only_constants(c) && !is_variant(c, "prelu") && !is_quantised(c) && !has_activation(c))
        return fold_elementwise(c);
    if (is_variant(c, "neg") && is_tflite(c) && is_quantised(c))
        return REFUSE(c->error, "not supported on quantised tensors, whose scales TFLite ignores here");
    doubt_integers(c);
    if (row->traits & COMPARES && !note_type(c, output_name(c, 0), TYPE_BOOL)) return false;
    if (row->arity == 1) return emit_last(c, json_pack("{ss}", "op", op));
    if (input_count(c) == 1) return convert_identity(c);
    if (has_activation(c) && is_plain(c, 0))
        return REFUSE(c->error, "an activation on %s is not supported", type_name(operand(c, 0).type));
    int value = can_be_value(c, 1) ? 1 : can_be_value(c, 0) ? 0 : -1;
    if ((attribute(c, "axis") || has_channel_slopes(c)) && value != 1)
        return REFUSE(c->error, "broadcasting as before opset 7 is supported only with a constant");
    if ((value != 0 && !value_name(c, 0)) || (value != 1 && !value_name(c, 1))) return false;
    json_t *layer = json_pack("{ss s[O* O*]}", "op", op, "inputs", value == 0 ? NULL : value_name(c, 0),
                              value == 1 ? NULL : value_name(c, 1));
    return emit_last(c, layer) && (value < 0 || set_value(c, layer, value)) && add_further_inputs(c, layer);
}

/* Exporters write a relu as a clip from 0 to the largest float. Where the bounds cross, the upper one wins. */
static json_t *clip_layer(double min, double max) {
    if (min < -FLT_MAX && max > FLT_MAX) return json_pack("{ss}", "op", "none");
    if (min == 0 && (max == 6 || max >= FLT_MAX)) return json_pack("{ss}", "op", max == 6 ? "relu6" : "relu");
    return json_pack("{ss so* so*}", "op", "clip", "min", min < -FLT_MAX ? NULL : real_json(min > max ? max : min),
                     "max", max > FLT_MAX ? NULL : real_json(max));
}

static bool clip_by_tensors(struct conversion *c) {
    const char *result = input_part(c, 0);
    for (int i = 1; i <= 2; i++)
        if (has_input(c, i)) result = part(c, binary_layer(i == 1 ? "max" : "min", result, input_part(c, i)));
    return give_output(c, 0, result);
}

bool convert_clip(struct conversion *c) {
    if (is_plain(c, 0) || is_computed(c, 1) || is_computed(c, 2)) return clip_by_tensors(c);
    double min = real_attribute(c, "min", -INFINITY), max = real_attribute(c, "max", INFINITY);
    return (!has_input(c, 1) || read_real(c, 1, &min)) && (!has_input(c, 2) || read_real(c, 2, &max)) &&
           emit_last(c, clip_layer(min, max));
}

bool convert_unit_clip(struct conversion *c) {
    return emit_last(c, clip_layer(is_variant(c, "signed") ? -1 : 0, 1));
}

/* Whether it is between one tensor and single numbers. */
static bool is_clip(const struct conversion *c) {
    int computed = 0;
    bool has_list = false;
    for (int i = 0; i < input_count(c); i++) {
        struct tensor given = operand(c, i);
        computed += is_computed(c, i);
        has_list |= given.values && shape_count(&given.shape) != 1;
    }
    return computed == 1 && !has_list && !is_plain(c, 0);
}

/* A bound may have more axes than the tensor, and the result then has as many. */
bool convert_extreme(struct conversion *c) {
    if (!is_clip(c)) return convert_arithmetic(c);
    bool raises = is_variant(c, "max");
    double bound = raises ? -INFINITY : INFINITY;
    struct shape shape = {0};
    int tensor = 0;
    for (int i = 0; i < input_count(c); i++) {
        struct tensor given = operand(c, i);
        double own = bound;
        if (!given.values) tensor = i;
        if (given.values && !read_real(c, i, &own)) return false;
        if (isnan(own) || (raises ? own > bound : own < bound)) bound = own;
        (void)broadcast_shapes(&shape, &given.shape, &shape);
    }
    json_t *layer = raises ? clip_layer(bound, INFINITY) : clip_layer(-INFINITY, bound);
    return emit_last(c, layer) && set_in(c->graph, layer, "inputs", json_pack("[O]", value_name(c, tensor))) &&
           (shape.rank == operand(c, tensor).shape.rank || emit(c, reshape_layer(&shape)));
}

/* NULL for an activation that has none. */
static json_t *alpha_json(const struct conversion *c) {
    static const struct {
        const char *op;
        float alpha;
    } defaults[] = {{"leaky_relu", 0.01F}, {"hard_sigmoid", 0.2F}, {"elu", 1}};
    for (int i = 0; i < COUNT_OF(defaults); i++)
        if (is_variant(c, defaults[i].op)) return real_json(real_attribute(c, "alpha", defaults[i].alpha));
    return NULL;
}

bool convert_activation(struct conversion *c) {
    json_t *beta = is_variant(c, "hard_sigmoid") ? attribute(c, "beta") : NULL;
    return emit_last(c, json_pack("{ss so* sO*}", "op", c->entry->word, "alpha", alpha_json(c), "beta", beta));
}

bool convert_gelu(struct conversion *c) {
    bool uses_tanh = is_tflite(c) ? integer_attribute(c, "approximate", 0) : has_text(c, "approximate", "tanh");
    return emit_last(c, json_pack("{ss}", "op", uses_tanh ? "gelu_tanh" : "gelu"));
}

bool convert_selu(struct conversion *c) {
    if (!attribute(c, "alpha") && !attribute(c, "gamma")) return emit(c, json_pack("{ss}", "op", "selu"));
    return emit(c, json_pack("{ss so}", "op", "elu", "alpha", real_json(real_attribute(c, "alpha", 1.67326324F)))) &&
           emit(c, json_pack("{ss so}", "op", "mul", "value", real_json(real_attribute(c, "gamma", 1.05070099F))));
}

bool convert_mean(struct conversion *c) {
    const char *sum = input_part(c, 0);
    for (int i = 1; i < input_count(c); i++) sum = part(c, binary_layer("add", sum, input_part(c, i)));
    return emit(c, value_layer("div", sum, input_count(c)));
}

bool convert_infinity_test(struct conversion *c) {
    bool positive = integer_attribute(c, "detect_positive", 1), negative = integer_attribute(c, "detect_negative", 1);
    const char *input = input_part(c, 0);
    json_t *layer = positive && negative ? unary_layer("is_inf", input)
                    : positive           ? value_layer("greater", input, FLT_MAX)
                                         : value_layer("less", input, negative ? -FLT_MAX : -INFINITY);
    return emit(c, layer) && note_type(c, output_name(c, 0), TYPE_BOOL);
}

/* It flips the bits that the model's own type has. */
bool convert_bitwise_not(struct conversion *c) {
    enum type type = operand(c, 0).type;
    if (type == TYPE_UINT32 || type == TYPE_UINT64) return REFUSE(c->error, "its result would not fit int32");
    return emit(c, value_layer("bitwise_xor", input_part(c, 0), type_least(type) ? -1 : type_most(type)));
}

/* TFLite's older SELECT also takes a flat condition for the first axis. */
bool convert_where(struct conversion *c) {
    struct shape rows = operand(c, 0).shape;
    bool picks_rows = is_variant(c, "select") && rows.rank == 1 && operand(c, 1).shape.rank > 1;
    if (has_only_constants(c) && !is_quantised(c) && !picks_rows) return fold_choice(c);
    for (; picks_rows && rows.rank < operand(c, 1).shape.rank; rows.rank++) rows.sizes[rows.rank] = 1;
    const char *condition = reshaped(c, input_part(c, 0), rows), *chosen = input_part(c, 1);
    return emit_last(c, json_pack("{ss s[sss]}", "op", "where", "inputs", condition, chosen, input_part(c, 2)));
}

/* One bias for each channel, after one factor for all. */
bool convert_image_scaler(struct conversion *c) {
    json_t *biases = json_array();
    for (size_t i = 0; i < json_array_size(attribute(c, "bias")); i++)
        biases = appended(biases, json_pack("[[O]]", json_array_get(attribute(c, "bias"), i)));
    const char *scaled = part(c, value_layer("mul", input_part(c, 0), real_attribute(c, "scale", 1)));
    return emit(c, with_key(unary_layer("add", scaled), "value", biases));
}

/* Each span of opsets has its own way to ask for training: `is_test` left at 0, more outputs, or `training_mode`. */
bool check_batch_norm(const struct conversion *c) {
    bool trains =
        integer_attribute(c, "training_mode", 0) || (c->graph->opset < 7 && !integer_attribute(c, "is_test", 0));
    for (size_t i = 1; i < count_at(c->node, "outputs"); i++) trains |= *name_at(c->node, "outputs", i) != 0;
    return !trains || REFUSE(c->error, "training mode is not supported; export the model for inference");
}

bool convert_batch_norm(struct conversion *c) {
    static const char *const keys[] = {"scale", "bias", "mean", "variance"};
    json_t *layer = json_pack("{ss so}", "op", "batch_norm", "epsilon", real_json(real_attribute(c, "epsilon", 1e-5F)));
    bool ok = emit(c, layer);
    for (int i = 0; ok && i < COUNT_OF(keys); i++) ok = set_file(c, layer, keys[i], i + 1, false, NULL);
    return ok;
}

static bool widens_bytes(const struct conversion *c) {
    return is_variant(c, "softmax") && operand(c, 0).type == TYPE_INT8 && same_word(declared_type_name(c), "int16");
}

/* From bytes, TFLite's kernels fill the output's whole range, whatever that is said to hold. */
static bool check_probabilities(const struct conversion *c) {
    enum type type = widens_bytes(c) ? TYPE_INT16 : operand(c, 0).type;
    struct element_type output = element_type_of(quantization_of(c, OUTPUT), type);
    int steps = 1 << (widens_bytes(c) ? 16 : 8);
    return !is_tflite(c) || !quantization_of(c, OUTPUT) || operand(c, 0).type == TYPE_INT16 ||
           !is_variant(c, "softmax") ||
           (fabsf((float)steps * output.scale - 1) < 1e-3F && output.zero_point == type_least(type)) ||
           REFUSE(c->error, "its output needs a scale of 1/%d, and the least value as its zero point", steps);
}

/* Before opset 13, ONNX takes all axes from `axis` on as one. */
bool convert_softmax(struct conversion *c) {
    struct shape shape = operand(c, 0).shape;
    bool is_old = !is_tflite(c) && c->graph->opset < 13;
    int axis = 0;
    if (!check_probabilities(c) || !check_axis(c, integer_attribute(c, "axis", is_old ? 1 : -1), shape.rank, &axis))
        return false;
    bool joins = is_old && axis < shape.rank - 1;
    return (!joins || emit(c, reshape_layer(&(struct shape){2, {-1, shape_stride(&shape, axis - 1)}}))) &&
           emit_last(c, json_pack("{ss si sO* ss*}", "op", c->entry->word, "axis", joins ? 1 : axis, "beta",
                                  attribute(c, "beta"), "output_dtype", widens_bytes(c) ? "int16" : NULL)) &&
           (!joins || emit(c, reshape_layer(&shape)));
}
