/* Integer kernels against the naive reference, bit for bit. The arguments are as for test_kernels. */
#include "support/shell.h"
#include "support/testing.h"
#include "support/trials.h"

#include <math.h>

static struct runner runner;

static void run_random(uint64_t seed, int count, long most_multiply_adds, struct trial kind) {
    run_random_trials(&runner, seed, count, most_multiply_adds, kind, true);
}

static void planned_schedules_match_the_reference(void **state) {
    (void)state;
    run_random(21, 30, 300000, (struct trial){0});
}

static void every_kind_of_schedule_matches_the_reference(void **state) {
    (void)state;
    run_random(22, 50, 100000, (struct trial){.any_schedule = true});
}

static void compact_kernels_match_the_reference(void **state) {
    (void)state;
    run_random(23, 25, 100000, (struct trial){.any_schedule = true, .optimizes_size = true});
}

static void fully_unrolled_kernels_match_the_reference(void **state) {
    (void)state;
    run_random(24, 12, 1000, (struct trial){.full_unroll = true, .any_schedule = true});
}

static struct naive_layer pointwise(long pixels, long inputs, long outputs, struct naive_integers integers) {
    struct naive_layer layer = line_layer(CONV, inputs, 1, same_axis(pixels, 1));
    layer.outputs = outputs;
    layer.channels_last = true;
    layer.integers = integers;
    return layer;
}

/* With every value at one end of its range and every zero point at one, a product or a pair of them overflows 16 bits.
 */
static void extreme_values_and_zero_points_do_not_saturate(void **state) {
    (void)state;
    enum { PIXELS = 5, INPUTS = 96, OUTPUTS = 9 };
    static float ends[4][INPUTS * OUTPUTS];
    for (int i = 0; i < INPUTS * OUTPUTS; i++) ends[0][i] = -128, ends[1][i] = 127, ends[2][i] = 0, ends[3][i] = 255;
    struct trials trials = {0};
    struct dice dice = seeded_dice(25);
    for (int i = 0; i < 24; i++) {
        int input = i % 4, weights = i / 4 % 4;
        struct naive_integers integers = {.input = input < 2 ? SIGNED_BYTES : UNSIGNED_BYTES,
                                          .weights = weights < 2 ? SIGNED_BYTES : UNSIGNED_BYTES,
                                          .raw = true};
        if (i < 16) integers.input_zero = (int)ends[input ^ 1][0], integers.weights_zero = (int)ends[weights ^ 1][0];
        struct naive_layer layer = pointwise(PIXELS, INPUTS, OUTPUTS, integers);
        add_trial(&trials, (struct trial){.layer = layer,
                                          .input = ends[input],
                                          .weights = ends[weights],
                                          .baked = i % 3 == 0,
                                          .any_schedule = i % 5 == 0});
    }
    runner.run(trials.list, trials.count, runner.target, &dice);
}

/* The weights are 1, so a sum is its channel's bias plus any byte. The ratios run through every power of two from far
 * below the last that TFLite keeps to far above 1; they make many ties, and the biases reach the ends of int32. */
static void every_shift_and_every_tie_is_rounded_right(void **state) {
    (void)state;
    enum { PIXELS = 256, CHANNELS = 52 };
    static float input[PIXELS], ones[CHANNELS], biases[3][CHANNELS];
    static const float mantissas[] = {1, 0.99999994F, 1.37F};
    for (int i = 0; i < PIXELS; i++) input[i] = (float)(i - 128);
    for (int i = 0; i < CHANNELS; i++) {
        ones[i] = 1;
        biases[1][i] = ldexpf(i % 2 ? -3 : 3, i < 7 ? 29 : i < 36 ? 35 - i : 0); /* one and a half outputs */
        biases[2][i] = i % 2 ? -0x1.fffffcp30F : 0x1.fffffcp30F;
    }
    struct trials trials = {0};
    for (int i = 0; i < 27; i++) {
        struct naive_integers integers = {SIGNED_BYTES,
                                          SIGNED_BYTES,
                                          .rounding = (enum naive_rounding)(i % 3),
                                          .output_zero = i % 2   ? -128
                                                         : i % 4 ? 127
                                                                 : 3,
                                          .input_scale = mantissas[i / 9],
                                          .weights_scale = 0x1p-36F,
                                          .scale_growth = 2,
                                          .output_scale = 1};
        struct naive_layer layer = pointwise(PIXELS, 1, i % 4 ? CHANNELS : 34, integers); /* 34 stay below a quarter */
        add_trial(&trials, (struct trial){.layer = layer,
                                          .input = input,
                                          .weights = ones,
                                          .bias = biases[i / 3 % 3],
                                          .baked = i % 2,
                                          .any_schedule = true});
    }
    struct dice dice = seeded_dice(26);
    runner.run(trials.list, trials.count, runner.target, &dice);
}

/* Even windows over few values tie all the time. */
static void averages_round_their_ties_right(void **state) {
    (void)state;
    static const long kernels[] = {2, 4, 6, 10, 14, 998};
    static float inputs[2][1100 * 3];
    struct dice dice = seeded_dice(27);
    for (int i = 0; i < LENGTH(inputs[0]); i++)
        inputs[0][i] = (float)roll(&dice, -3, 2), inputs[1][i] = (float)roll(&dice, 254, 255);
    struct trials trials = {0};
    for (int i = 0; i < 4 * LENGTH(kernels); i++) {
        struct naive_axis axis = same_axis(1100, kernels[i / 4]);
        if (axis.kernel > 100) axis.before = axis.after = 0;
        struct naive_layer layer = line_layer(AVERAGE_POOL, 3, 3, axis);
        layer.counts_padding = i % 3;
        layer.integers = (struct naive_integers){i % 2 ? UNSIGNED_BYTES : SIGNED_BYTES,
                                                 .rounding = i & 2 ? IN_FLOATS : TWICE,
                                                 .input_zero = 101,
                                                 .output_zero = 101,
                                                 .input_scale = 1,
                                                 .output_scale = 1};
        add_trial(&trials, (struct trial){.layer = layer, .input = inputs[i % 2]});
    }
    runner.run(trials.list, trials.count, runner.target, &dice);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planned_schedules_match_the_reference),
        cmocka_unit_test(every_kind_of_schedule_matches_the_reference),
        cmocka_unit_test(compact_kernels_match_the_reference),
        cmocka_unit_test(fully_unrolled_kernels_match_the_reference),
        cmocka_unit_test(extreme_values_and_zero_points_do_not_saturate),
        cmocka_unit_test(every_shift_and_every_tie_is_rounded_right),
        cmocka_unit_test(averages_round_their_ties_right),
    };
    int status = choose_runner(argc, argv, true, &runner);
    return status ? status : cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
