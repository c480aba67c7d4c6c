#include "graph/composites/recurrent.h"

#include "graph/composites/indexing.h"
#include "graph/composites/maths.h"
#include "graph/composites/products.h"

#include <stdlib.h>

static int apply(struct builder *b, const struct expr *e, int first, int second, int third) {
    return build_expression(b, e, (struct ids){third == NO_VALUE ? 2 : 3, (int[]){first, second, third}},
                            plain_type(TYPE_FLOAT32));
}

static int plus(struct builder *b, int x, int bias) {
    return bias == NO_VALUE ? x : build_op(b, SCALAR_ADD, x, bias);
}

/* The columns of one gate. */
static int gate_of(struct builder *b, const struct recurrence *r, int all, int gate) {
    return build_range(b, all, (int)max64(value_at(b, all).shape.rank - 1, 0), r->places[gate] * r->units, r->units);
}

/* sigmoid(a) * b, or with `squashes` sigmoid(a) * tanh(b). */
static int append_gating(struct expr *e, bool squashes) {
    int gate = unary(e, SCALAR_SIGMOID, 0);
    return binary(e, SCALAR_MUL, gate, squashes ? unary(e, SCALAR_TANH, 1) : 1);
}

static int gated(struct builder *b, int gate, int value, bool squashes) {
    struct expr e = {0};
    append_gating(&e, squashes);
    return apply(b, &e, gate, value, NO_VALUE);
}

static void step_rnn(struct builder *b, const void *how, int frame, struct memory *memory) {
    const struct recurrence *r = how;
    struct expr e = expr_of_op(SCALAR_ADD);
    append_activation(&e, &r->activation);
    memory->hidden = apply(b, &e, frame, build_matmul(b, memory->hidden, r->recurrent_weights), NO_VALUE);
}

/* The sum of the new gate, before its tanh. */
static int gru_candidate(struct builder *b, const struct recurrence *r, int frame, int hidden, int products) {
    int given = gate_of(b, r, frame, GATE_RESET), reset = plus(b, given, gate_of(b, r, products, GATE_RESET));
    int own = NO_VALUE;
    if (r->resets_first) {
        int kept = gated(b, reset, hidden, false);
        own = build_matmul(b, kept, gate_of(b, r, r->recurrent_weights, GATE_NEW));
    } else {
        own = gated(b, reset, gate_of(b, r, products, GATE_NEW), false);
    }
    return plus(b, own, gate_of(b, r, frame, GATE_NEW));
}

/* The new gate comes last in every order. */
static void step_gru(struct builder *b, const void *how, int frame, struct memory *memory) {
    const struct recurrence *r = how;
    int weights = build_range(b, r->recurrent_weights, 1, 0, (r->resets_first ? 2 : 3) * r->units);
    int products = plus(b, build_matmul(b, memory->hidden, weights), r->recurrent_bias);
    int candidate = gru_candidate(b, r, frame, memory->hidden, products);
    int given = gate_of(b, r, frame, GATE_UPDATE), update = plus(b, given, gate_of(b, r, products, GATE_UPDATE));
    struct expr e = {0};
    int fresh = unary(&e, SCALAR_TANH, 0);
    ternary(&e, SCALAR_INTERPOLATE, fresh, 1, unary(&e, SCALAR_SIGMOID, 2));
    memory->hidden = apply(b, &e, candidate, memory->hidden, update);
}

static int lstm_gate(struct builder *b, const struct recurrence *r, int sums, enum lstm_gate gate, int cell) {
    static const int peepholes[] = {[GATE_INPUT] = 0, [GATE_OUTPUT] = 1, [GATE_FORGET] = 2};
    struct expr e = expr_of_op(SCALAR_FMA);
    int sum = gate_of(b, r, sums, (int)gate);
    if (r->peepholes == NO_VALUE) return sum;
    return apply(b, &e, build_range(b, r->peepholes, 0, peepholes[gate] * r->units, r->units), cell, sum);
}

static void step_lstm(struct builder *b, const void *how, int frame, struct memory *memory) {
    const struct recurrence *r = how;
    struct expr e = {0};
    int sums = plus(b, build_matmul(b, memory->hidden, r->recurrent_weights), frame);
    int kept = gated(b, lstm_gate(b, r, sums, GATE_FORGET, memory->cell), memory->cell, false);
    int input = lstm_gate(b, r, sums, GATE_INPUT, memory->cell);
    e.result = clamp_real(&e, binary(&e, SCALAR_ADD, append_gating(&e, true), 2), -r->cell_limit, r->cell_limit);
    memory->cell = apply(b, &e, input, gate_of(b, r, sums, GATE_CELL), kept);
    memory->hidden = gated(b, lstm_gate(b, r, sums, GATE_OUTPUT, memory->cell), memory->cell, true);
}

int build_unrolled(struct builder *b, int frames, bool is_reversed, recurrent_step *step, const void *how,
                   struct memory *memory) {
    struct shape shape = value_at(b, frames).shape, frame = {2, {shape.sizes[1], shape.sizes[2]}};
    int count = (int)min64(shape.sizes[0], MAX_NODES),
        *outputs = b->failed ? NULL : calloc((size_t)count, sizeof *outputs);
    if (!outputs) return refuse_build(b, "out of memory");
    for (int i = 0; i < count && !b->failed; i++) {
        int at = is_reversed ? count - 1 - i : i;
        step(b, how, build_reshape(b, build_range(b, frames, 0, at, 1), frame), memory);
        struct shape hidden = value_at(b, memory->hidden).shape;
        outputs[at] = build_reshape(b, memory->hidden, (struct shape){3, {1, hidden.sizes[0], hidden.sizes[1]}});
    }
    int sequence = count > 1 && !b->failed ? build_concat(b, (struct ids){count, outputs}, 0) : outputs[0];
    free(outputs);
    return b->failed ? NO_VALUE : sequence;
}

/* The products with the inputs are taken for all frames at once. So is each bias that is added to those alone. */
int build_recurrence(struct builder *b, int input, const struct recurrence *r, struct memory *memory) {
    static recurrent_step *const steps[] = {[CELL_RNN] = step_rnn, [CELL_GRU] = step_gru, [CELL_LSTM] = step_lstm};
    struct recurrence each = *r;
    struct shape state = {2, {value_at(b, input).shape.sizes[1], r->units}};
    if (r->recurrent_bias != NO_VALUE && (r->cell != CELL_GRU || r->resets_first)) {
        each.bias = plus(b, r->recurrent_bias, r->bias);
        each.recurrent_bias = NO_VALUE;
    }
    if (memory->hidden == NO_VALUE) memory->hidden = build_zeros(b, state, TYPE_FLOAT32, &(void *){NULL});
    if (memory->cell == NO_VALUE && r->cell == CELL_LSTM)
        memory->cell = build_zeros(b, state, TYPE_FLOAT32, &(void *){NULL});
    int frames = plus(b, build_product(b, input, r->weights), each.bias);
    return build_unrolled(b, frames, r->is_reversed, steps[r->cell], &each, memory);
}
