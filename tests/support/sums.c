#include "support/sums.h"

#include "support/testing.h"

enum { MOST_VALUES = 1 << 18 };

struct long_layer {
    enum naive_op op;
    long inputs, outputs;
    struct naive_axis rows, columns;
};

/* Long in the channels, along a row, down the rows and in both; the last three meet padding. */
static const struct long_layer layers[] = {
    {CONV, 30011, 5, {1, 0, 1, 1, 1, 0, 0}, {3, 0, 1, 1, 1, 0, 0}},
    {CONV, 2503, 9, {4, 0, 3, 1, 1, 0, 0}, {9, 0, 3, 1, 1, 1, 1}},
    {CONV, 1, 2, {1, 0, 1, 1, 1, 0, 0}, {40020, 0, 40003, 1, 1, 0, 0}},
    {AVERAGE_POOL, 3, 3, {211, 0, 211, 1, 1, 0, 0}, {199, 0, 199, 1, 1, 0, 0}},
    {AVERAGE_POOL, 3, 3, {1, 0, 1, 1, 1, 0, 0}, {60001, 0, 60001, 1, 1, 0, 0}},
    {AVERAGE_POOL, 2, 2, {20011, 0, 20010, 1, 1, 0, 0}, {3, 0, 2, 1, 1, 0, 0}},
    {AVERAGE_POOL, 2, 2, {9001, 0, 9001, 1, 1, 2, 2}, {3, 0, 2, 1, 1, 0, 0}},
    {AVERAGE_POOL, 2, 2, {15, 0, 15, 1, 1, 0, 0}, {601, 0, 601, 1, 1, 1, 0}},
    {CONV_TRANSPOSE, 5003, 3, {3, 0, 3, 1, 1, 1, 1}, {4, 0, 3, 2, 1, 1, 1}},
};

static struct naive_layer naive_of(const struct long_layer *given, bool channels_last) {
    bool pool = given->op == AVERAGE_POOL;
    struct naive_layer layer = {.op = given->op,
                                .channels_last = channels_last,
                                .has_bias = !pool,
                                .rank = 2,
                                .batch = 1,
                                .inputs = given->inputs,
                                .outputs = given->outputs,
                                .groups = pool ? given->inputs : 1,
                                .axes = {given->rows, given->columns},
                                .weights_layout = "OIHW"};
    long shape[5];
    assert_true(size_outputs(&layer, false));
    assert_true(naive_input_count(&layer) <= MOST_VALUES && naive_weights_shape(&layer, shape) <= MOST_VALUES);
    return layer;
}

/* The terms differ, so that a misplaced one shows. Their last bits are alike, so that all round the same way. */
static struct trial drifting_trial(struct naive_layer layer) {
    static float input[MOST_VALUES], weights[MOST_VALUES];
    struct dice dice = seeded_dice(40);
    for (int i = 0; i < MOST_VALUES; i++) {
        input[i] = 0.7F + (float)roll(&dice, -1, 2) / 8;
        weights[i] = (float)roll(&dice, 1, 2);
    }
    return (struct trial){.layer = layer, .input = input, .weights = weights, .tolerance = 1e-5, .is_exact = true};
}

void add_long_sums(struct trials *trials, int draws) {
    for (int i = 0; i < draws * LENGTH(layers); i++) {
        struct trial trial = drifting_trial(naive_of(&layers[i / draws], (i / draws + i % draws) % 2));
        trial.any_schedule = i % draws > 0;
        add_trial(trials, trial);
    }
}

void add_unrolled_long_sums(struct trials *trials) {
    static const struct long_layer unrolled[] = {
        {CONV, 10007, 1, {1, 0, 1, 1, 1, 0, 0}, {1, 0, 1, 1, 1, 0, 0}},
        {AVERAGE_POOL, 1, 1, {3, 0, 3, 1, 1, 0, 0}, {1400, 0, 1401, 1, 1, 1, 0}}};
    for (int i = 0; i < LENGTH(unrolled); i++) {
        struct trial trial = drifting_trial(naive_of(&unrolled[i], false));
        trial.full_unroll = true;
        add_trial(trials, trial);
    }
}
