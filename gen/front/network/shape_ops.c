/* The ops that rearrange a tensor, cut it up or join it. */
#include "base/arith.h"
#include "front/network/op.h"

#include <inttypes.h>

bool read_new_shape(struct op_reader *op, struct shape *shape) {
    const json_t *list = op->keys.values[KEY_SHAPE];
    struct shape given = *shape;
    if (!json_is_array(list) || json_array_size(list) > MAX_RANK)
        return REFUSE_KEY(&op->keys, KEY_SHAPE, "give a list of up to %d sizes", MAX_RANK);
    shape->rank = (int)json_array_size(list);
    return read_list(op, KEY_SHAPE, shape->rank, -1, shape->sizes) &&
           (fill_open_size(shape, shape_count(&given)) ||
            REFUSE_SHAPES_AT(op, KEY_SHAPE, "%s cannot hold the input, %s; one size may be -1", quote(list).text,
                             shape_phrase(&given).text));
}

bool read_reshape(struct op_reader *op) {
    struct shape shape = result_value(op).shape;
    return read_new_shape(op, &shape) && reshape_result(op, shape);
}

bool read_flatten(struct op_reader *op) {
    struct shape shape = result_value(op).shape;
    int axis = shape.rank > 1;
    if (!read_axis(op, shape.rank, &axis)) return false;
    int64_t row = shape_stride(&shape, axis - 1);
    return reshape_result(op, (struct shape){2, {shape_count(&shape) / row, row}});
}

bool read_squeeze(struct op_reader *op) {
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

bool read_transpose(struct op_reader *op) {
    int rank = result_value(op).shape.rank, order[MAX_RANK] = {0};
    int64_t given[MAX_RANK] = {0};
    unsigned seen = 0;
    if (!require(op, KEY_ORDER) || !read_list(op, KEY_ORDER, rank, 0, given)) return false;
    for (int i = 0; i < rank; i++) {
        order[i] = (int)min64(given[i], rank);
        seen |= 1U << order[i];
    }
    if (seen == (1U << rank) - 1) return transpose_result(op, order);
    return REFUSE_KEY(&op->keys, KEY_ORDER, "%s must have each axis from 0 to %d once",
                      quote(op->keys.values[KEY_ORDER]).text, rank - 1);
}

bool read_slice(struct op_reader *op) {
    struct value input = result_value(op);
    struct node node = {.kind = NODE_SLICE};
    struct shape shape = input.shape;
    int64_t ends[MAX_RANK];
    for (int i = 0; i < shape.rank; i++) node.steps[i] = 1;
    if (!read_list(op, KEY_STEPS, shape.rank, INT32_MIN, node.steps)) return false;
    for (int i = 0; i < shape.rank; i++) {
        node.starts[i] = node.steps[i] < 0 ? -1 : 0;
        ends[i] = node.steps[i] < 0 ? INT32_MIN : INT32_MAX;
    }
    if (!read_list(op, KEY_STARTS, shape.rank, INT32_MIN, node.starts) ||
        !read_list(op, KEY_ENDS, shape.rank, INT32_MIN, ends))
        return false;
    for (int i = 0; i < shape.rank; i++) {
        shape.sizes[i] = slice_length(input.shape.sizes[i], &node.starts[i], ends[i], node.steps[i]);
        if (shape.sizes[i] == 0)
            return REFUSE_SHAPES(op, "the slice is empty along axis %d of %s", i, shape_phrase(&input.shape).text);
    }
    return produce(op, node, shape, input.element_type);
}

bool read_split(struct op_reader *op) {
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
    struct node node = {.kind = NODE_SLICE, .input_count = 1, .inputs = op->inputs, .steps = {1, 1, 1, 1, 1, 1, 1, 1}};
    for (size_t i = 0; i < count; node.starts[axis] += sizes[i++]) {
        op->name = json_string_value(json_array_get(names, i));
        input.shape.sizes[axis] = sizes[i];
        if (!op->name) return REFUSE_KEY(&op->keys, KEY_OUTPUTS, "expected names, not %s", quote(names).text);
        if (!produce(op, node, input.shape, input.element_type) || !name_result(op, op->name)) return false;
    }
    return true;
}

bool read_concat(struct op_reader *op) {
    struct value first = input_value(op, 0);
    struct node node = {.kind = NODE_CONCAT,
                        .input_count = op->input_count,
                        .inputs = op->inputs,
                        .axis = channel_axis(op, first.shape.rank)};
    struct shape shape = first.shape;
    if (!read_axis(op, shape.rank, &node.axis) || !read_output_scale(op, &first.element_type)) return false;
    shape.sizes[node.axis] = 0;
    for (int i = 0; i < op->input_count; i++) {
        struct shape piece = input_value(op, i).shape, fitting = first.shape;
        fitting.sizes[node.axis] = piece.sizes[node.axis];
        if (!same_shape(&piece, &fitting))
            return REFUSE_SHAPES(op, "%s and %s may differ only along axis %d", shape_phrase(&first.shape).text,
                                 shape_phrase(&piece).text, node.axis);
        shape.sizes[node.axis] += piece.sizes[node.axis];
        op->result = op->inputs[i];
        if (!convert_result(op, first.element_type)) return false;
        op->inputs[i] = op->result;
    }
    return produce(op, node, shape, first.element_type);
}

/* The channels are split three ways, and two of the three go beside the rows and the columns. */
bool read_pixel_shuffle(struct op_reader *op) {
    static const struct word modes[] = {{"crd", false}, {"dcr", true}, {NULL, 0}};
    static const int orders[2][2][6] = {{{0, 1, 4, 2, 5, 3}, {0, 3, 4, 1, 5, 2}},
                                        {{0, 1, 4, 2, 5, 3}, {0, 1, 3, 2, 4, 5}}};
    struct shape given = result_value(op).shape;
    bool last = op->keys.layer->channels_last;
    int blocks_first = op_defaults(op)->blocks_first;
    int64_t factor = 1;
    if (!require(op, KEY_FACTOR) || !read_count(&op->keys, KEY_FACTOR, &factor) ||
        !read_choice(&op->keys, KEY_MODE, modes, &blocks_first))
        return false;
    if (given.rank != 4 || given.sizes[channel_axis(op, 4)] % (factor * factor) != 0)
        return REFUSE_SHAPES_AT(op, KEY_FACTOR, "the input, %s, must be 2-D with a multiple of %" PRId64 " channels",
                                shape_phrase(&given).text, factor * factor);
    int64_t batch = given.sizes[0], channels = given.sizes[channel_axis(op, 4)] / (factor * factor);
    int64_t height = given.sizes[first_spatial_axis(op)], width = given.sizes[first_spatial_axis(op) + 1];
    int64_t a = blocks_first ? factor : channels, c = blocks_first ? channels : factor;
    struct shape split = last ? (struct shape){6, {batch, height, width, a, factor, c}}
                              : (struct shape){6, {batch, a, factor, c, height, width}};
    struct shape joined = last ? (struct shape){4, {batch, height * factor, width * factor, channels}}
                               : (struct shape){4, {batch, channels, height * factor, width * factor}};
    return reshape_result(op, split) && transpose_result(op, orders[last][blocks_first]) && reshape_result(op, joined);
}
