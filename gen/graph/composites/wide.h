/* TFLite's operators on int16, to the bit, and its integer LSTM, whose gates are int16. No kernel takes that type, so
 * they are made of kernels on bytes, of maps and of tables. */
#ifndef CONVGEN_GRAPH_COMPOSITES_WIDE_H
#define CONVGEN_GRAPH_COMPOSITES_WIDE_H

#include "graph/composites/recurrent.h"

/* The upper and the lower bytes each go through `window`, which is for int8 and gives raw sums. `types` has the true
 * scales, and the activation only clamps. The inputs are a window's first three. */
int build_wide_window(struct builder *b, const struct window *window, const int *inputs,
                      const struct quantization *types, const struct activation *activation);

int build_wide_activation(struct builder *b, int input, const struct activation *activation, struct element_type type);
int build_wide_softmax(struct builder *b, int input, struct softmax softmax, struct element_type type);

/* The hidden state is int8, and the cell's is int16 with a scale that is a power of two. */
struct integer_lstm {
    struct window windows[2]; /* that give the raw sums of the frames, and those of a hidden state */
    int weights[2], bias;
    float scales[2][MOST_GATES]; /* of those weights */
    float cell_limit;
    bool is_reversed;
};

int build_integer_lstm(struct builder *b, int input, const struct integer_lstm *lstm, struct memory *memory);

#endif
