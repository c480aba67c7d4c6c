/* The ops that rearrange a tensor, cut it up or join it. */
#include "base/arith.h"
#include "front/network/op.h"

#include <inttypes.h>

static bool read_reshape(struct op_reader *op) {
    struct shape shape = result_value(op).shape;
    return read_new_shape(op, &shape) && reshape_result(op, shape);
}

static bool read_flatten(struct op_reader *op) {
    struct shape shape = result_value(op).shape;
    int axis = shape.rank > 1;
    if (!read_axis(op, shape.rank, &axis)) return false;
    int64_t row = shape_stride(&shape, axis - 1);
    return reshape_result(op, (struct shape){2, {shape_count(&shape) / row, row}});
}

static bool read_squeeze(struct op_reader *op) {
    struct shape given = result_value(op).shape, shape = {0};
    bool only_one = op->keys.values[KEY_AXIS] != NULL;
    int axis = 0;
    if (!read_axis(op, given.rank, &axis)) return false;
    if (only_one && given.sizes[axis] != 1)
        return REFUSE_KEY(&op->keys, KEY_AXIS, "the input is %s, whose axis %d is not of size 1",
                          shape_phrase(&given).text, axis);
    for (int i = 0; i < given.rank; i++)
        if (only_one ? i != axis : given.sizes[i] != 1) shape.sizes[shape.rank++] = given.sizes[i];
    return reshape_result(op, at_least_1d(shape));
}

static bool read_transpose(struct op_reader *op) {
    int rank = result_value(op).shape.rank, order[MAX_RANK] = {0};
    int64_t given[MAX_RANK] = {0};
    unsigned seen = 0;
    if (!require(op, KEY_ORDER) || !read_list(op, KEY_ORDER, rank, 0, given)) return false;
    for (int i = 0; i < rank; i++) {
        order[i] = (int)min64(given[i], rank);
        seen |= 1U << order[i];
    }
    if (seen == (1U << rank) - 1) return give(op, build_transpose(&op->builder, op->result, order));
    return REFUSE_KEY(&op->keys, KEY_ORDER, "%s must have each axis from 0 to %d once",
                      quote(op->keys.values[KEY_ORDER]).text, rank - 1);
}

static bool read_slice(struct op_reader *op) {
    int rank = result_value(op).shape.rank;
    struct slice slice = {.steps = {1, 1, 1, 1, 1, 1, 1, 1}};
    int64_t ends[MAX_RANK];
    if (!read_list(op, KEY_STEPS, rank, INT32_MIN, slice.steps)) return false;
    for (int i = 0; i < MAX_RANK; i++) {
        slice.starts[i] = slice.steps[i] < 0 ? -1 : 0;
        ends[i] = slice.steps[i] < 0 ? INT32_MIN : INT32_MAX;
    }
    return read_list(op, KEY_STARTS, rank, INT32_MIN, slice.starts) && read_list(op, KEY_ENDS, rank, INT32_MIN, ends) &&
           give(op, build_slice(&op->builder, op->result, slice, ends));
}

/* A split's result is its last piece. */
static bool give_pieces(struct op_reader *op, int first, int count) {
    int pieces[MAX_IO] = {0};
    for (int i = 0; i < count; i++) pieces[i] = first + i;
    return give_several(op, pieces, count) && give(op, first + count - 1);
}

static bool read_split(struct op_reader *op) {
    struct value input = result_value(op);
    const json_t *names = op->keys.values[KEY_OUTPUTS];
    int axis = channel_axis(op, input.shape.rank);
    size_t count = json_array_size(names);
    if (count < 1 || count > MAX_IO)
        return REFUSE_KEY(&op->keys, KEY_OUTPUTS, "give a name for each piece, up to %d", MAX_IO);
    if (!read_axis(op, input.shape.rank, &axis)) return false;
    int64_t sizes[MAX_IO], total = 0;
    for (size_t i = 0; i < count; i++) sizes[i] = input.shape.sizes[axis] / (int64_t)count;
    if (!read_list(op, KEY_SIZES, (int)count, 1, sizes)) return false;
    for (size_t i = 0; i < count; i++) total += sizes[i];
    if (total != input.shape.sizes[axis])
        return REFUSE_SHAPES_AT(op, KEY_SIZES, "the pieces must add up to %" PRId64 ", the size of axis %d",
                                input.shape.sizes[axis], axis);
    return give_pieces(op, build_split(&op->builder, op->result, axis, (int)count, sizes), (int)count);
}

static bool read_concat(struct op_reader *op) {
    struct value first = input_value(op, 0);
    int axis = channel_axis(op, first.shape.rank);
    if (!read_axis(op, first.shape.rank, &axis) || !read_output_scale(op, &first.element_type)) return false;
    for (int i = 0; i < op->input_count; i++)
        op->inputs[i] = build_joinable(&op->builder, op->inputs[i], first.element_type);
    return give(op, build_concat(&op->builder, (struct ids){op->input_count, op->inputs}, axis));
}

static bool read_pixel_shuffle(struct op_reader *op) {
    static const struct word modes[] = {{"crd", false}, {"dcr", true}, {NULL, 0}};
    struct shape given = result_value(op).shape;
    int blocks_first = op_defaults(op)->blocks_first;
    int64_t factor = 1;
    if (!require(op, KEY_FACTOR) || !read_count(&op->keys, KEY_FACTOR, &factor) ||
        !read_choice(&op->keys, KEY_MODE, modes, &blocks_first))
        return false;
    if (given.rank != 4 || given.sizes[channel_axis(op, 4)] % (factor * factor) != 0)
        return REFUSE_SHAPES_AT(op, KEY_FACTOR, "the input, %s, must be 2-D with a multiple of %" PRId64 " channels",
                                shape_phrase(&given).text, factor * factor);
    return give(op, build_pixel_shuffle(&op->builder, op->result, factor, op->keys.layer->channels_last, blocks_first));
}

const struct spec_op shape_ops[] = {
    {"reshape", read_reshape, 1, {KEY_SHAPE}, .takes_scalars = true},
    {"flatten", read_flatten, 1, .keys = {KEY_AXIS}},
    {"squeeze", read_squeeze, 1, .keys = {KEY_AXIS}},
    {"transpose", read_transpose, 1, .keys = {KEY_ORDER}},
    {"slice", read_slice, 1, .keys = {KEY_STARTS, KEY_ENDS, KEY_STEPS}},
    {"split", read_split, 1, .keys = {KEY_AXIS, KEY_SIZES, KEY_OUTPUTS}},
    {"concat", read_concat, ANY_NUMBER, .keys = {KEY_AXIS, KEY_QUANTIZATION}},
    {"pixel_shuffle", read_pixel_shuffle, 1, .keys = {KEY_FACTOR, KEY_MODE}},
    {0},
};
