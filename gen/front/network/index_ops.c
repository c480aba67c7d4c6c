/* The ops that pick elements by their indices, or put them there. */
#include "front/network/op.h"
#include "graph/composites/indexing.h"

#include <math.h>

enum indexing { ALONG_AXIS, BY_ELEMENTS, BY_COORDINATES };

static bool read_gather(struct op_reader *op) {
    struct builder *b = &op->builder;
    const json_t *given = op->keys.values[KEY_BATCH_DIMS];
    int axis = 0;
    int64_t batch_axes = 0;
    if (!read_axis(op, result_value(op).shape.rank, &axis) ||
        (given && !read_whole_number(&op->keys, KEY_BATCH_DIMS, given, 0, &batch_axes)))
        return false;
    int indices = read_second_operand(op, TYPE_INT32);
    if (op->variant == BY_ELEMENTS) return give(op, build_element_gather(b, op->result, indices, axis));
    return give(op, op->variant == ALONG_AXIS ? build_gather(b, op->result, indices, axis, (int)batch_axes)
                                              : build_nd_gather(b, op->result, indices, (int)batch_axes));
}

static bool read_scatter(struct op_reader *op) {
    static const struct word modes[] = {{"none", SCALAR_NONE},  {"add", SCALAR_ADD},     {"mul", SCALAR_MUL},
                                        {"max", SCALAR_LARGER}, {"min", SCALAR_SMALLER}, {NULL, 0}};
    struct value input = result_value(op);
    int axis = 0, mode = SCALAR_NONE;
    if (!require_inputs(op, 3) || !read_axis(op, input.shape.rank, &axis) ||
        !read_choice(&op->keys, KEY_MODE, modes, &mode))
        return false;
    if (input.element_type.scale > 0 && !is_plain_integer(&input.element_type) &&
        (mode == SCALAR_ADD || mode == SCALAR_MUL))
        return REFUSE_KEY(&op->keys, KEY_MODE, "takes no integers with a scale; dequantize them first");
    op->inputs[2] = build_joinable(&op->builder, op->inputs[2], input.element_type);
    return give(op, op->variant == BY_ELEMENTS
                        ? build_element_scatter(&op->builder, op->inputs, axis, (enum scalar_op)mode)
                        : build_nd_scatter(&op->builder, op->inputs, (enum scalar_op)mode));
}

static bool read_tile(struct op_reader *op) {
    int64_t repeats[MAX_RANK] = {0};
    return require(op, KEY_REPEATS) && read_list(op, KEY_REPEATS, result_value(op).shape.rank, 1, repeats) &&
           give(op, build_tiling(&op->builder, op->result, repeats));
}

static bool read_suppression(struct op_reader *op) {
    struct lines lines = {LINES_SUPPRESS, .inner = 1, .least_score = -INFINITY, .most_overlap = 0.5F};
    if (!require_inputs(op, 2) || !require(op, KEY_K) || !read_count(&op->keys, KEY_K, &lines.count) ||
        !read_real_key(op, KEY_MIN, &lines.least_score) || !read_real_key(op, KEY_MAX, &lines.most_overlap))
        return false;
    struct shape boxes = input_value(op, 0).shape, scores = input_value(op, 1).shape;
    if (scores.rank == 0 || boxes.sizes[--boxes.rank] != 4 || !same_shape(&boxes, &scores))
        return REFUSE_SHAPES_AT(op, KEY_INPUTS, "it takes boxes of 4 corners, and a score for each");
    lines.length = scores.sizes[scores.rank - 1];
    lines.outer = shape_count(&scores) / lines.length;
    scores.sizes[scores.rank - 1] = lines.count;
    for (int i = 0; i < 2; i++) op->inputs[i] = build_floats(&op->builder, op->inputs[i]);
    return give(op, build_lines(&op->builder, lines, (struct ids){2, op->inputs}, scores));
}

const struct spec_op index_ops[] = {
    {"gather", read_gather, 2, {KEY_VALUE, KEY_AXIS, KEY_BATCH_DIMS}, .variant = ALONG_AXIS},
    {"gather_elements", read_gather, 2, {KEY_VALUE, KEY_AXIS}, .variant = BY_ELEMENTS},
    {"gather_nd", read_gather, 2, {KEY_VALUE, KEY_BATCH_DIMS}, .variant = BY_COORDINATES},
    {"scatter_elements", read_scatter, 3, {KEY_AXIS, KEY_MODE}, .variant = BY_ELEMENTS},
    {"scatter_nd", read_scatter, 3, {KEY_MODE}, .variant = BY_COORDINATES},
    {"tile", read_tile, 1, .keys = {KEY_REPEATS}},
    {"non_max_suppression", read_suppression, 2, .keys = {KEY_K, KEY_MIN, KEY_MAX}},
    {0},
};
