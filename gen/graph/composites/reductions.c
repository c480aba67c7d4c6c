#include "graph/composites/reductions.h"

#include "graph/composites/indexing.h"
#include "graph/composites/layers.h"
#include "graph/composites/maths.h"

#include <float.h>

static int64_t count_reduced(const struct builder *b, int input, unsigned axes) {
    struct shape shape = value_at(b, input).shape;
    int64_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++) count *= axes >> axis & 1 ? shape.sizes[axis] : 1;
    return count;
}

/* A very long sum of floats takes its first axis alone, so that each sum is shorter and drifts less. */
static int reduced_in_turn(struct builder *b, int input, struct reduce reduce) {
    enum { LONGEST_SUM = 1 << 14 };
    unsigned first = reduce.axes & -reduce.axes, rest = reduce.axes - first;
    if (!rest || reduce.op != SCALAR_ADD || !holds_floats(b, input) ||
        count_reduced(b, input, reduce.axes) <= LONGEST_SUM)
        return build_reduce(b, input, reduce);
    if (count_reduced(b, input, first) == 1)
        return reduced_in_turn(b, input, (struct reduce){rest, SCALAR_ADD, reduce.squares});
    reduce.axes = first;
    return reduced_in_turn(b, build_reduce(b, input, reduce), (struct reduce){rest, SCALAR_ADD, false});
}

static int reduced(struct builder *b, int input, unsigned axes, enum scalar_op op) {
    return reduced_in_turn(b, input, (struct reduce){axes, op, false});
}

static int sum_of_squares(struct builder *b, int input, unsigned axes) {
    if (holds_floats(b, input)) return reduced_in_turn(b, input, (struct reduce){axes, SCALAR_ADD, true});
    return reduced(b, build_op(b, SCALAR_MUL, input, input), axes, SCALAR_ADD);
}

/* The largest is taken out, so that nothing overflows. It is kept finite, so that it can be taken from itself. */
static int log_sum_exp(struct builder *b, int input, unsigned axes) {
    struct expr weight = {0}, result = {0};
    unary(&weight, SCALAR_EXP, binary(&weight, SCALAR_SUB, 0, clamp_real(&weight, 1, -FLT_MAX, FLT_MAX)));
    binary(&result, SCALAR_ADD, unary(&result, SCALAR_LOG, 0), 1);
    int largest = reduced(b, input, axes, SCALAR_LARGER);
    int total = reduced(b, build_elementwise(b, &weight, input, largest, plain_type(TYPE_FLOAT32)), axes, SCALAR_ADD);
    return build_elementwise(b, &result, total, largest, plain_type(TYPE_FLOAT32));
}

/* Of floats or of int32. */
static int plain_statistic(struct builder *b, int x, enum statistic statistic, unsigned axes) {
    switch (statistic) {
    case MEAN: return build_op_with(b, SCALAR_DIV, reduced(b, x, axes, SCALAR_ADD), (double)count_reduced(b, x, axes));
    case PRODUCT: return reduced(b, x, axes, SCALAR_MUL);
    case L1_NORM: return reduced(b, build_op(b, find_scalar_op("abs"), x, NO_VALUE), axes, SCALAR_ADD);
    case L2_NORM: return build_op(b, SCALAR_SQRT, sum_of_squares(b, x, axes), NO_VALUE);
    case SUM_OF_SQUARES: return sum_of_squares(b, x, axes);
    case LOG_OF_SUM: return build_op(b, SCALAR_LOG, reduced(b, x, axes, SCALAR_ADD), NO_VALUE);
    case LOG_SUM_EXP: return holds_floats(b, x) ? log_sum_exp(b, x, axes) : build_op(b, SCALAR_EXP, x, NO_VALUE);
    default: return reduced(b, x, axes, SCALAR_ADD);
    }
}

/* TFLite divides the multiplier itself, after it has moved that up by the count's bits. */
static struct fixed_point divided_ratio(double ratio, int64_t count) {
    struct fixed_point fixed = fixed_point(smaller(ratio, LARGEST_RATIO));
    int shift = 0;
    while (count >> (shift + 1) && shift < 31 + fixed.exponent) shift++;
    return (struct fixed_point){(int32_t)(((int64_t)fixed.multiplier << shift) / count), fixed.exponent - shift};
}

/* The stored values are added up, and their sum is rescaled once. */
static int quantised_sum(struct builder *b, int input, unsigned axes, bool averages, struct element_type type) {
    struct element_type given = value_at(b, input).element_type;
    int64_t count = count_reduced(b, input, axes), divisor = averages ? count : 1;
    struct element_type sums = {TYPE_INT32, given.scale / (float)divisor, (int32_t)(count * given.zero_point)};
    int sum = reduced(b, input, axes, SCALAR_ADD);
    if (b->rounding == ROUNDING_EVEN || is_float_type(type.type))
        return build_convert(b, build_reinterpret(b, sum, sums), type);
    struct expr e = integer_expr(STORED_VALUES);
    int centred = with_integer(&e, SCALAR_SUB, 0, sums.zero_point);
    append_storing(&e,
                   append_rescaling(&e, centred, divided_ratio((double)given.scale / type.scale, divisor), b->rounding),
                   &type);
    return build_elementwise(b, &e, sum, NO_VALUE, type);
}

int build_statistic(struct builder *b, int input, enum statistic statistic, unsigned axes, struct element_type type) {
    struct element_type given = value_at(b, input).element_type;
    bool sums_fit =
        type_bytes(given.type) < 4 && count_reduced(b, input, axes) < (int64_t)1 << (31 - 8 * type_bytes(given.type));
    if (statistic == LARGEST || statistic == SMALLEST)
        return build_convert(b, reduced(b, input, axes, statistic == LARGEST ? SCALAR_LARGER : SCALAR_SMALLER), type);
    if (is_plain_integer(&given) && is_plain_integer(&type))
        return build_cast(b, plain_statistic(b, build_cast(b, input, TYPE_INT32), statistic, axes), type.type);
    if ((statistic == SUM || statistic == MEAN) && given.scale > 0 && sums_fit)
        return quantised_sum(b, input, axes, statistic == MEAN, type);
    return build_convert(b, plain_statistic(b, build_floats(b, input), statistic, axes), type);
}

/* It stays on vectors: of the positions that hold the extreme, it takes the first or the last. */
static int position_of_extreme(struct builder *b, int input, int axis, enum scalar_op op, bool prefers_last) {
    struct shape shape = value_at(b, input).shape;
    int64_t length = shape.sizes[axis];
    struct expr e = {0};
    int extreme = reduced(b, input, 1U << axis, op),
        positions = build_positions(b, length, shape.rank - axis, TYPE_FLOAT32);
    int is_extreme = binary(&e, SCALAR_EQUAL, 0, 1);
    ternary(&e, SCALAR_WHERE, is_extreme, 2, real_constant(&e, prefers_last ? 0 : (float)(length - 1)));
    int found = build_expression(b, &e, (struct ids){3, (int[]){input, extreme, positions}}, plain_type(TYPE_FLOAT32));
    return build_cast(b, reduced(b, found, 1U << axis, prefers_last ? SCALAR_LARGER : SCALAR_SMALLER), TYPE_INT32);
}

int build_ranking(struct builder *b, int input, int axis, int64_t count, enum scalar_op op, bool prefers_last) {
    enum { MOST_POSITIONS = 1 << 16 };
    struct shape shape = value_at(b, input).shape;
    struct lines lines = lines_along(LINES_TOP_K, &shape, axis);
    if (count == 1 && holds_floats(b, input) && lines.length <= MOST_POSITIONS)
        return position_of_extreme(b, input, axis, op, prefers_last);
    lines.count = shape.sizes[axis] = count;
    lines.op = op;
    lines.prefers_last = prefers_last;
    return build_lines(b, lines, (struct ids){1, &input}, shape);
}

int build_cumulative_sum(struct builder *b, int input, int axis, bool is_exclusive, bool is_reversed) {
    struct value given = value_at(b, input);
    struct lines lines = lines_along(LINES_SCAN, &given.shape, axis);
    struct pad pad = {0};
    int x = is_plain_integer(&given.element_type) ? input : build_floats(b, input);
    lines.op = SCALAR_ADD;
    pad.before[axis] = 1;
    if (is_reversed) x = build_reversal(b, x, axis);
    if (is_exclusive) x = build_range(b, build_pad(b, x, pad, (const int64_t[MAX_RANK]){0}), axis, 0, lines.length);
    x = build_lines(b, lines, (struct ids){1, &x}, given.shape);
    if (is_reversed) x = build_reversal(b, x, axis);
    return is_plain_integer(&given.element_type) ? build_cast(b, x, given.element_type.type) : x;
}

int build_log_softmax(struct builder *b, int input, int axis) {
    int distance = build_op(b, SCALAR_SUB, input, reduced(b, input, 1U << axis, SCALAR_LARGER));
    int total = reduced(b, build_op(b, SCALAR_EXP, distance, NO_VALUE), 1U << axis, SCALAR_ADD);
    return build_op(b, SCALAR_SUB, distance, build_op(b, SCALAR_LOG, total, NO_VALUE));
}

static int centred(struct builder *b, int input, unsigned axes) {
    struct expr e = {0};
    binary(&e, SCALAR_SUB, 0, with_real(&e, SCALAR_MUL, 1 / (float)count_reduced(b, input, axes), 1));
    return build_elementwise(b, &e, input, reduced(b, input, axes, SCALAR_ADD), plain_type(TYPE_FLOAT32));
}

/* The second and the third may be NO_VALUE. */
static int scaled_and_shifted(struct builder *b, int input, int scale, int bias) {
    struct expr e = expr_of_op(SCALAR_FMA);
    if (scale != NO_VALUE && bias != NO_VALUE)
        return build_expression(b, &e, (struct ids){3, (int[]){input, scale, bias}}, plain_type(TYPE_FLOAT32));
    if (scale != NO_VALUE) return build_op(b, SCALAR_MUL, input, scale);
    return bias != NO_VALUE ? build_op(b, SCALAR_ADD, input, bias) : input;
}

/* A scale for each channel joins the factors if those are as few, which saves a pass over the tensor. */
int build_norm(struct builder *b, int input, const struct norm *norm) {
    struct expr e = {0};
    int x = norm->centres ? centred(b, input, norm->axes) : input;
    int mean_square = with_real(&e, SCALAR_MUL, 1 / (float)count_reduced(b, x, norm->axes), 0);
    unary(&e, SCALAR_RSQRT, with_real(&e, SCALAR_ADD, norm->epsilon, mean_square));
    int factors = build_elementwise(b, &e, sum_of_squares(b, x, norm->axes), NO_VALUE, plain_type(TYPE_FLOAT32));
    struct shape whole = value_at(b, x).shape, few = value_at(b, factors).shape, scale = value_at(b, norm->scale).shape;
    if (broadcast_shapes(&few, &scale, &few) && shape_count(&few) < shape_count(&whole))
        return scaled_and_shifted(b, x, scaled_and_shifted(b, factors, norm->scale, NO_VALUE), norm->bias);
    return scaled_and_shifted(b, build_op(b, SCALAR_MUL, x, factors), norm->scale, norm->bias);
}

int build_response_norm(struct builder *b, int input, const struct response_norm *norm) {
    int64_t length = value_at(b, input).shape.sizes[norm->axis], after[MAX_RANK] = {0};
    struct pad pad = {0};
    pad.before[norm->axis] = min64((norm->size - 1) / 2, length - 1);
    after[norm->axis] = min64(norm->size / 2, length - 1);
    int squares = build_pad(b, build_op(b, SCALAR_MUL, input, input), pad, after);
    int sum = build_range(b, squares, norm->axis, 0, length);
    for (int64_t i = 1; i <= pad.before[norm->axis] + after[norm->axis] && !b->failed; i++)
        sum = build_op(b, SCALAR_ADD, sum, build_range(b, squares, norm->axis, i, length));
    struct expr e = {0};
    int base = with_real(&e, SCALAR_ADD, norm->bias, with_real(&e, SCALAR_MUL, norm->alpha / (float)norm->size, 1));
    binary(&e, SCALAR_MUL, 0,
           unary(&e, SCALAR_EXP, with_real(&e, SCALAR_MUL, -norm->beta, unary(&e, SCALAR_LOG, base))));
    return build_elementwise(b, &e, input, sum, plain_type(TYPE_FLOAT32));
}
