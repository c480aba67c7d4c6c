/* What steers the planner: `convgen tune`, schedule files, --exact and --max-scratch. */
#include "support/generator.h"
#include "support/layers.h"
#include "support/shell.h"
#include "support/testing.h"

#include <math.h>

#define CONVGEN "\"$CONVGEN\" "
#define DENSE "'op': 'conv', 'layout': 'NHWC', 'input': [1, 24, 24, 32], 'kernel': 3, 'padding': 1"

/* As the first release with schedules wrote them. They must open in every later one. */
#define VERSION_1_HEAD                                                                                                 \
    "{'format_version': 1, 'target': 'avx2', 'layer': {'op': 'conv', 'layout': 'NHWC', 'input': [1, 24, 24, 32], "     \
    "'output': [1, 24, 24, 48], 'groups': 1, 'kernel': [3, 3], 'strides': [1, 1], 'dilations': [1, 1], "               \
    "'padding_before': [1, 1], 'padding_mode': 'zeros', 'activation': 'none'},\n'schedule': "
static const char version_1_patches[] = VERSION_1_HEAD
    "{'algorithm': 'patches', 'patch': [2, 4], 'piece': [3, 3], 'channel_vectors': 3, 'bundle': 12, 'chunk': 3}}";
static const char version_1_direct[] = VERSION_1_HEAD
    "{'algorithm': 'direct', 'lanes': 'output channels', 'axis': 1, 'channel_vectors': 2, 'pixel_vectors': 4, "
    "'staging': 'span', 'span': 2, 'chunk': 1}}";

static void put_json(const char *path, const char *text) {
    char *json = double_quoted(text);
    put_file(path, json);
    free(json);
}

static int with_files(void **state) {
    if (enter_folder(state) != 0) return 1;
    put_json("dense.json", "{" DENSE ", 'filters': 48}");
    put_json("wider.json", "{" DENSE ", 'filters': 64}");
    put_json("mirror.json", "{" DENSE ", 'filters': 48, 'padding_mode': 'reflect'}");
    put_json("pool.json", "{'op': 'max_pool', 'input': [1, 8, 20, 20], 'kernel': 5}");
    put_json("patches.json", version_1_patches);
    put_json("direct.json", version_1_direct);
    return 0;
}

static void assert_fails(int status, const char *arguments, const char *part) {
    assert_int_equal(shell(CONVGEN "%s", arguments), status);
    assert_contains(shell_errors(), part);
}

static void a_tuned_schedule_gives_the_same_c_every_time(void **state) {
    (void)state;
    static const char *const jobs[][2] = {
        {"dense.json", ""}, {"pool.json", "--threads 2"}, {"pool.json", "--target portable"}};
    for (int i = 0; i < LENGTH(jobs); i++) {
        SHELL_OK(CONVGEN "tune %s %s --budget 0.3 -o tuned.json", jobs[i][0], jobs[i][1]);
        assert_contains(shell_errors(), " s, target ");
        assert_lacks(shell_errors(), "warning");
        assert_contains(file_text("tuned.json"), "\"format_version\": 1");
        SHELL_OK(CONVGEN "%s --schedule tuned.json >a.c && " CONVGEN "%s --schedule tuned.json | cmp - a.c", jobs[i][0],
                 jobs[i][0]);
        SHELL_OK(CONVGEN "bench %s --schedule tuned.json", jobs[i][0]);
    }
}

static void tuning_keeps_to_the_options(void **state) {
    (void)state;
    SHELL_OK(CONVGEN "tune dense.json --exact --max-scratch 0 --budget 0.2 >tuned.json");
    SHELL_OK(CONVGEN "explain dense.json --schedule tuned.json --exact --max-scratch 0");
    assert_contains(shell_output(), "no scratch");
    assert_fails(1, "tune dense.json -o dense.json", "this is one of the inputs");
    assert_fails(1, "tune dense.json -o absent/tuned.json", "cannot write");
    assert_lacks(shell_errors(), "tuning:");
    SHELL_OK(CONVGEN "tune dense.json --budget 1e-9");
    assert_contains(shell_errors(), "give a larger --budget");
    assert_fails(2, "tune dense.json --budget 0", "--budget takes a number of seconds");
    assert_fails(2, "tune dense.json --schedule direct.json", "--schedule does not apply to tune");
}

static void schedules_of_format_1_open(void **state) {
    (void)state;
    SHELL_OK(CONVGEN "explain dense.json --schedule patches.json");
    assert_contains(shell_output(), "avx2, Winograd F(2x4, 3x3): tiles of 4 pixels by 24 channels");
    SHELL_OK(CONVGEN "dense.json --schedule direct.json --target avx2 -o k.c --depfile k.d");
    assert_contains(file_text("k.c"), "avx2, direct: tiles of 4 pixels by 16 channels");
    assert_contains(file_text("k.c"), "A span of 8 pixels by 16 channels");
    assert_string_equal(file_text("k.d"), "k.c: dense.json direct.json\ndirect.json:\n");
}

static void a_schedule_for_something_else_is_refused(void **state) {
    (void)state;
    assert_fails(1, "wider.json --schedule patches.json",
                 "patches.json: the schedule is for another layer: its output is");
    assert_fails(1, "mirror.json --schedule patches.json",
                 "its padding_mode is \"zeros\", and this one's is \"reflect\"");
    assert_fails(1, "dense.json --schedule patches.json --target avx512", "is for the target avx2, not avx512");
    assert_fails(1, "dense.json --schedule patches.json --exact", "--exact: the schedule uses Winograd");
    assert_fails(1, "dense.json --schedule direct.json --max-scratch 1K", "--max-scratch: the schedule needs");
}

static void damaged_schedules_are_refused(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"direct", "s/\"format_version\": 1/\"format_version\": 2/", "use a newer one"},
        {"direct", "s/\"format_version\": 1/\"format_version\": -3/", "they start at 1"},
        {"direct", "s/avx2/native/", "not the same on every machine"},
        {"direct", "s/}}$//", "bad.json:2: invalid JSON"},
        {"direct", "s/\"chunk\"/\"chink\"/", "not a schedule as `convgen tune` writes it"},
        {"direct", "s/output channels/rows/", "lanes: \"rows\" is unknown"},
        {"direct", "s/\"span\": 2/\"span\": 4294967298/", "is not from 0 to"},
        {"direct", "s/\"axis\": 1/\"axis\": 7/", "see its lanes, axis and staging"},
        {"direct", "s/\"pixel_vectors\": 4/\"pixel_vectors\": 0/", "does not fit this layer"},
        {"direct", "s/\"channel_vectors\": 2/\"channel_vectors\": 0/", "does not fit this layer"},
        {"direct", "s/\"pixel_vectors\": 4/\"pixel_vectors\": 24/", "does not fit this layer"},
        {"patches", "s/\\[2, 4\\]/[2, 9]/", "see its patch and piece"},
        {"patches", "s/\"bundle\": 12/\"bundle\": 0/", "does not fit this layer"},
        {"patches", "s/\"channel_vectors\": 3/\"channel_vectors\": 99/", "does not fit this layer"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        SHELL_OK("sed '%s' %s.json >bad.json", cases[i][1], cases[i][0]);
        assert_fails(1, "dense.json --schedule bad.json", cases[i][2]);
    }
    assert_fails(1, "dense.json --schedule absent.json", "absent.json: cannot open");
    assert_fails(1, "dense.json --schedule dense.json", "not a schedule as `convgen tune` writes it");
}

static void compare_with_fresh(const struct schedule *listed, void *context) {
    struct options options = *(const struct options *)context;
    options.follows_choice = true;
    options.choice = listed->choice;
    struct schedule fresh;
    convgen_error error;
    assert_true(plan_schedule(listed->stencil, &options, &fresh, &error));
    assert_true(estimate_cycles(&fresh) == estimate_cycles(listed));
    assert_int_equal(part_scratch_bytes(&fresh), part_scratch_bytes(listed));
    assert_memory_equal(&fresh.packing, &listed->packing, sizeof fresh.packing);
    assert_memory_equal(&fresh.bundling.input_rows, &listed->bundling.input_rows, sizeof(struct point_buffer));
    assert_memory_equal(&fresh.bundling.output_rows, &listed->bundling.output_rows, sizeof(struct point_buffer));
}

/* The search changes one schedule over and over, and nothing of an earlier choice may stay in it. */
static void a_schedule_follows_from_its_choice_alone(void **state) {
    (void)state;
    struct dice dice = seeded_dice(1);
    for (int i = 0; i < 150; i++) {
        struct naive_layer naive = random_layer(&dice, 100000000);
        struct options options = default_options(i % 2 ? &avx2_isa : &avx512_isa);
        struct text spec = spec_for(&naive, NULL, NULL);
        struct planned planned;
        plan_of(text_string(&spec), &options, &planned);
        each_schedule(planned.schedule.stencil,
                      &(struct search){&options, compare_with_fresh, &options, .ceiling = NULL});
        free_planned(&planned);
        text_free(&spec);
    }
}

static int64_t planned_scratch(const char *spec, struct options options) {
    struct planned planned;
    plan_of(spec, &options, &planned);
    int64_t bytes = scratch_bytes(&planned.schedule, &options);
    free_planned(&planned);
    return bytes;
}

static void scratch_stays_under_the_limit(void **state) {
    (void)state;
    static const char spec[] = "{" DENSE ", 'filters': 48}";
    struct options options = default_options(&avx2_isa);
    options.threads = 3;
    int64_t bytes = planned_scratch(spec, options);
    assert_true(bytes > 0);
    for (options.limits_scratch = true; bytes > 0;) {
        options.max_scratch = bytes * 2 / 3;
        bytes = planned_scratch(spec, options);
        assert_in_range(bytes, 0, options.max_scratch);
    }
    assert_fails(1, "mirror.json --max-scratch 0", "--max-scratch: 0 is too little; this layer needs at least");
    SHELL_OK(CONVGEN "mirror.json --max-scratch $(" CONVGEN
                     "mirror.json --max-scratch 0 2>&1 | sed 's/.*least //; s/ .*//')");
    assert_fails(2, "dense.json --max-scratch -1", "a whole number of bytes");
    assert_fails(2, "dense.json --max-scratch 1.5M", "a whole number of bytes");
}

/* Its weights are large and its patches few, so the quickest plan for one thread has a single share. */
static void a_plan_for_threads_has_work_for_each(void **state) {
    (void)state;
    for (int threads = 2; threads <= 8; threads *= 2) {
        struct options options = default_options(&avx2_isa);
        options.threads = threads;
        struct planned planned;
        plan_of("{'op': 'conv', 'layout': 'NHWC', 'input': [1, 8, 8, 256], 'filters': 256, 'kernel': 3}", &options,
                &planned);
        assert_true(is_transformed(&planned.schedule.choice));
        assert_true(planned.schedule.bundling.chunks >= threads);
        free_planned(&planned);
    }
}

static int count_nans(const convgen_options *options) {
    enum { PIXELS = 24 * 24, INPUTS = 32, OUTPUTS = 48 };
    static float input[PIXELS * INPUTS], weights[OUTPUTS * INPUTS * 9], output[PIXELS * OUTPUTS];
    input[(size_t)(10 * 24 + 10) * INPUTS] = NAN;
    convgen_error error;
    convgen_layer *layer = convgen_layer_load("dense.json", &error);
    convgen_kernel *kernel = convgen_compile(layer, options, &error);
    if (!kernel) FAIL("%s", error.message);
    void *scratch = zeroed(convgen_scratch_bytes(kernel), 1);
    assert_int_equal(convgen_set_weights(kernel, weights, NULL), 0);
    convgen_run(kernel, input, output, scratch);
    int count = 0;
    for (int i = 0; i < PIXELS * OUTPUTS; i++) count += isnan(output[i]) != 0;
    free(scratch);
    convgen_kernel_free(kernel);
    convgen_layer_free(layer);
    return count / OUTPUTS;
}

static void exact_kernels_keep_a_nan_within_its_windows(void **state) {
    (void)state;
    assert_in_range(count_nans(NULL), 10, 4 * 36);
    assert_int_equal(count_nans(&(convgen_options){.exact = 1}), 9);
    assert_int_equal(count_nans(&(convgen_options){.max_scratch = &(size_t){0}}), 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tuned_schedule_gives_the_same_c_every_time),
        cmocka_unit_test(tuning_keeps_to_the_options),
        cmocka_unit_test(schedules_of_format_1_open),
        cmocka_unit_test(a_schedule_for_something_else_is_refused),
        cmocka_unit_test(damaged_schedules_are_refused),
        cmocka_unit_test(a_schedule_follows_from_its_choice_alone),
        cmocka_unit_test(scratch_stays_under_the_limit),
        cmocka_unit_test(a_plan_for_threads_has_work_for_each),
        cmocka_unit_test(exact_kernels_keep_a_nan_within_its_windows),
    };
    return cmocka_run_group_tests(tests, with_files, leave_folder);
}
