/* Recurrent layers, unrolled over their frames. Equal steps share their code, so each frame only adds a few calls. */
#ifndef CONVGEN_GRAPH_COMPOSITES_RECURRENT_H
#define CONVGEN_GRAPH_COMPOSITES_RECURRENT_H

#include "graph/build.h"

enum cell { CELL_RNN, CELL_GRU, CELL_LSTM };

enum lstm_gate { GATE_INPUT, GATE_FORGET, GATE_CELL, GATE_OUTPUT, MOST_GATES };
enum gru_gate { GATE_RESET, GATE_UPDATE, GATE_NEW };

static inline int count_gates(enum cell cell) {
    return cell == CELL_LSTM ? 4 : cell == CELL_GRU ? 3 : 1;
}

/* All its values are floats. The two biases and the peepholes may be NO_VALUE. */
struct recurrence {
    enum cell cell;
    int64_t units;
    int places[MOST_GATES];         /* of each gate, among the columns */
    int weights, recurrent_weights; /* with a column for each unit of each gate */
    int bias, recurrent_bias;
    int peepholes; /* an LSTM's, for its input, output and forget gates in that order */
    bool is_reversed;
    bool resets_first;            /* a GRU resets its state before the product with it, and not after */
    struct activation activation; /* of an RNN */
    float cell_limit;             /* of an LSTM; may be infinite */
};

/* Each is batch x units. Only an LSTM has the second. */
struct memory {
    int hidden, cell;
};

/* From frames x batch x inputs to frames x batch x units. The memory may start as NO_VALUE for zeros. */
int build_recurrence(struct builder *b, int input, const struct recurrence *r, struct memory *memory);

/* Runs `step` on each frame of frames x batch x width, and joins the hidden states that it leaves. */
typedef void recurrent_step(struct builder *b, const void *how, int frame, struct memory *memory);
int build_unrolled(struct builder *b, int frames, bool is_reversed, recurrent_step *step, const void *how,
                   struct memory *memory);

#endif
