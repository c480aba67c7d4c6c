/* The scalar ops that are no activations, and the ops that choose between elements or change their type. */
#include "front/network/op.h"

static bool read_unary(struct op_reader *op) {
    struct element_type output = result_value(op).element_type;
    return read_output_scale(op, &output) &&
           give(op, build_scalar_op(&op->builder, (enum scalar_op)op->variant, op->inputs, output));
}

/* A "value" is of the first input's type if that and the result are plain integers, and else a float. */
static bool read_binary(struct op_reader *op) {
    struct builder *b = &op->builder;
    struct value first = input_value(op, 0);
    struct element_type output = first.element_type;
    if (!read_activation(&op->keys) || !read_output_scale(op, &output)) return false;
    const struct activation *activation = &op->keys.layer->activation;
    int operands[] = {op->inputs[0], read_second_operand(op, is_plain_integer(&output) ? output.type : TYPE_FLOAT32)};
    if (b->failed) return false;
    if (op->variant == SCALAR_PRELU && op->input_count == 1)
        align_with_channels(op, &first.shape, &b->graph->values[operands[1]].shape);
    if (activation->op == SCALAR_NONE)
        return give(op, build_scalar_op(b, (enum scalar_op)op->variant, operands, output));
    struct expr expr = expr_of_op((enum scalar_op)op->variant);
    append_activation(&expr, activation);
    return give(op, build_arithmetic(b, &expr, operands[0], operands[1], output));
}

static bool read_where(struct op_reader *op) {
    if (!require_inputs(op, 3)) return false;
    struct element_type output = input_value(op, 1).element_type;
    if (!read_output_scale(op, &output)) return false;
    for (int i = 1; i < 3; i++) op->inputs[i] = build_joinable(&op->builder, op->inputs[i], output);
    return give(op, build_where(&op->builder, op->inputs[0], op->inputs[1], op->inputs[2]));
}

static bool read_cast(struct op_reader *op) {
    int type = TYPE_FLOAT32;
    return require(op, KEY_OUTPUT_DTYPE) && read_choice(&op->keys, KEY_OUTPUT_DTYPE, type_words, &type) &&
           give(op, build_cast(&op->builder, op->result, (enum type)type));
}

#define ARITHMETIC                                                                                                     \
    read_binary, 2, {                                                                                                  \
        KEY_VALUE, KEY_ACTIVATION, KEY_QUANTIZATION                                                                    \
    }

const struct spec_op math_ops[] = {
    {"add", ARITHMETIC, SCALAR_ADD, true},
    {"sub", ARITHMETIC, SCALAR_SUB, true},
    {"mul", ARITHMETIC, SCALAR_MUL, true},
    {"div", ARITHMETIC, SCALAR_DIV, true},
    {"prelu", ARITHMETIC, SCALAR_PRELU, true},
    {"where", read_where, 3, {KEY_QUANTIZATION}, .takes_scalars = true},
    {"cast", read_cast, 1, {KEY_OUTPUT_DTYPE}, .takes_scalars = true},
    {0},
};

const struct spec_op unary_op = {"", read_unary, 1, {KEY_QUANTIZATION}, .takes_scalars = true};
const struct spec_op binary_op = {"", read_binary, 2, {KEY_VALUE, KEY_QUANTIZATION}, .takes_scalars = true};
