/* The command, as a user or a build system meets it. Each test has a folder of its own. */
#include "support/generator.h"
#include "support/shell.h"
#include "support/testing.h"

#include <jansson.h>

#define CONVGEN "\"$CONVGEN\" "
#define LAYER                                                                                                          \
    "'op': 'conv', 'input': [1, 3, 7, 5], 'out_channels': 4, 'kernel': 3, 'strides': 2, 'padding': 'same_upper'"

static int with_spec(void **state) {
    if (enter_folder(state) != 0) return 1;
    put_spec("spec.json", "{" LAYER "}");
    return 0;
}

static void assert_files(const char *names) {
    SHELL_OK("echo *");
    assert_string_equal(shell_output(), names);
}

static void writes_a_kernel_and_its_header(void **state) {
    (void)state;
    SHELL_OK(CONVGEN "spec.json -o stem.c");
    assert_string_equal(shell_errors(), "stem: output 1x4x4x3, target portable (--target auto is fast on any machine, "
                                        "and --target native is this one's best)\n");
    assert_contains(
        file_text("stem.h"),
        "#define STEM_OUTPUT_SHAPE {1, 4, 4, 3}\n#define STEM_OUTPUT_COUNT 48\n#define STEM_OUTPUT_BYTES 192\n");
    assert_contains(file_text("stem.h"),
                    "void stem(const float *input, const void *packed, float *output, void *scratch);");
    SHELL_OK(CONVGEN "--target=AVX2 spec.json -o stem.c");
    assert_string_equal(shell_errors(), "stem: output 1x4x4x3, target avx2\n");
    assert_files("spec.json stem.c stem.h\n");
}

/* Among a few layers, another CPU's costs are sure to change some schedule. */
static void a_named_target_is_planned_for_a_generic_cpu_unless_one_is_named(void **state) {
    (void)state;
    put_spec("net.json", "{'layout': 'channels_last', 'input': [1, 96, 96, 160], 'layers': ["
                         "{'op': 'max_pool', 'kernel': 3}, {'op': 'average_pool', 'kernel': 3, 'strides': 2},"
                         "{'op': 'max_pool', 'kernel': 2, 'strides': 1}, {'op': 'max_pool', 'kernel': 5}]}");
    SHELL_OK("for cpu in generic zen3 zen4 skylake native; do " CONVGEN
             "net.json --target avx512 --cpu $cpu >$cpu.c || exit; done");
    SHELL_OK(CONVGEN "net.json --target avx512 | cmp - generic.c && ! cmp -s zen4.c skylake.c");
    SHELL_OK(CONVGEN "net.json --target native >a.c && " CONVGEN "net.json --target native --cpu native | cmp - a.c");
    SHELL_OK(CONVGEN "spec.json --target neon >a.c && " CONVGEN "spec.json --target neon --cpu native | cmp - a.c");
    assert_int_equal(shell(CONVGEN "spec.json --target neon --cpu zen4"), 1);
    assert_contains(shell_errors(), "zen4 is for the x86 targets");
    assert_int_equal(shell(CONVGEN "spec.json --cpu skylak"), 2);
    assert_contains(shell_errors(), "did you mean \"skylake\"");
}

static void the_header_serves_cplusplus(void **state) {
    (void)state;
    if (shell("command -v c++") != 0) skip();
    put_file("host.cpp", "#include \"stem.h\"\n#include \"stem.h\"\nint main() { return !stem_supported(); }\n");
    SHELL_OK(CONVGEN "spec.json -o stem.c && $CC -c stem.c && c++ -Wall -Werror host.cpp stem.o -o host && ./host");
}

static void standard_streams_give_the_same_bytes_as_files(void **state) {
    (void)state;
    SHELL_OK(CONVGEN "spec.json -o layer.c && " CONVGEN "- <spec.json | cmp - layer.c");
}

static void names_come_from_the_option_the_spec_or_the_file(void **state) {
    (void)state;
    put_spec("named.json", "{" LAYER ", 'name': 'given'}");
    static const char *const cases[][2] = {
        {"named.json -o a.c --name chosen", "chosen:"},
        {"named.json -o a.c", "given:"},
        {"spec.json -o 'my kernel.v2.c'", "my_kernel_v2:"},
        {"spec.json -o 3x3.c", "layer_3x3:"},
        {"spec.json -o main.c", "layer_main:"},
        {"spec.json", "spec:"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        SHELL_OK(CONVGEN "%s", cases[i][0]);
        assert_memory_equal(shell_errors(), cases[i][1], strlen(cases[i][1]));
    }
}

static void a_name_may_be_any_word_that_the_kernel_uses_itself(void **state) {
    (void)state;
    SHELL_OK(
        "for name in input weights bias output packed scratch part parts row x w l acc0 value panels work; do " CONVGEN
        "spec.json --name $name --threads 2 >>all.c || exit; done; $CC -std=c99 -Wall -Wextra -Werror -c all.c");
}

static void weights_are_found_beside_the_spec(void **state) {
    (void)state;
    SHELL_OK("mkdir model");
    put_spec("model/spec.json", "{'op': 'conv', 'input': [1, 1, 4], 'weights': 'w.npy'}");
    static const char npy[] =
        "\x93NUMPY\x01\x00\x37\x00{'descr':'>f4','fortran_order':False,'shape':(1,1,1),}\n\x40\x20\0\0";
    put_bytes("model/w.npy", npy, sizeof npy - 1);
    SHELL_OK(CONVGEN "model/spec.json");
    assert_contains(shell_output(), "2.5f");
}

static void explain_prints_one_json_object(void **state) {
    (void)state;
    SHELL_OK(CONVGEN "explain spec.json --json");
    json_t *report = json_loads(shell_output(), 0, NULL);
    json_t *output = json_pack("[iiii]", 1, 4, 4, 3), *weights = json_pack("[iiii]", 4, 3, 3, 3);
    assert_true(json_equal(json_object_get(report, "output"), output));
    assert_true(json_equal(json_object_get(report, "weights"), weights));
    json_decref(weights);
    json_decref(output);
    json_decref(report);
    SHELL_OK(CONVGEN "explain spec.json");
    assert_contains(shell_output(), "padding same_upper: height 1 before, 1 after; width 1 before, 1 after\n");
}

static void every_command_warns(void **state) {
    (void)state;
    put_spec("spec.json", "{" LAYER ", 'dilations': [2, 1]}");
    SHELL_OK(CONVGEN "spec.json -o a.c");
    assert_contains(shell_errors(), "spec.json: warning: padding:");
    SHELL_OK(CONVGEN "explain --json spec.json");
    assert_contains(shell_errors(), "spec.json: warning: padding:");
}

static void another_framework_s_op_under_onnx_s_defaults_is_warned_of(void **state) {
    (void)state;
    put_spec("spec.json", "{'op': 'MaxPool2d', 'input': [1, 3, 8, 8], 'kernel_size': 2}");
    SHELL_OK(CONVGEN "explain spec.json");
    assert_contains(shell_errors(), "warning: op: ONNX has no op of this name");
}

static void help_and_version_succeed(void **state) {
    (void)state;
    SHELL_OK(CONVGEN "--help");
    assert_contains(shell_output(), "Usage: convgen SPEC");
    SHELL_OK(CONVGEN "--version");
    assert_memory_equal(shell_output(), "convgen ", strlen("convgen "));
}

static void wrong_usage_exits_with_2(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "no spec"},
        {"spec.json other.json", "one too many"},
        {"spec.json --tagret avx2", "did you mean --target?"},
        {"spec.json --target avx", "did you mean \"avx2\"?"},
        {"spec.json --threads 0", "from 1 to 1024"},
        {"spec.json --unroll some", "auto or full"},
        {"spec.json --name 2d", "not a C identifier"},
        {"spec.json -o", "-o needs a value"},
        {"spec.json --json", "--json does not apply to writing C"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        assert_int_equal(shell(CONVGEN "%s", cases[i][0]), 2);
        assert_contains(shell_errors(), cases[i][1]);
    }
}

static void a_refusal_leaves_earlier_output_as_it_was(void **state) {
    (void)state;
    put_spec("bad.json", "{" LAYER ", 'groups': 2}");
    assert_int_equal(shell(CONVGEN "bad.json -o a.c"), 1);
    assert_contains(shell_errors(), "bad.json: groups:");
    assert_files("bad.json spec.json\n");
    SHELL_OK(CONVGEN "spec.json -o a.c && cat a.c a.h >.before");
    assert_int_equal(shell(CONVGEN "bad.json -o a.c"), 1);
    assert_int_equal(shell(CONVGEN "absent.json -o a.c"), 1);
    SHELL_OK("cat a.c a.h | cmp - .before");
}

static void a_failed_write_leaves_earlier_output_as_it_was(void **state) {
    (void)state;
    SHELL_OK(CONVGEN "spec.json -o a.c && cat a.c a.h >.before");
    assert_int_equal(shell("ulimit -f 4; " CONVGEN "spec.json -o a.c --name other"), 1);
    assert_contains(shell_errors(), "a.c: cannot write");
    SHELL_OK("cat a.c a.h | cmp - .before");
    assert_int_equal(shell(CONVGEN "spec.json -o absent/a.c"), 1);
    assert_int_equal(shell(CONVGEN "spec.json >&-"), 1);
    assert_files("a.c a.h spec.json\n");
}

static void files_of_the_user_s_are_never_replaced(void **state) {
    (void)state;
    put_file("mine.h", "int mine;\n");
    assert_int_equal(shell(CONVGEN "spec.json -o mine.c"), 1);
    assert_contains(shell_errors(), "mine.h: convgen did not write this header");
    assert_int_equal(shell(CONVGEN "spec.json -o mine.h"), 1);
    assert_int_equal(shell(CONVGEN "spec.json -o ./spec.json"), 1);
    assert_string_equal(file_text("mine.h"), "int mine;\n");
    assert_contains(file_text("spec.json"), "same_upper\"");
    assert_files("mine.h spec.json\n");
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, with_spec, leave_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(writes_a_kernel_and_its_header),
        IN_FOLDER(a_named_target_is_planned_for_a_generic_cpu_unless_one_is_named),
        IN_FOLDER(the_header_serves_cplusplus),
        IN_FOLDER(standard_streams_give_the_same_bytes_as_files),
        IN_FOLDER(names_come_from_the_option_the_spec_or_the_file),
        IN_FOLDER(a_name_may_be_any_word_that_the_kernel_uses_itself),
        IN_FOLDER(weights_are_found_beside_the_spec),
        IN_FOLDER(explain_prints_one_json_object),
        IN_FOLDER(every_command_warns),
        IN_FOLDER(another_framework_s_op_under_onnx_s_defaults_is_warned_of),
        IN_FOLDER(help_and_version_succeed),
        IN_FOLDER(wrong_usage_exits_with_2),
        IN_FOLDER(a_refusal_leaves_earlier_output_as_it_was),
        IN_FOLDER(a_failed_write_leaves_earlier_output_as_it_was),
        IN_FOLDER(files_of_the_user_s_are_never_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
