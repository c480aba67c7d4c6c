/* Reductions, rankings and norms. */
#include "front/network/op.h"
#include "graph/composites/indexing.h"
#include "graph/composites/reductions.h"

#include <inttypes.h>

/* The reduced axes go, unless "keep_dims" says otherwise. */
static bool give_reduced(struct op_reader *op, int value, unsigned axes) {
    struct shape given = value_at(&op->builder, value).shape, shape = {0};
    bool keeps = false;
    if (!give(op, value) || !read_flag(&op->keys, KEY_KEEP_DIMS, &keeps)) return false;
    for (int axis = 0; axis < given.rank; axis++)
        if (keeps || !(axes >> axis & 1)) shape.sizes[shape.rank++] = given.sizes[axis];
    return reshape_result(op, shape);
}

static bool read_reduction(struct op_reader *op) {
    struct value input = result_value(op);
    unsigned axes = (1U << input.shape.rank) - 1;
    return read_axes(op, input.shape.rank, &axes) && read_output_scale(op, &input.element_type) &&
           give_reduced(
               op, build_statistic(&op->builder, op->result, (enum statistic)op->variant, axes, input.element_type),
               axes);
}

static bool read_arg_extreme(struct op_reader *op) {
    static const struct word modes[] = {{"first", false}, {"last", true}, {NULL, 0}};
    int axis = -1, prefers_last = false;
    return read_axis(op, result_value(op).shape.rank, &axis) &&
           read_choice(&op->keys, KEY_MODE, modes, &prefers_last) &&
           give_reduced(op, build_ranking(&op->builder, op->result, axis, 1, (enum scalar_op)op->variant, prefers_last),
                        1U << axis);
}

static bool read_top_k(struct op_reader *op) {
    static const struct word modes[] = {{"largest", SCALAR_LARGER}, {"smallest", SCALAR_SMALLER}, {NULL, 0}};
    struct shape shape = result_value(op).shape;
    int axis = -1, order = SCALAR_LARGER;
    int64_t count = 1;
    if (!read_axis(op, shape.rank, &axis) || !read_choice(&op->keys, KEY_MODE, modes, &order) || !require(op, KEY_K) ||
        !read_count(&op->keys, KEY_K, &count))
        return false;
    if (count > shape.sizes[axis])
        return REFUSE_SHAPES_AT(op, KEY_K, "axis %d has only %" PRId64, axis, shape.sizes[axis]);
    int indices = build_ranking(&op->builder, op->result, axis, count, (enum scalar_op)order, false);
    return give_several(op, (const int[]){build_element_gather(&op->builder, op->result, indices, axis), indices}, 2);
}

static bool read_cumulative_sum(struct op_reader *op) {
    static const struct word modes[] = {{"inclusive", false}, {"exclusive", true}, {NULL, 0}};
    struct value input = result_value(op);
    int axis = -1, is_exclusive = false;
    bool is_reversed = false;
    return read_axis(op, input.shape.rank, &axis) && read_choice(&op->keys, KEY_MODE, modes, &is_exclusive) &&
           read_flag(&op->keys, KEY_REVERSE, &is_reversed) && read_output_scale(op, &input.element_type) &&
           give(op, build_cumulative_sum(&op->builder, op->result, axis, is_exclusive, is_reversed)) &&
           convert_result(op, input.element_type);
}

/* ---- These compute in floats, whatever they are given ---- */

static bool start_in_floats(struct op_reader *op, struct element_type *output) {
    *output = result_value(op).element_type;
    return read_output_scale(op, output) && give(op, build_floats(&op->builder, op->result));
}

static bool read_log_softmax(struct op_reader *op) {
    struct element_type output;
    int axis = -1;
    return read_axis(op, result_value(op).shape.rank, &axis) && start_in_floats(op, &output) &&
           give(op, build_log_softmax(&op->builder, op->result, axis)) && convert_result(op, output);
}

static int read_optional(struct op_reader *op, enum key key) {
    return op->keys.values[key] && !op->builder.failed ? read_constant_value(op, key, plain_type(TYPE_FLOAT32))
                                                       : NO_VALUE;
}

static bool read_norm_keys(struct op_reader *op, struct norm *norm) {
    norm->epsilon = op_defaults(op)->epsilon;
    norm->scale = read_optional(op, KEY_SCALE);
    norm->bias = read_optional(op, KEY_BIAS);
    return !op->builder.failed && read_real_key(op, KEY_EPSILON, &norm->epsilon);
}

static bool read_layer_norm(struct op_reader *op) {
    struct element_type output;
    int rank = result_value(op).shape.rank;
    struct norm norm = {.axes = 1U << (rank - 1), .centres = op->variant};
    return read_axes(op, rank, &norm.axes) && read_norm_keys(op, &norm) && start_in_floats(op, &output) &&
           give(op, build_norm(&op->builder, op->result, &norm)) && convert_result(op, output);
}

/* The channels' axis, as one of groups and one within each. With a group for each channel it stays as it is. */
static struct shape split_channels(const struct shape *given, int channel, int64_t groups) {
    struct shape shape = {0};
    for (int axis = 0; axis < given->rank; axis++) {
        shape.sizes[shape.rank++] = axis == channel ? groups : given->sizes[axis];
        if (axis == channel && groups < given->sizes[axis]) shape.sizes[shape.rank++] = given->sizes[axis] / groups;
    }
    return shape;
}

/* A list with one number for each channel, or for each group. */
static int spread_over_channels(struct op_reader *op, int list, const struct shape *given, int64_t groups) {
    int channel = channel_axis(op, given->rank);
    struct shape shape = value_at(&op->builder, list).shape, one = {given->rank, {1, 1, 1, 1, 1, 1, 1, 1}};
    one.sizes[channel] = given->sizes[channel];
    one = split_channels(&one, channel, groups);
    if (shape_count(&shape) == groups && one.rank > given->rank) one.sizes[channel + 1] = 1;
    return list == NO_VALUE ? NO_VALUE : build_reshape(&op->builder, list, one);
}

static bool read_group_norm(struct op_reader *op) {
    struct shape given = result_value(op).shape;
    struct element_type output;
    struct norm norm = {.centres = true};
    int channel = channel_axis(op, given.rank);
    int64_t groups = given.sizes[channel];
    if (given.rank < 2 || given.rank == MAX_RANK) return REFUSE(op->keys.error, "it takes 2 to %d axes", MAX_RANK - 1);
    if ((op->variant && !require(op, KEY_GROUPS)) || !read_count(&op->keys, KEY_GROUPS, &groups)) return false;
    if (given.sizes[channel] % groups != 0)
        return REFUSE_SHAPES_AT(op, KEY_GROUPS, "must divide the %" PRId64 " channels", given.sizes[channel]);
    struct shape split = split_channels(&given, channel, groups);
    if (!read_norm_keys(op, &norm)) return false;
    norm.axes = ((1U << split.rank) - 1) & ~(1U | 1U << channel);
    norm.scale = spread_over_channels(op, norm.scale, &given, groups);
    norm.bias = spread_over_channels(op, norm.bias, &given, groups);
    return start_in_floats(op, &output) && reshape_result(op, split) &&
           give(op, build_norm(&op->builder, op->result, &norm)) && reshape_result(op, given) &&
           convert_result(op, output);
}

static bool read_l2_norm(struct op_reader *op) {
    struct builder *b = &op->builder;
    struct element_type output;
    int rank = result_value(op).shape.rank;
    unsigned axes = 1U << channel_axis(op, rank);
    float epsilon = 1e-12F;
    if (!read_axes(op, rank, &axes) || !read_real_key(op, KEY_EPSILON, &epsilon) || !start_in_floats(op, &output))
        return false;
    int norm =
        build_op_with(b, SCALAR_MAX, build_statistic(b, op->result, L2_NORM, axes, plain_type(TYPE_FLOAT32)), epsilon);
    return give(op, build_op(b, SCALAR_DIV, op->result, norm)) && convert_result(op, output);
}

static bool read_response_norm(struct op_reader *op) {
    struct element_type output;
    struct response_norm norm = {channel_axis(op, result_value(op).shape.rank), 1, 1e-4F, 0.75F, 1};
    return require(op, KEY_KERNEL) && read_count(&op->keys, KEY_KERNEL, &norm.size) &&
           read_real_key(op, KEY_ALPHA, &norm.alpha) && read_real_key(op, KEY_BETA, &norm.beta) &&
           read_real_key(op, KEY_BIAS, &norm.bias) && start_in_floats(op, &output) &&
           give(op, build_response_norm(&op->builder, op->result, &norm)) && convert_result(op, output);
}

#define REDUCTION                                                                                                      \
    read_reduction, 1, {                                                                                               \
        KEY_AXIS, KEY_KEEP_DIMS, KEY_QUANTIZATION                                                                      \
    }
#define NORM KEY_SCALE, KEY_BIAS, KEY_EPSILON, KEY_QUANTIZATION

const struct spec_op reduce_ops[] = {
    {"reduce_sum", REDUCTION, SUM, true},
    {"reduce_mean", REDUCTION, MEAN, true},
    {"reduce_max", REDUCTION, LARGEST, true},
    {"reduce_min", REDUCTION, SMALLEST, true},
    {"reduce_prod", REDUCTION, PRODUCT, true},
    {"reduce_l1", REDUCTION, L1_NORM, true},
    {"reduce_l2", REDUCTION, L2_NORM, true},
    {"reduce_sum_square", REDUCTION, SUM_OF_SQUARES, true},
    {"reduce_log_sum", REDUCTION, LOG_OF_SUM, true},
    {"reduce_log_sum_exp", REDUCTION, LOG_SUM_EXP, true},
    {"arg_max", read_arg_extreme, 1, {KEY_AXIS, KEY_KEEP_DIMS, KEY_MODE}, .variant = SCALAR_LARGER},
    {"arg_min", read_arg_extreme, 1, {KEY_AXIS, KEY_KEEP_DIMS, KEY_MODE}, .variant = SCALAR_SMALLER},
    {"top_k", read_top_k, 1, .keys = {KEY_K, KEY_AXIS, KEY_MODE, KEY_OUTPUTS}},
    {"cumsum", read_cumulative_sum, 1, .keys = {KEY_AXIS, KEY_MODE, KEY_REVERSE, KEY_QUANTIZATION}},
    {"log_softmax", read_log_softmax, 1, .keys = {KEY_AXIS, KEY_QUANTIZATION}},
    {"layer_norm", read_layer_norm, 1, {KEY_AXIS, NORM}, .variant = true},
    {"rms_norm", read_layer_norm, 1, .keys = {KEY_AXIS, NORM}},
    {"group_norm", read_group_norm, 1, {KEY_GROUPS, NORM}, .variant = true},
    {"instance_norm", read_group_norm, 1, .keys = {NORM}},
    {"l2_norm", read_l2_norm, 1, .keys = {KEY_AXIS, KEY_EPSILON, KEY_QUANTIZATION}},
    {"local_response_norm", read_response_norm, 1,
     .keys = {KEY_KERNEL, KEY_ALPHA, KEY_BETA, KEY_BIAS, KEY_QUANTIZATION}},
    {0},
};
