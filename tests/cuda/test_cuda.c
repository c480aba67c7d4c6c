/* --target cuda, through the stand-in: between guard pages, and under ASan in a sanitised build. */
#include "support/entry.h"
#include "support/library.h"
#include "support/shell.h"
#include "support/testing.h"

#include <dlfcn.h>
#include <math.h>

static int sample_of(int count) {
    return getenv("CONVGEN_TEST_SAMPLE") ? count / 5 : count;
}

static void run_random_layers(uint64_t seed, int count, bool is_dense) {
    struct dice dice = seeded_dice(seed);
    struct trials trials = {0};
    while (trials.count < sample_of(count)) {
        struct naive_layer layer = random_layer(&dice, is_dense ? 30000 : 1000000);
        if (is_dense && (layer.op > CONV_TRANSPOSE || layer.groups > 3)) continue;
        if (is_dense) layer.inputs = layer.groups * roll(&dice, 8, 24);
        if (is_dense) layer.outputs = layer.groups * (roll(&dice, 0, 3) ? roll(&dice, 16, 40) : roll(&dice, 100, 140));
        add_trial(&trials, (struct trial){.layer = layer,
                                          .baked = !is_dense && roll(&dice, 0, 1),
                                          .any_schedule = true,
                                          .expected_code = is_dense ? "__shared__" : NULL});
    }
    run_cuda_trials(trials.list, trials.count, &dice);
}

static void random_layers_match_the_reference(void **state) {
    (void)state;
    run_random_layers(1, 120, false);
}

static void dense_layers_match_the_reference(void **state) {
    (void)state;
    run_random_layers(2, 60, true);
}

static void each_way_through_a_kernel_matches_the_reference(void **state) {
    (void)state;
    const struct naive_axis far = {
        .input = 3, .output = 3, .kernel = 3, .stride = 1, .dilation = 1 << 29, .before = 1 << 29, .after = 1 << 29};
    const struct trial trials[] = {
        {line_layer(CONV, 16, 1, same_axis(900, 3)), .expected_code = "__syncthreads_and"},
        {line_layer(CONV, 3, 3, same_axis(4000, 5)), .expected_code = "__syncthreads_and"},
        {line_layer(CONV, 96, 1, same_axis(5, 31)), .expected_code = "_join("},
        {line_layer(CONV, 1, 1, same_axis(50, 301)), .expected_code = "__shfl_xor_sync"},
        {line_layer(AVERAGE_POOL, 2, 2, same_axis(300, 201)), .expected_code = "_count_taps("},
        {line_layer(CONV, 2, 1, far), .expected_code = "long long"},
        {line_layer(CONV, 16, 1, far), .expected_code = "long long"},
    };
    struct dice dice = seeded_dice(3);
    run_cuda_trials(trials, LENGTH(trials), &dice);
}

/* Gives whether the output is right. */
static bool runs_right(const struct entry *entry, const struct text *code) {
    void *library = load_cuda_library(code);
    float *output = zeroed(entry->output_count, sizeof(float));
    void *scratch = zeroed(entry->scratch_bytes + 1, 1);
    ((void (*)(const void *, void *, void *))find_function(library, entry->name.text, ""))(entry->input.start, output,
                                                                                           scratch);
    bool is_right = true;
    for (size_t i = 0; i < entry->output_count; i++) is_right &= fabs(output[i] - entry->expected[i]) < 1e-3;
    free(scratch);
    free(output);
    (void)dlclose(library);
    return is_right;
}

static void a_missing_barrier_gives_wrong_results(void **state) {
    (void)state;
    struct dice dice = seeded_dice(4);
    struct trial trial = {line_layer(CONV, 32, 1, same_axis(40, 3)), .baked = true};
    struct entry entry = make_entry(&trial, 0, &dice);
    struct text code = {0};
    generate_cuda_entry(&entry, &dice, &code);
    assert_true(runs_right(&entry, &code));
    char *barrier = strstr(code.bytes, "__syncthreads();");
    assert_non_null(barrier);
    memset(barrier, ' ', strlen("__syncthreads();"));
    assert_false(runs_right(&entry, &code));
    text_free(&code);
    free_entry(&entry);
}

/* Without a driver, or without a device, the launch must give an error. */
static void nvcc_builds_a_host_without_warnings(void **state) {
    (void)state;
    if (shell("command -v nvcc") != 0) skip();
    struct dice dice = seeded_dice(5);
    struct text code = {0};
    for (int i = 0; i < sample_of(40); i++) {
        struct trial trial = {random_layer(&dice, 100000), .baked = i % 2, .any_schedule = true};
        if (i % 4 == 0 && trial.layer.op <= CONV_TRANSPOSE)
            trial.layer.inputs = trial.layer.outputs = 17 * trial.layer.groups;
        struct entry entry = make_entry(&trial, i, &dice);
        generate_cuda_entry(&entry, &dice, &code);
        free_entry(&entry);
    }
    put_file("many.cu", text_string(&code));
    text_free(&code);
    put_spec("spec.json", "{'op': 'max_pool', 'input': [1, 2, 8], 'kernel': 2}");
    put_file("host.c",
             "#include \"k.h\"\nint main(void) { return !k_supported() && k_launch(0, 0, 0, 0) == cudaSuccess; }\n");
    SHELL_OK("\"$CONVGEN\" spec.json -o k.cu --target cuda && nvcc -Werror=all-warnings -Xcompiler "
             "-Wall,-Wextra,-Werror many.cu k.cu host.c -o host && ./host && rm k.cu");
}

#define POOL "'op': 'max_pool', 'input': [1, 2, 8], 'kernel': 2"

static void refuses(const char *spec, const char *words, const char *part) {
    put_spec("spec.json", spec);
    assert_int_equal(shell("\"$CONVGEN\" %s", words), 1);
    assert_contains(shell_errors(), part);
    assert_false(file_exists("k.cu"));
}

static void what_is_not_for_the_gpu_is_refused(void **state) {
    (void)state;
    const char *write = "spec.json -o k.cu --target cuda";
    refuses("{" POOL ", 'dtype': 'int8', 'quantization': {'input': {'scale': 1}}}", write, "not for integer layers");
    refuses("{'input': [1, 4], 'layers': [{'op': 'relu'}]}", write, "not for networks");
    refuses("{'op': 'conv', 'input': [1, 1, 8], 'kernel': 2, 'filters': 1, 'padding': 'causal', 'stream': true}", write,
            "not for streams");
    refuses("{'op': 'conv', 'input': [1, 9, 32768, 256], 'kernel': [32768, 256], 'filters': 17}", write,
            "packed weights");
    refuses("{" POOL "}", "spec.json -o k.cu --target cuda --threads 2", "--threads");
    refuses("{" POOL "}", "spec.json -o k.cu --target cuda --cpu zen4", "sm_90");
    refuses("{" POOL "}", "spec.json -o k.cu --target cuda --name dim3", "nvcc");
    refuses("{" POOL "}", "spec.json -o k.cu --cpu sm_90", "needs the target cuda");
    refuses("{" POOL "}", "bench spec.json --target cuda", "cannot be compiled in memory");
}

static void the_files_and_the_report_agree(void **state) {
    (void)state;
    put_spec("spec.json", "{'op': 'conv', 'input': [1, 256, 4, 4], 'kernel': 3, 'filters': 64}");
    SHELL_OK("\"$CONVGEN\" spec.json -o k.cu --target cuda --cpu sm_90 && \"$CONVGEN\" explain spec.json --target cuda "
             "--cpu sm_90 --json");
    const char *scratch = strstr(shell_output(), "\"scratch_bytes\": ");
    assert_non_null(scratch);
    long bytes = strtol(scratch + strlen("\"scratch_bytes\": "), NULL, 10);
    assert_true(bytes > 0);
    assert_contains(file_text("k.h"), phrase("#define K_SCRATCH_BYTES %ld ", bytes).text);
    SHELL_OK("\"$CONVGEN\" spec.json -o k.cu --target cuda --max-scratch 0");
    assert_contains(file_text("k.h"), "#define K_SCRATCH_BYTES 0 ");
    assert_int_not_equal(shell("$CC -x c -c k.cu"), 0);
    assert_contains(shell_errors(), "--target cuda");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_layers_match_the_reference),
        cmocka_unit_test(dense_layers_match_the_reference),
        cmocka_unit_test(each_way_through_a_kernel_matches_the_reference),
        cmocka_unit_test(a_missing_barrier_gives_wrong_results),
        cmocka_unit_test(nvcc_builds_a_host_without_warnings),
        cmocka_unit_test(what_is_not_for_the_gpu_is_refused),
        cmocka_unit_test(the_files_and_the_report_agree),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
