#include "graph/composites/wide.h"

#include "graph/composites/indexing.h"
#include "graph/composites/layers.h"
#include "graph/composites/maths.h"

#include <math.h>

static const struct element_type words = {.type = TYPE_INT32}, shorts = {.type = TYPE_INT16};

/* ---- Convolutions ---- */

/* For each channel, what SCALAR_RESCALE_WIDE takes. TFLite rounds the multiplier to 15 bits. */
static int build_ratios(struct builder *b, const struct window *window, const struct quantization *types, int rank) {
    int64_t channels = window->geometry.groups * window->geometry.group_outputs;
    void *numbers = NULL;
    int ratios =
        build_zeros(b, (struct shape){window->channels_last ? 1 : rank - 1, {channels, 1, 1, 1}}, TYPE_INT32, &numbers);
    for (int64_t c = 0; numbers && c < channels; c++) {
        struct fixed_point ratio = fixed_point(smaller(channel_ratio(types, c), 1 << 13));
        int64_t multiplier = min64(((int64_t)ratio.multiplier + (1 << 15)) >> 16, INT16_MAX);
        set_integer_element(numbers, TYPE_INT32, c, multiplier + (14 - ratio.exponent) * (int64_t)0x10000);
    }
    return ratios;
}

int build_wide_window(struct builder *b, const struct window *window, const int *inputs,
                      const struct quantization *types, const struct activation *activation) {
    struct window upper = *window, lower = *window;
    struct expr high = integer_expr(STORED_VALUES), low = high, join = high;
    with_integer(&high, SCALAR_SHIFT_DOWN, 0, 8);
    with_integer(&low, SCALAR_SUB, with_integer(&low, SCALAR_BITWISE_AND, 0, 255), -INT8_MIN);
    upper.geometry.has_bias = false;
    lower.geometry.quantization.input.zero_point = INT8_MIN;
    b->graph->constants[value_at(b, inputs[WINDOW_WEIGHTS]).constant].users++;

    int sums[MAX_OPERANDS];
    sums[0] = build_elementwise(b, &high, inputs[WINDOW_INPUT], NO_VALUE, upper.geometry.quantization.input);
    sums[0] = build_window(b, &upper, sums[0], inputs[WINDOW_WEIGHTS], NO_VALUE);
    sums[1] = build_elementwise(b, &low, inputs[WINDOW_INPUT], NO_VALUE, lower.geometry.quantization.input);
    sums[1] = build_window(b, &lower, sums[1], inputs[WINDOW_WEIGHTS], inputs[WINDOW_BIAS]);
    sums[2] = build_ratios(b, window, types, value_at(b, sums[1]).shape.rank);

    struct bounds bounds = stored_bounds(&types->output, activation, ROUNDING_DOUBLE);
    int result = with_integer(&join, SCALAR_LARGER, ternary(&join, SCALAR_RESCALE_WIDE, 0, 1, 2), bounds.least);
    with_integer(&join, SCALAR_SMALLER, result, bounds.most);
    return build_expression(b, &join, (struct ids){MAX_OPERANDS, sums}, types->output);
}

/* ---- Functions by tables, between whose entries they interpolate ---- */

/* An entry has its value in its lower 16 bits, and the rise to the next above those. */
static int build_table(struct builder *b, int count, double (*value_of)(int index)) {
    void *numbers = NULL;
    int table = build_zeros(b, (struct shape){1, {count}}, TYPE_INT32, &numbers);
    for (int i = 0; numbers && i < count; i++)
        set_element(numbers, TYPE_INT32, i, value_of(i) + 0x10000 * (value_of(i + 1) - value_of(i)));
    return table;
}

/* `place` is an expression of the input, from 0 up, with `bits` of fraction. Gives the entries there. */
static int look_up(struct builder *b, int input, struct expr place, int bits, int table) {
    with_integer(&place, SCALAR_SHIFT_DOWN, place.result, bits);
    return build_gather(b, table, build_elementwise(b, &place, input, NO_VALUE, words), 0, 0);
}

/* With the entry as the second operand. The result has the place's fraction too. */
static int append_interpolation(struct expr *e, int place, int bits) {
    int fraction = with_integer(e, SCALAR_BITWISE_AND, place, (1 << bits) - 1);
    int rise = binary(e, SCALAR_MUL, with_integer(e, SCALAR_SHIFT_DOWN, 1, 16), fraction);
    return binary(e, SCALAR_ADD, with_integer(e, SCALAR_MUL, with_integer(e, SCALAR_BITWISE_AND, 1, 0xFFFF), 1 << bits),
                  rise);
}

enum { SIGMOID_ENTRIES = 256, STEPS_PER_UNIT = 24 };

static double scaled_sigmoid(int index) {
    return 0x10000 / (1 + exp(-(double)index / STEPS_PER_UNIT));
}

/* Each entry is moved by half of what a straight line would miss between it and the next. */
static double sigmoid_entry(int index) {
    double curve = (scaled_sigmoid(index + 2) - 2 * scaled_sigmoid(index) + scaled_sigmoid(index - 2)) / 4;
    return index < SIGMOID_ENTRIES - 1 ? round(scaled_sigmoid(index) - curve / 16) : UINT16_MAX;
}

/* The input times `multiplier` / 2^shift has 3 * 4096 for 1. The result has 15 bits of fraction. */
struct squashing {
    bool is_tanh;
    int32_t multiplier;
    int shift, table;
};

static int squashed(struct builder *b, int input, struct squashing how, struct element_type type) {
    struct expr e = integer_expr(STORED_VALUES);
    int bits = how.is_tanh ? 8 : 9, x = with_integer(&e, SCALAR_MUL, 0, how.multiplier);
    if (how.shift > 0)
        x = with_integer(&e, SCALAR_SHIFT_DOWN, with_integer(&e, SCALAR_ADD, x, 1 << (how.shift - 1)), how.shift);
    int size = binary(&e, SCALAR_LARGER, x, binary(&e, SCALAR_SUB, integer_constant(&e, 0), x));
    int place = with_integer(&e, SCALAR_SMALLER, size, (SIGMOID_ENTRIES - 1) << bits);
    int entries = look_up(b, input, e, bits, how.table), upper = append_interpolation(&e, place, bits);
    int shift = how.is_tanh ? 8 : 10;
    upper = how.is_tanh ? with_integer(&e, SCALAR_SUB, upper, 1 << 23)
                        : with_integer(&e, SCALAR_SMALLER, upper, INT16_MAX << shift);
    int lower = binary(&e, SCALAR_SUB, integer_constant(&e, how.is_tanh ? -1 : (1 << 25) - 1), upper);
    int chosen = ternary(&e, SCALAR_WHERE, with_integer(&e, SCALAR_LESS, x, 0), lower, upper);
    with_integer(&e, SCALAR_SHIFT_DOWN, with_integer(&e, SCALAR_ADD, chosen, 1 << (shift - 1)), shift);
    return build_elementwise(b, &e, input, entries, type);
}

static struct squashing squashing_for(bool is_tanh, double scale, int table) {
    struct squashing how = {is_tanh, 0, 0, table};
    double multiplier = scale * 3 * 4096;
    for (; multiplier <= INT16_MAX / 2.0 && how.shift < 30; how.shift++) multiplier *= 2;
    how.multiplier = (int32_t)smaller(multiplier, INT16_MAX);
    return how;
}

int build_wide_activation(struct builder *b, int input, const struct activation *activation, struct element_type type) {
    struct expr expr = expr_of_activation(activation);
    float scale = value_at(b, input).element_type.scale;
    bool squashes = activation->op == SCALAR_SIGMOID || activation->op == SCALAR_TANH;
    if (squashes && type.scale == 0x1p-15F && type.zero_point == 0 && value_at(b, input).element_type.zero_point == 0 &&
        scale < 1)
        return squashed(
            b, input,
            squashing_for(activation->op == SCALAR_TANH, scale, build_table(b, SIGMOID_ENTRIES, sigmoid_entry)), type);
    if (only_clamps(activation) || (activation->op == SCALAR_LEAKY_RELU && b->rounding != ROUNDING_EVEN))
        return build_elementwise(b, &expr, input, NO_VALUE, type);
    return build_convert(b, build_elementwise(b, &expr, build_floats(b, input), NO_VALUE, plain_type(TYPE_FLOAT32)),
                         type);
}

/* ---- Softmax ---- */

enum { SOFTMAX_ENTRIES = 512, SOFTMAX_BITS = 7 };

static float exponential_at(float share) {
    return (float)exp((double)(10 * share - 10));
}

static float reciprocal_at(float share) {
    return 1 / (1 + share);
}

/* As for the sigmoid, but the miss is measured. */
static double corrected_entry(float (*function)(float share), int index) {
    const float one = 32768, at = (float)index / SOFTMAX_ENTRIES, step = 1.0F / SOFTMAX_ENTRIES;
    float value = roundf(function(at) * one), between = roundf((function(at + step) * one + value) / 2);
    float miss = index < SOFTMAX_ENTRIES ? between - roundf(function(at + step / 2) * one) : 0;
    return smaller(value - roundf(miss / 2), INT16_MAX);
}

static double exponential_entry(int index) {
    return corrected_entry(exponential_at, index);
}

static double reciprocal_entry(int index) {
    return corrected_entry(reciprocal_at, index);
}

/* The input has the table's range in 16 bits, and is limited to that. */
static int interpolated(struct builder *b, int input, double (*value_of)(int index)) {
    struct expr e = integer_expr(STORED_VALUES);
    int place = with_integer(&e, SCALAR_SMALLER, with_integer(&e, SCALAR_LARGER, 0, 0), UINT16_MAX);
    int entries = look_up(b, input, e, SOFTMAX_BITS, build_table(b, SOFTMAX_ENTRIES, value_of));
    with_integer(&e, SCALAR_SHIFT_TIES_UP, append_interpolation(&e, place, SOFTMAX_BITS), SOFTMAX_BITS - 1);
    return build_elementwise(b, &e, input, entries, words);
}

/* The place of the highest bit of a total, which has at least 15. */
static int highest_bit(struct builder *b, int totals) {
    struct expr e = integer_expr(STORED_VALUES);
    int place = integer_constant(&e, 30);
    for (int bit = 15; bit <= 30; bit++)
        place = binary(&e, SCALAR_SUB, place, with_integer(&e, SCALAR_LESS, 0, 1 << bit));
    return build_elementwise(b, &e, totals, NO_VALUE, words);
}

int build_wide_softmax(struct builder *b, int input, struct softmax softmax, struct element_type type) {
    struct value given = value_at(b, input);
    double ratio = (double)given.element_type.scale * softmax.beta / (10.0 / UINT16_MAX);
    if (type.scale != 0x1p-15F || type.zero_point != 0 || ratio > INT16_MAX ||
        given.shape.sizes[softmax.axis] > UINT16_MAX)
        return build_convert(b, build_softmax(b, build_floats(b, input), softmax, plain_type(TYPE_FLOAT32)), type);
    struct expr distance = integer_expr(STORED_VALUES), fraction = distance, share = distance;
    int scaled = append_rescaling(&distance, binary(&distance, SCALAR_SUB, 0, 1), fixed_point(ratio), b->rounding);
    with_integer(&distance, SCALAR_ADD, scaled, UINT16_MAX);
    int largest = build_reduce(b, input, (struct reduce){1U << softmax.axis, SCALAR_LARGER, false});
    int weights = interpolated(b, build_elementwise(b, &distance, input, largest, words), exponential_entry);
    int totals = build_reduce(b, weights, (struct reduce){1U << softmax.axis, SCALAR_ADD, false}),
        bits = highest_bit(b, totals);

    int shift = with_integer(&fraction, SCALAR_SUB, 1, 13);
    with_integer(&fraction, SCALAR_SUB, ternary(&fraction, SCALAR_RESCALE, 0, integer_constant(&fraction, 8), shift),
                 0x10000);
    int reciprocals = interpolated(b, build_elementwise(b, &fraction, totals, bits, words), reciprocal_entry);
    append_storing(&share, ternary(&share, SCALAR_RESCALE, 0, 1, 2), &type);
    return build_expression(b, &share, (struct ids){3, (int[]){weights, reciprocals, bits}}, type);
}

/* ---- The LSTM ---- */

/* Of the gates' sums, and of the gates. */
static const double SUM_SCALE = 0x1p-12, GATE_SCALE = 0x1p-15;

struct lstm_step {
    const struct integer_lstm *lstm;
    float input_scale;
    int table;
};

static int append_stored(struct expr *e, int x, double ratio, const struct element_type *type) {
    return append_storing(e, append_rescaling(e, x, fixed_point(smaller(ratio, LARGEST_RATIO)), ROUNDING_DOUBLE), type);
}

static int gate_of(struct builder *b, const struct lstm_step *step, const int sums[2], float hidden_scale, int gate) {
    struct expr e = integer_expr(STORED_VALUES);
    int64_t units = step->lstm->windows[0].geometry.group_outputs / MOST_GATES;
    int parts[2], terms[2];
    for (int i = 0; i < 2; i++) {
        double scale = (double)(i ? hidden_scale : step->input_scale) * step->lstm->scales[i][gate];
        parts[i] = build_range(b, sums[i], 1, gate * units, units);
        terms[i] = append_stored(&e, i, scale / SUM_SCALE, &shorts);
    }
    append_storing(&e, binary(&e, SCALAR_ADD, terms[0], terms[1]), &shorts);
    int sum = build_elementwise(b, &e, parts[0], parts[1], shorts);
    return squashed(b, sum, (struct squashing){gate == GATE_CELL, 3, 0, step->table}, shorts);
}

static int product_of(struct builder *b, int gate, int value, double ratio, struct element_type type) {
    struct expr e = integer_expr(STORED_VALUES);
    append_stored(&e, binary(&e, SCALAR_MUL, 0, 1), ratio, &type);
    return build_elementwise(b, &e, gate, value, type);
}

static void step_integer_lstm(struct builder *b, const void *how, int frame, struct memory *memory) {
    const struct lstm_step *step = how;
    struct element_type hidden = value_at(b, memory->hidden).element_type,
                        cell = value_at(b, memory->cell).element_type;
    const int sums[] = {frame,
                        build_window(b, &step->lstm->windows[1], memory->hidden, step->lstm->weights[1], NO_VALUE)};
    int gates[MOST_GATES];
    for (int gate = 0; gate < MOST_GATES; gate++) gates[gate] = gate_of(b, step, sums, hidden.scale, gate);
    int kept = product_of(b, gates[GATE_FORGET], memory->cell, GATE_SCALE, cell);
    int added = product_of(b, gates[GATE_INPUT], gates[GATE_CELL], GATE_SCALE * GATE_SCALE / cell.scale, cell);

    struct expr e = integer_expr(STORED_VALUES);
    double limit = (double)step->lstm->cell_limit / cell.scale;
    int least = isinf(limit) ? INT16_MIN : -(int32_t)smaller(limit, INT16_MAX);
    with_integer(&e, SCALAR_SMALLER, with_integer(&e, SCALAR_LARGER, binary(&e, SCALAR_ADD, 0, 1), least),
                 (int32_t)smaller(limit, INT16_MAX));
    memory->cell = build_elementwise(b, &e, kept, added, cell);
    int squashed_cell =
        squashed(b, memory->cell, squashing_for(true, exp2(round(log2((double)cell.scale))), step->table), shorts);
    memory->hidden = product_of(b, gates[GATE_OUTPUT], squashed_cell, GATE_SCALE * GATE_SCALE / hidden.scale, hidden);
}

int build_integer_lstm(struct builder *b, int input, const struct integer_lstm *lstm, struct memory *memory) {
    struct lstm_step step = {lstm, value_at(b, input).element_type.scale,
                             build_table(b, SIGMOID_ENTRIES, sigmoid_entry)};
    b->graph->constants[value_at(b, lstm->weights[1]).constant].users++;
    int frames = build_window(b, &lstm->windows[0], input, lstm->weights[0], lstm->bias);
    return build_unrolled(b, frames, lstm->is_reversed, step_integer_lstm, &step, memory);
}
