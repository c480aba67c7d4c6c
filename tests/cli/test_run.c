/* `convgen run` and `convgen bench`. */
#include "base/file.h"
#include "front/spec/npy.h"
#include "support/shell.h"
#include "support/testing.h"

#include <jansson.h>

#define CONVGEN "\"$CONVGEN\" "

static int with_files(void **state) {
    if (enter_folder(state) != 0) return 1;
    put_file("open.json", "{\"op\": \"conv\", \"input\": [1, 1, 4], \"filters\": 1, \"kernel\": 2}");
    put_file("baked.json", "{\"op\": \"conv\", \"input\": [1, 1, 4], \"weights\": \"w.npy\", \"bias\": \"b.npy\"}");
    put_npy("x.npy", &(struct tensor){{3, {1, 1, 4}}, TYPE_FLOAT32, (float[]){1, 2, 3, 4}});
    put_npy("w.npy", &(struct tensor){{3, {1, 1, 2}}, TYPE_FLOAT32, (float[]){10, 1}});
    put_npy("b.npy", &(struct tensor){{1, {1}}, TYPE_FLOAT32, (float[]){100}});
    return 0;
}

static void assert_output(const float expected[3]) {
    struct text file = {0};
    struct tensor output = {0};
    convgen_error error;
    if (!read_file("y.npy", MAX_MODEL_BYTES, &file, &error) || !load_npy("y.npy", TYPE_FLOAT32, &output, &error))
        FAIL("%s", error.message);
    assert_string_equal(shape_phrase(&output.shape).text, "1x1x3");
    assert_memory_equal(output.values, expected, 3 * sizeof(float));
    assert_int_equal((file.length - 3 * sizeof(float)) % 64, 0);
    free(output.values);
    text_free(&file);
    SHELL_OK("rm y.npy");
}

static void runs_with_weights_from_the_spec_or_the_command_line(void **state) {
    (void)state;
    static const char *const ways[] = {"baked.json", "baked.json --threads 3", "baked.json --compiler cc",
                                       "baked.json --target portable", "open.json --weights w.npy --bias b.npy"};
    for (int i = 0; i < LENGTH(ways); i++) {
        SHELL_OK(CONVGEN "run %s --input x.npy -o y.npy", ways[i]);
        assert_output((float[]){112, 123, 134});
    }
}

static void libtcc_needs_no_compiler(void **state) {
    (void)state;
    if (!HAS_LIBTCC) skip();
    SHELL_OK("PATH= CC=absent " CONVGEN "run open.json --weights w.npy --input x.npy -o y.npy");
    assert_output((float[]){12, 23, 34});
}

static void wrong_tensors_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"open.json --input x.npy -o y.npy", "give --weights, of shape 1x1x2 (OIW)"},
        {"baked.json --input x.npy --weights w.npy -o y.npy", "the spec bakes its weights in"},
        {"baked.json --input w.npy -o y.npy", "w.npy: has shape 1x1x2, but the layer takes 1x1x4 (NCW)"},
        {"open.json --input x.npy --weights x.npy -o y.npy", "x.npy: has shape 1x1x4, but the layer takes 1x1x2"},
        {"open.json --input x.npy --weights w.npy --bias w.npy -o y.npy", "one for each output channel"},
        {"baked.json --input open.json -o y.npy", "open.json: not a .npy file"},
        {"baked.json --input x.npy -o ./x.npy", "one of the inputs"},
        {"baked.json --input x.npy -o w.npy", "one of the inputs"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        assert_int_equal(shell(CONVGEN "run %s", cases[i][0]), 1);
        assert_contains(shell_errors(), cases[i][1]);
        assert_false(file_exists("y.npy"));
    }
    assert_int_equal(shell(CONVGEN "run baked.json -o y.npy"), 2);
}

static void bench_reports_consistent_figures(void **state) {
    (void)state;
    SHELL_OK(CONVGEN "bench open.json --json --threads 2");
    json_t *report = json_loads(shell_output(), 0, NULL);
    double seconds = 0, gflops = 0, compile_seconds = 0;
    int threads = 0;
    assert_int_equal(json_unpack(report, "{sF sF sF si}", "seconds_per_call", &seconds, "gflops", &gflops,
                                 "compile_seconds", &compile_seconds, "threads", &threads),
                     0);
    assert_true(threads == 2 && compile_seconds > 0);
    assert_int_equal((int)(seconds * gflops * 1e9 + 0.5), 2 * 6);
    json_decref(report);
}

static void bench_profiles_each_step_of_a_network(void **state) {
    (void)state;
    put_spec("net.json", "{'input': [1, 1, 4], 'layers': [{'op': 'conv', 'weights': 'w.npy'}, {'op': 'softmax'}]}");
    SHELL_OK(CONVGEN "bench net.json --steps --json");
    json_t *report = json_loads(shell_output(), 0, NULL), *steps = json_object_get(report, "steps");
    double shares = 0;
    assert_int_equal(json_array_size(steps), 2);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const char *op = NULL;
        double share = 0, of_limit = 0;
        json_int_t work = 0;
        assert_int_equal(json_unpack(json_array_get(steps, i), "{ss sF sF sI}", "op", &op, "share", &share,
                                     "share_of_limit", &of_limit, "multiply_adds", &work),
                         0);
        assert_string_equal(op, i ? "softmax" : "conv");
        assert_true(of_limit > 0 && (work > 0) == (i == 0));
        shares += share;
    }
    assert_float_equal(shares, 1, 1e-6);
    json_decref(report);
    SHELL_OK(CONVGEN "bench net.json --steps --threads 2 | grep -E '^ +1  softmax '");
    SHELL_OK("! " CONVGEN "bench open.json --steps 2>message && grep 'steps is for networks' message");
}

static void a_depfile_lists_the_spec_and_its_weights(void **state) {
    (void)state;
    SHELL_OK("mkdir 'my $layer' && cp baked.json w.npy b.npy 'my $layer' && " CONVGEN
             "'my $layer/baked.json' -o k.c --depfile k.d");
    assert_string_equal(file_text("k.d"), "k.c: my\\ $$layer/baked.json my\\ $$layer/w.npy my\\ $$layer/b.npy\n"
                                          "my\\ $$layer/w.npy:\nmy\\ $$layer/b.npy:\n");
    assert_int_equal(shell(CONVGEN "baked.json -o new.c --depfile ./new.h"), 1);
    assert_contains(shell_errors(), "two outputs");
    assert_false(file_exists("new.c"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_with_weights_from_the_spec_or_the_command_line),
        cmocka_unit_test(libtcc_needs_no_compiler),
        cmocka_unit_test(wrong_tensors_are_refused),
        cmocka_unit_test(bench_reports_consistent_figures),
        cmocka_unit_test(bench_profiles_each_step_of_a_network),
        cmocka_unit_test(a_depfile_lists_the_spec_and_its_weights),
    };
    return cmocka_run_group_tests(tests, with_files, leave_folder);
}
