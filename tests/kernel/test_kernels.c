/* Generated kernels against the naive reference, for the target that the first argument names; with a second, through
 * libtcc or on that board. */
#include "support/shell.h"
#include "support/sums.h"
#include "support/testing.h"
#include "support/trials.h"

#include <float.h>
#include <math.h>

static struct runner runner;

static void run_random(uint64_t seed, int count, long most_multiply_adds, struct trial kind) {
    run_random_trials(&runner, seed, count, most_multiply_adds, kind, false);
}

static void planned_schedules_match_the_reference(void **state) {
    (void)state;
    run_random(1, 70, 2000000, (struct trial){0});
}

static void every_kind_of_schedule_matches_the_reference(void **state) {
    (void)state;
    run_random(2, 90, 1000000, (struct trial){.any_schedule = true});
}

static void patches_of_random_layers_match_the_reference(void **state) {
    (void)state;
    run_random(12, 30, 1000000, (struct trial){.any_schedule = true, .prefers_patches = true});
}

static void fully_unrolled_kernels_match_the_reference(void **state) {
    (void)state;
    run_random(3, 15, 5000, (struct trial){.full_unroll = true});
    run_random(4, 25, 2000, (struct trial){.full_unroll = true, .any_schedule = true});
}

static void threaded_kernels_match_the_reference(void **state) {
    (void)state;
    run_random(5, 10, 1000000, (struct trial){.threads = 3, .any_schedule = true});
}

static void every_kind_of_schedule_accumulates(void **state) {
    (void)state;
    struct dice dice = seeded_dice(17);
    if (board_name) skip();
    for (int round = 0; round < runner.rounds; round++) {
        struct trials trials = {0};
        while (trials.count < 24) {
            struct trial trial = {random_layer(&dice, 500000), .any_schedule = true, .accumulates = true,
                                  .prefers_patches = trials.count % 3 == 0};
            trial.layer.channels_last = true;
            if (trial.layer.op <= CONV_TRANSPOSE) add_trial(&trials, trial);
        }
        runner.run(trials.list, trials.count, runner.target, &dice);
    }
}

static struct extent widest_tile(const struct naive_layer *naive) {
    struct options options = default_options(runner.target);
    struct text spec = spec_for(naive, NULL, NULL);
    struct planned planned;
    plan_of(text_string(&spec), &options, &planned);
    free_planned(&planned);
    text_free(&spec);
    return planned.schedule.tile;
}

/* One less, as many and one more than one tile and two tiles hold, of pixels and of channels. */
static void sizes_around_tile_edges_match_the_reference(void **state) {
    (void)state;
    struct trials trials = {0};
    for (int kind = 0; kind < 4; kind++) {
        bool depthwise = kind & 1;
        struct naive_layer large = line_layer(CONV, 96, depthwise ? 96 : 1, same_axis(1920, 3));
        large.channels_last = kind & 2;
        large.batch = 5;
        struct extent tile = widest_tile(&large);
        for (long step = 0; step < 12; step++) {
            long tiles = step / 3 % 2 + 1, off = step % 3 - 1;
            long pixels = step < 6 ? tiles * tile.pixels + off : 2 * tile.pixels + 3;
            long channels = step < 6 ? 19 : tiles * tile.groups * tile.outputs + off;
            if (channels == 0) continue;
            struct naive_layer layer = line_layer(CONV, channels, depthwise ? channels : 1, same_axis(pixels, 3));
            layer.channels_last = large.channels_last;
            layer.batch = large.batch;
            add_trial(&trials, (struct trial){.layer = layer});
        }
    }
    struct dice dice = seeded_dice(6);
    runner.run(trials.list, trials.count, runner.target, &dice);
}

static void long_kernel_rows_match_the_reference(void **state) {
    (void)state;
    struct dice dice = seeded_dice(7);
    struct trials trials = {0};
    for (int i = 0; i < 20; i++) {
        enum naive_op op = (enum naive_op)(i % 4);
        bool padded = i % 8 < 4, planned = padded && i >= 8;
        long kernel = planned || !padded ? roll(&dice, 33, 600) : roll(&dice, 33, 45), channels = roll(&dice, 1, 9);
        struct naive_axis axis = {
            2 * kernel + roll(&dice, 0, 200), 0, kernel, roll(&dice, 1, 3), roll(&dice, 1, 2), 0, 0};
        if (padded) axis.before = axis.after = kernel / 2;
        if (op == CONV_TRANSPOSE && !padded) axis.before = axis.after = (kernel - 1) * axis.dilation;
        struct naive_layer layer = line_layer(op, channels, op > CONV_TRANSPOSE || i % 3 ? channels : 1, axis);
        layer.channels_last = roll(&dice, 0, 1);
        if (op == CONV) layer.fill = (enum naive_fill)roll(&dice, ZEROS, CIRCULAR);
        add_trial(&trials, (struct trial){.layer = layer, .any_schedule = !planned});
    }
    runner.run(trials.list, trials.count, runner.target, &dice);
}

/* Enough weights for several chunks, with a short last chunk and a short last block. */
static void large_weights_match_the_reference(void **state) {
    (void)state;
    struct trials trials = {0};
    for (int kind = 0; kind < 4; kind++) {
        struct naive_layer layer = line_layer(kind & 1 ? CONV_TRANSPOSE : CONV, 278, 1, same_axis(14, 3));
        layer.groups = kind & 1 ? 2 : 1;
        layer.outputs = 1174 * layer.groups;
        layer.channels_last = kind & 2;
        add_trial(&trials, (struct trial){.layer = layer, .any_schedule = kind & 1});
    }
    struct dice dice = seeded_dice(8);
    runner.run(trials.list, trials.count, runner.target, &dice);
}

/* Tensors that outgrow the L2 cache, so that tiles ask for the next tile, the next lines and the next outputs. */
static void prefetching_tiles_match_the_reference(void **state) {
    (void)state;
    static const struct choice line_wide = {.lanes = LANES_PIXELS, .channel_vectors = 6, .pixel_vectors = 2};
    struct trials trials = {0};
    for (int kind = 0; kind < 3; kind++) {
        struct naive_axis axis = kind < 2 ? same_axis(9001, 1) : (struct naive_axis){17001, 0, 4, 4, 1, 0, 0};
        struct naive_layer layer = line_layer(kind < 2 ? CONV : CONV_TRANSPOSE, kind < 2 ? 60 : 1, 1, axis);
        layer.outputs = kind == 1 ? 6 : 16;
        layer.channels_last = kind != 1;
        bool is_avx2 = runner.target == &avx2_isa; /* the sizes suit its caches */
        add_trial(&trials, (struct trial){.layer = layer,
                                          .choice = is_avx2 && kind == 1 ? &line_wide : NULL,
                                          .expected_code = is_avx2 ? "prefetch(" : NULL});
    }
    struct dice dice = seeded_dice(13);
    runner.run(trials.list, trials.count, runner.target, &dice);
}

/* With one row of outputs and no padding, the staged plane and the staged output meet in one call. */
static void staged_planes_do_not_alias_the_staged_output(void **state) {
    (void)state;
    static const struct choice plane = {.channel_vectors = 1, .inner = 1, .pixel_vectors = 4, .staging = STAGE_PLANE};
    struct naive_layer layer = {.op = AVERAGE_POOL,
                                .rank = 2,
                                .batch = 1,
                                .inputs = 24,
                                .outputs = 24,
                                .groups = 24,
                                .axes = {{4, 0, 4, 1, 1, 0, 0}, {22, 0, 3, 1, 1, 0, 0}}};
    assert_true(size_outputs(&layer, false));
    struct dice dice = seeded_dice(14);
    runner.run(&(struct trial){.layer = layer, .choice = &plane}, 1, runner.target, &dice);
}

/* One whole chunk and one short one, around a table of a single line. */
static void chunks_keep_their_variables_apart(void **state) {
    (void)state;
    struct naive_layer layer = {.op = CONV,
                                .fill = CIRCULAR,
                                .rank = 2,
                                .batch = 1,
                                .inputs = 6,
                                .outputs = 9,
                                .groups = 3,
                                .axes = {{1, 0, 2, 2, 1, 1, 0}, same_axis(70, 3)},
                                .weights_layout = "OIHW"};
    assert_true(size_outputs(&layer, false));
    struct trials trials = {0};
    for (int i = 0; i < 16; i++) add_trial(&trials, (struct trial){.layer = layer, .any_schedule = true});
    struct dice dice = seeded_dice(11);
    runner.run(trials.list, trials.count, runner.target, &dice);
}

static void activations_keep_their_precision_at_every_size(void **state) {
    (void)state;
    enum { COUNT = 2000 };
    static float input[COUNT] = {0, NAN, INFINITY, FLT_MAX, -FLT_MAX, 88.3F, -88.3F, 88.5F, -88.5F, 1e30F, -1e30F};
    for (int i = 11; i < COUNT; i++) input[i] = (i % 2 ? -1e-12F : 1e-12F) * powf(1.0163F, (float)i);
    static const float one = 1;
    struct trials trials = {0};
    for (enum naive_activation activation = 0; activation < ACTIVATIONS; activation++) {
        struct naive_layer layer = line_layer(CONV, 1, 1, same_axis(COUNT, 1));
        layer.has_bias = false;
        layer.activation = activation;
        add_trial(&trials, (struct trial){.layer = layer, .input = input, .weights = &one});
    }
    struct dice dice = seeded_dice(9);
    runner.run(trials.list, trials.count, runner.target, &dice);
}

static void padding_never_wins_a_maximum(void **state) {
    (void)state;
    enum { PIXELS = 70, CHANNELS = 9 };
    static float input[PIXELS * CHANNELS];
    for (int i = 0; i < PIXELS * CHANNELS; i++) input[i] = i % 50 ? -INFINITY : -FLT_MAX;
    struct trials trials = {0};
    for (int i = 0; i < 12; i++) {
        struct naive_layer layer = line_layer(MAX_POOL, CHANNELS, CHANNELS, same_axis(PIXELS, 5));
        layer.channels_last = i % 2;
        add_trial(&trials, (struct trial){.layer = layer, .any_schedule = true, .input = input});
    }
    struct dice dice = seeded_dice(10);
    runner.run(trials.list, trials.count, runner.target, &dice);
}

static void long_sums_do_not_drift(void **state) {
    (void)state;
    struct trials trials = {0};
    struct dice dice = seeded_dice(15);
    bool is_slow = !board_name && !host_runs(runner.target, false); /* through SIMDe, or a trap for each instruction */
    add_long_sums(&trials, is_slow ? 1 : 1 + runner.rounds);
    if (runner.rounds > 1) add_unrolled_long_sums(&trials); /* which only libtcc compiles quickly */
    runner.run(trials.list, trials.count, runner.target, &dice);
}

/* What a block's addition rounds off is a difference, which infinities would turn into a NaN. */
static void long_sums_keep_an_infinity(void **state) {
    (void)state;
    enum { TAPS = 4200 };
    static float input[3][TAPS];
    for (int i = 0; i < TAPS; i++) input[0][i] = input[1][i] = input[2][i] = 0.7F;
    input[0][3] = INFINITY, input[1][2000] = -INFINITY;
    struct naive_layer layer = line_layer(AVERAGE_POOL, 3, 3, (struct naive_axis){TAPS, 0, TAPS, 1, 1, 0, 0});
    struct trial trial = {.layer = layer, .input = (const float *)input, .tolerance = 1e-5};
    struct dice dice = seeded_dice(16);
    runner.run(&trial, 1, runner.target, &dice);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planned_schedules_match_the_reference),
        cmocka_unit_test(every_kind_of_schedule_matches_the_reference),
        cmocka_unit_test(patches_of_random_layers_match_the_reference),
        cmocka_unit_test(fully_unrolled_kernels_match_the_reference),
        cmocka_unit_test(threaded_kernels_match_the_reference),
        cmocka_unit_test(every_kind_of_schedule_accumulates),
        cmocka_unit_test(sizes_around_tile_edges_match_the_reference),
        cmocka_unit_test(long_kernel_rows_match_the_reference),
        cmocka_unit_test(large_weights_match_the_reference),
        cmocka_unit_test(prefetching_tiles_match_the_reference),
        cmocka_unit_test(staged_planes_do_not_alias_the_staged_output),
        cmocka_unit_test(chunks_keep_their_variables_apart),
        cmocka_unit_test(activations_keep_their_precision_at_every_size),
        cmocka_unit_test(padding_never_wins_a_maximum),
        cmocka_unit_test(long_sums_do_not_drift),
        cmocka_unit_test(long_sums_keep_an_infinity),
    };
    int status = choose_runner(argc, argv, false, &runner);
    return status ? status : cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
