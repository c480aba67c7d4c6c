/* The end of an integer tile: from its sums to the values that it stores. */
#include "base/arith.h"
#include "kernel/direct/scaling.h"
#include "kernel/direct/tile.h"

/* Each parameter is loaded once, and serves all the pixels of its channels. True if the sums have also gained the
 * output's zero point. */
static bool scale_sums(struct function *function, const struct tile *tile, const struct cursor *cursor) {
    struct scaling scaling = channel_scaling(tile->schedule->geometry, 0);
    int sums = tile->shape.accumulators, vectors = tile->shape.groups * tile->shape.outputs, parameter = sums;
    enum opcode last = scaling.count > 0 ? scaling.steps[scaling.count - 1].opcode : V_UNSUPPORTED;
    bool adds = function->mode->rounds_with_zero_point && (last == V_ROUND_UP || last == V_ROUND_AWAY);
    int32_t zero_point = adds ? tile->schedule->geometry->quantization.output.zero_point : 0;
    for (int first = 0; first < vectors; first++) {
        for (int i = 0; i < scaling.count; i++) {
            load_channels(function, tile, moved(cursor->at[PARAMETER_BIAS], (i + 1) * tile->schedule->packing.row),
                          parameter, first);
            for (int sum = first; sum < sums; sum += vectors)
                instruct(function, (struct instruction){scaling.steps[i].opcode, sum, sum, parameter,
                                                        .zero_point = i == scaling.count - 1 ? zero_point : 0});
        }
    }
    return adds;
}

static void with_lanes(struct function *function, enum opcode opcode, int to, int from, const int32_t *values) {
    struct instruction constant = {.opcode = V_CONSTANT, .to = function->sums};
    for (int lane = 0; lane < function->mode->lanes; lane++) {
        constant.indices[lane] = values[lane];
        if (values[lane] != values[0]) constant.opcode = V_VALUES;
    }
    instruct(function, constant);
    compute(function, opcode, to, from, constant.to);
}

static void apply_to_sums(struct function *function, enum opcode opcode, int first, int count, int32_t value) {
    set_integer(function, function->sums, value);
    for (int sum = first; sum < first + count; sum++) compute(function, opcode, sum, sum, function->sums);
}

/* The two quotients differ only at a tie, so half of their sum, to the nearest even number, is ONNX's average. */
static void average_sum(struct function *function, const struct tile *tile, const struct cursor *cursor, int sum) {
    int32_t zero_point = input_zero_point(tile->schedule->geometry);
    int32_t restored[MAX_LANES] = {0}, away[MAX_LANES] = {0}, towards[MAX_LANES] = {0}, shifts[MAX_LANES] = {0};
    for (int lane = 0; lane < function->mode->lanes; lane++) {
        int64_t divisor = cursor->divisor * lane_divisor(tile, sum, lane);
        struct reciprocal reciprocal = reciprocal_of(divisor);
        restored[lane] = (int32_t)divisor * zero_point;
        away[lane] = reciprocal.away;
        towards[lane] = reciprocal.towards;
        shifts[lane] = reciprocal.shift;
    }
    if (zero_point != 0) with_lanes(function, V_ADD, sum, sum, restored);
    apply_to_sums(function, V_MUL, sum, 1, AVERAGE_FACTOR);
    bool to_even = tile->schedule->geometry->quantization.rounding == ROUNDING_EVEN;
    int other = function->sums + 1;
    if (to_even) with_lanes(function, V_MULTIPLY_FLOOR, other, sum, towards);
    with_lanes(function, V_MULTIPLY_FLOOR, sum, sum, away);
    with_lanes(function, V_ROUND_UP, sum, sum, shifts);
    if (!to_even) return;
    compute(function, V_ROUND_UP, other, other, function->sums);
    compute(function, V_ADD, sum, sum, other);
    apply_to_sums(function, V_SCALE, sum, 1, float_bits(0.5F));
}

/* What the sums still lack of the stored values. */
static int32_t missing_zero_point(const struct geometry *geometry) {
    if (geometry->reduction == REDUCE_PRODUCTS) return geometry->quantization.output.zero_point;
    return geometry->reduction == REDUCE_MAX ? input_zero_point(geometry) : 0;
}

/* A store saturates, so only bounds within the type's range take a step. A maximum's lanes may be signed bytes, which
 * is why its bounds come before the zero point. */
void integer_epilogue(struct function *function, const struct tile *tile, const struct cursor *cursor) {
    const struct geometry *geometry = tile->schedule->geometry;
    enum type type = geometry->quantization.output.type;
    int sums = tile->shape.accumulators;
    int32_t zero_point = missing_zero_point(geometry);
    for (int sum = 0; sum < sums && tile->schedule->choice.lanes == LANES_DOTS; sum++)
        compute(function, V_END_DOTS, sum, sum, sum);
    if (scale_sums(function, tile, cursor)) zero_point = 0;
    for (int sum = 0; sum < sums && geometry->reduction == REDUCE_AVERAGE; sum++)
        average_sum(function, tile, cursor, sum);
    if (geometry->output_bounds.least > type_least(type))
        apply_to_sums(function, V_MAX, 0, sums, geometry->output_bounds.least - zero_point);
    if (geometry->output_bounds.most < type_most(type))
        apply_to_sums(function, V_MIN, 0, sums, geometry->output_bounds.most - zero_point);
    if (zero_point != 0) apply_to_sums(function, V_ADD, 0, sums, zero_point);
}
