/* The ops that are products of matrices, and have no weights to pack. */
#include "front/network/op.h"
#include "graph/composites/products.h"

static bool read_matmul(struct op_reader *op) {
    struct builder *b = &op->builder;
    struct element_type output = result_value(op).element_type;
    if (!read_output_scale(op, &output)) return false;
    return give(op, build_typed_product(b, op->result, read_second_operand(op, TYPE_FLOAT32), output));
}

static bool read_dft(struct op_reader *op) {
    enum { FORWARD, ONE_SIDED, INVERSE };
    static const struct word modes[] = {{"forward", FORWARD}, {"onesided", ONE_SIDED}, {"inverse", INVERSE}, {NULL, 0}};
    struct shape shape = result_value(op).shape;
    int mode = FORWARD;
    if (shape.rank < 2 || shape.sizes[shape.rank - 1] > 2)
        return REFUSE(op->keys.error,
                      "the input is %s; its last axis must hold a real part, or that and an imaginary one",
                      shape_phrase(&shape).text);
    struct fourier fourier = {.length = shape.sizes[shape.rank - 2]};
    if (!read_count(&op->keys, KEY_K, &fourier.length) || !read_choice(&op->keys, KEY_MODE, modes, &mode)) return false;
    fourier.bins = mode == ONE_SIDED ? fourier.length / 2 + 1 : fourier.length;
    fourier.is_inverse = mode == INVERSE;
    return give(op, build_fourier(&op->builder, build_floats(&op->builder, op->result), &fourier));
}

const struct spec_op product_ops[] = {
    {"matmul", read_matmul, 2, .keys = {KEY_VALUE, KEY_QUANTIZATION}},
    {"dft", read_dft, 1, .keys = {KEY_K, KEY_MODE}},
    {0},
};
