/* Constants, the user's own functions, and the elementwise layers of a convolutional network. */
#include "base/arith.h"
#include "front/network/op.h"
#include "graph/composites/wide.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bool read_constant(struct op_reader *op) {
    int type = TYPE_FLOAT32;
    if (!read_choice(&op->keys, KEY_DTYPE, type_words, &type)) return false;
    struct element_type element_type = {.type = (enum type)type};
    op->result = read_output_scale(op, &element_type) ? read_constant_value(op, KEY_VALUE, element_type) : NO_VALUE;
    if (op->result == NO_VALUE) return false;
    struct shape *shape = &op->builder.graph->values[op->result].shape;
    *shape = at_least_1d(*shape);
    return !op->keys.values[KEY_SHAPE] || read_new_shape(op, shape);
}

enum { SCALE, BIAS, MEAN, VARIANCE, STATISTICS };

static bool read_statistics(struct op_reader *op, int64_t channels, struct tensor tensors[STATISTICS]) {
    static const enum key keys[] = {KEY_SCALE, KEY_BIAS, KEY_MEAN, KEY_VARIANCE};
    for (int i = 0; i < STATISTICS; i++) {
        if (i < MEAN && !op->keys.values[keys[i]]) continue;
        if (!require(op, keys[i]) || !read_tensor(&op->keys, keys[i], TYPE_FLOAT32, &tensors[i])) return false;
        if (shape_count(&tensors[i].shape) != channels)
            return REFUSE_SHAPES_AT(op, keys[i], "needs %" PRId64 " values, one for each channel; the shape is %s",
                                    channels, shape_phrase(&tensors[i].shape).text);
    }
    return true;
}

/* The factors take the variances' place, and the shifts that of the means. */
static bool fold_statistics(struct op_reader *op, int64_t channels, float epsilon, struct tensor tensors[STATISTICS]) {
    const float *scales = tensors[SCALE].values, *biases = tensors[BIAS].values;
    float *factors = tensors[VARIANCE].values, *shifts = tensors[MEAN].values;
    for (int64_t c = 0; c < channels; c++) {
        double factor = (scales ? scales[c] : 1) / sqrt((double)factors[c] + epsilon);
        shifts[c] = (float)((biases ? biases[c] : 0) - shifts[c] * factor);
        factors[c] = (float)factor;
        if (!isfinite(factors[c]) || !isfinite(shifts[c]))
            return REFUSE_KEY(&op->keys, KEY_VARIANCE, "value %" PRId64 ", with epsilon, must be above 0", c);
    }
    return true;
}

/* It takes the numbers. */
static int build_per_channel(struct op_reader *op, struct tensor *tensor) {
    struct value input = result_value(op);
    struct tensor taken = {{1, {shape_count(&tensor->shape)}}, TYPE_FLOAT32, tensor->values};
    tensor->values = NULL;
    align_with_channels(op, &input.shape, &taken.shape);
    return build_constant(&op->builder, taken, input.element_type);
}

static bool apply_statistics(struct op_reader *op, struct tensor tensors[STATISTICS]) {
    int factors = build_per_channel(op, &tensors[VARIANCE]), shifts = build_per_channel(op, &tensors[MEAN]);
    return give(op, build_scale_and_shift(&op->builder, op->result, factors, shifts, &op->keys.layer->activation));
}

static bool read_batch_norm(struct op_reader *op) {
    struct value input = result_value(op);
    const json_t *given = op->keys.values[KEY_EPSILON];
    int64_t channels = input.shape.sizes[channel_axis(op, input.shape.rank)];
    float epsilon = op_defaults(op)->epsilon;
    struct tensor tensors[STATISTICS] = {0};
    bool ok = (input.element_type.type == TYPE_FLOAT32 ||
               REFUSE(op->keys.error, "a batch norm takes floats; dequantize first")) &&
              read_activation(&op->keys) && (!given || read_float(&op->keys, KEY_EPSILON, given, &epsilon)) &&
              spend_bytes(&op->builder, 2 * channels * (int64_t)sizeof(float)) &&
              read_statistics(op, channels, tensors) && fold_statistics(op, channels, epsilon, tensors) &&
              apply_statistics(op, tensors);
    for (int i = 0; i < STATISTICS; i++) free(tensors[i].values);
    return ok;
}

/* An op such as "leaky_relu" has the activation's parameters among its own keys. */
static bool read_named_activation(struct op_reader *op) {
    json_t **values = op->keys.values;
    json_t *object = json_pack("{sO sO* sO* sO* sO*}", "type", values[KEY_OP], "alpha", values[KEY_ALPHA], "beta",
                               values[KEY_BETA], "min", values[KEY_MIN], "max", values[KEY_MAX]);
    values[KEY_ACTIVATION] = object;
    bool ok = (object || OUT_OF_MEMORY(op->keys.error)) && read_activation(&op->keys);
    json_decref(object);
    return ok;
}

static bool check_scales(struct op_reader *op, const struct element_type *input, const struct element_type *output) {
    if (input->type == TYPE_INT32) return REFUSE(op->keys.error, "the input is raw int32 sums; dequantize them first");
    return input->type == TYPE_FLOAT32 || (input->scale > 0 && output->scale > 0) ||
           REFUSE_KEY(&op->keys, KEY_QUANTIZATION, "the input has no scale; give it one");
}

static bool read_activation_op(struct op_reader *op) {
    struct value input = result_value(op);
    struct element_type output = input.element_type;
    if (!(op->variant ? read_named_activation(op) : require(op, KEY_ACTIVATION) && read_activation(&op->keys)) ||
        !read_output_scale(op, &output))
        return false;
    struct expr expr = expr_of_activation(&op->keys.layer->activation);
    if (is_identity(&expr)) return convert_result(op, output);
    return check_scales(op, &input.element_type, &output) &&
           give(op, output.type == TYPE_INT16
                        ? build_wide_activation(&op->builder, op->result, &op->keys.layer->activation, output)
                        : build_elementwise(&op->builder, &expr, op->result, NO_VALUE, output));
}

/* ONNX says at each reading what the integers stand for, so a dequantize may overrule its input. */
static bool overrule_element_type(struct op_reader *op) {
    struct value input = result_value(op);
    struct element_type element_type = input.element_type;
    if (!read_scale_of(&op->keys, "input", &element_type)) return false;
    if (input.element_type.scale == 0) op->builder.graph->values[op->result].element_type = element_type;
    return input.element_type.scale == 0 || same_element_type(&element_type, &input.element_type) ||
           give(op, build_reinterpret(&op->builder, op->result, element_type));
}

static bool read_conversion(struct op_reader *op) {
    int type = op->variant ? TYPE_INT8 : TYPE_FLOAT32;
    if (!read_choice(&op->keys, KEY_OUTPUT_DTYPE, type_words, &type) || !overrule_element_type(op)) return false;
    if (!op->variant) return convert_result(op, (struct element_type){0});
    struct element_type output = {.type = (enum type)type};
    if (type_bytes(output.type) > 2) return REFUSE_KEY(&op->keys, KEY_OUTPUT_DTYPE, "use int8, uint8 or int16");
    bool is_raw = result_value(op).element_type.type == TYPE_INT32;
    return read_output_scale(op, &output) && (!is_raw || convert_result(op, (struct element_type){0})) &&
           convert_result(op, output);
}

static bool read_softmax(struct op_reader *op) {
    struct value input = result_value(op);
    const json_t *beta = op->keys.values[KEY_BETA];
    struct softmax softmax = {.axis = -1, .beta = 1};
    struct element_type output = {0};
    if (input.element_type.type != TYPE_FLOAT32)
        output = (struct element_type){input.element_type.type, 1.0F / 256, type_least(input.element_type.type)};
    bool is_wide = output.type == TYPE_INT16;
    int type = (int)output.type;
    if (!read_choice(&op->keys, KEY_OUTPUT_DTYPE, type_words, &type)) return false;
    if (type != (int)output.type && (output.type != TYPE_INT8 || type != TYPE_INT16))
        return REFUSE_KEY(&op->keys, KEY_OUTPUT_DTYPE, "it is the input's, or int16 for int8");
    if (type == TYPE_INT16)
        output = (struct element_type){TYPE_INT16, is_wide ? 0x1p-15F : 0x1p-16F, is_wide ? 0 : INT16_MIN};
    if (!read_axis(op, input.shape.rank, &softmax.axis) ||
        (beta && !read_float(&op->keys, KEY_BETA, beta, &softmax.beta)) || !read_output_scale(op, &output))
        return false;
    return (softmax.beta > 0 || REFUSE_KEY(&op->keys, KEY_BETA, "must be above 0")) &&
           check_scales(op, &input.element_type, &output) &&
           give(op, (is_wide ? build_wide_softmax : build_softmax)(&op->builder, op->result, softmax, output));
}

static bool read_external(struct op_reader *op) {
    const json_t *function = op->keys.values[KEY_FUNCTION];
    struct value result = result_value(op);
    int type = (int)result.element_type.type;
    if (op->keys.values[KEY_SHAPE])
        result.shape.rank = (int)min64((int64_t)json_array_size(op->keys.values[KEY_SHAPE]), MAX_RANK);
    if (!require(op, KEY_FUNCTION) || !read_list(op, KEY_SHAPE, result.shape.rank, 1, result.shape.sizes) ||
        !read_choice(&op->keys, KEY_OUTPUT_DTYPE, type_words, &type))
        return false;
    const char *fault = json_is_string(function) ? identifier_fault(json_string_value(function)) : "is not a string";
    if (fault) return REFUSE_KEY(&op->keys, KEY_FUNCTION, "%s %s", quote(function).text, fault);
    result.element_type = plain_type((enum type)type);
    return read_output_scale(op, &result.element_type) &&
           give(op, build_external(&op->builder, json_string_value(function), (struct ids){op->input_count, op->inputs},
                                   result));
}

const struct spec_op element_ops[] = {
    {"external",
     read_external,
     MAX_OPERANDS,
     {KEY_FUNCTION, KEY_SHAPE, KEY_OUTPUT_DTYPE, KEY_QUANTIZATION},
     .takes_scalars = true},
    {"constant", read_constant, 0, .keys = {KEY_VALUE, KEY_SHAPE, KEY_QUANTIZATION}},
    {"batch_norm", read_batch_norm, 1,
     .keys = {KEY_SCALE, KEY_BIAS, KEY_MEAN, KEY_VARIANCE, KEY_EPSILON, KEY_ACTIVATION}},
    {"activation", read_activation_op, 1, {KEY_ACTIVATION, KEY_QUANTIZATION}, false, true},
    {"quantize", read_conversion, 1, {KEY_OUTPUT_DTYPE, KEY_QUANTIZATION}, true, true},
    {"dequantize", read_conversion, 1, {KEY_QUANTIZATION}, false, true},
    {"softmax", read_softmax, 1, .keys = {KEY_AXIS, KEY_BETA, KEY_OUTPUT_DTYPE, KEY_QUANTIZATION}},
    {0},
};

const struct spec_op activation_op = {
    "", read_activation_op, 1, {KEY_ALPHA, KEY_BETA, KEY_MIN, KEY_MAX, KEY_QUANTIZATION}, true, true};
