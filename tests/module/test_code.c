/* What the generated code promises, apart from its results. */
#include "support/generator.h"
#include "support/library.h"
#include "support/shell.h"
#include "support/testing.h"

#include <locale.h>

static const struct isa *const targets[] = {&portable_isa, &avx2_isa, &avx512_isa};

/* Between them these use staging both ways, tables, phases, divisors, baked weights and a series for the activation. */
static const char *const specs[] = {
    "{'op': 'conv', 'input': [1, 9, 6, 20], 'filters': 16, 'kernel': 3, 'padding': 1, 'padding_mode': 'reflect', "
    "'activation': 'silu'}",
    "{'op': 'conv_transpose', 'framework': 'keras', 'input': [2, 3, 4, 5, 4], 'filters': 9, 'kernel': 3, 'strides': 2}",
    "{'op': 'average_pool', 'layout': 'NHWC', 'input': [1, 9, 30, 20], 'kernel': 3, 'padding': 1}",
    "{'op': 'max_pool', 'input': [1, 5, 9, 40], 'kernel': 3, 'strides': 2, 'padding': 1}",
    "{'op': 'conv', 'input': [1, 1, 900], 'weights': [[[1, 2, 3]]], 'bias': [4], 'padding': 'same', 'activation': "
    "'tanh'}",
};

/* x86 kernels compile for any x86, whatever the CPU can run. */
static bool can_compile(const struct isa *target) {
#if defined(__x86_64__) || defined(__i386__)
    return target != NULL;
#else
    return target == &portable_isa;
#endif
}

static void compile(const char *spec, const struct options *options) {
    char *code = code_of(spec, options);
    put_file("layer.c", code);
    free(code);
    SHELL_OK("$CC -std=c99 -O2 -Wall -Wextra -Werror -fno-stack-protector -U_FORTIFY_SOURCE -c layer.c");
}

static void objects_need_no_library_and_have_no_writable_data(void **state) {
    (void)state;
    for (int i = 0; i < LENGTH(specs) * LENGTH(targets); i++) {
        struct options options = default_options(targets[i % LENGTH(targets)]);
        if (!can_compile(options.machine.isa)) continue;
        compile(specs[i / LENGTH(targets)], &options);
        SHELL_OK("nm -u layer.o >needs && awk '$2 != \"memcpy\" && $2 != \"memset\"' needs");
        assert_string_equal(shell_output(), "");
        SHELL_OK("size layer.o | awk 'NR == 2 {print $2 + $3}'");
        assert_string_equal(shell_output(), "0\n");
        SHELL_OK("objdump -d layer.o >listing && awk '/\\t[ius]?div[bwlq]?[ \\t]/' listing");
        assert_string_equal(shell_output(), "");
    }
}

/* Between the prototypes and the entry points, a kernel has no condition at all. */
static void loop_bounds_are_literals_or_come_from_tables(void **state) {
    (void)state;
    for (int i = 0; i < LENGTH(specs); i++) {
        struct options options = default_options(&avx2_isa);
        char *code = code_of(specs[i], &options);
        put_file("whole.c", code);
        free(code);
        SHELL_OK("sed '/^.. A filter is/,/^void layer_pack/d' whole.c >layer.c"); /* no part of the computation */
        SHELL_OK(
            "grep -q 'for (' layer.c && sed -n 's/.*for (ptrdiff_t [a-z_]* = 0; [a-z_]* < \\([^;]*\\);.*/bound \\1/p;"
            " /for (/p' layer.c | awk '!/^bound ([0-9]+|[a-z]+->count|planes|rows|columns)$/'");
        assert_string_equal(shell_output(), "");
        SHELL_OK("sed '/^int layer_supported(void)$/,$d' layer.c | awk '/if \\(|\\?|while|switch/ &&"
                 " !/if \\((bias|first <= done( . .int64_t.parts . [0-9]+)? && done < last)\\)/'");
        assert_string_equal(shell_output(), "");
    }
}

static void assert_no_loop(char *code) {
    /* Packing is no part of the computation. */
    char *pack = strstr(code, "void *packed)\n{\n    unsigned char *bytes");
    if (pack) memset(pack, ' ', (size_t)(strstr(pack, "\n}\n") - pack));
    static const char *const loops[] = {"for (", "FOR_LANES", "while", "goto"};
    for (int i = 0; i < LENGTH(loops); i++) assert_lacks(code, loops[i]);
    free(code);
}

static void full_unrolling_leaves_no_loop(void **state) {
    (void)state;
    for (int i = 0; i < LENGTH(specs) * LENGTH(targets); i++) {
        struct options options = default_options(targets[i % LENGTH(targets)]);
        options.full_unroll = true;
        assert_no_loop(code_of(specs[i / LENGTH(targets)], &options));
    }
}

static void the_smallest_layers_have_no_loop_anyway(void **state) {
    (void)state;
    struct options options = default_options(&avx2_isa);
    assert_no_loop(code_of("{'op': 'conv', 'input': [1, 1, 259], 'filters': 1, 'kernel': 4}", &options));
    char *larger = code_of("{'op': 'conv', 'input': [1, 1, 2590], 'weights': [[[1, 2, 3, 4]]]}", &options);
    assert_contains(larger, "for (");
    free(larger);
}

static void full_unrolling_has_a_limit(void **state) {
    (void)state;
    struct options options = default_options(&portable_isa);
    options.full_unroll = true;
    struct planned planned;
    convgen_error error;
    assert_false(
        try_plan("{'op': 'conv', 'input': [1, 1, 262145], 'filters': 1, 'kernel': 1}", &options, &planned, &error));
    assert_contains(error.message, "has 262145 multiply-adds, and the limit is 262144");
    free_planned(&planned);
}

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part)) count++;
    return count;
}

static void full_unrolling_drops_zero_weights(void **state) {
    (void)state;
    struct options options = default_options(&portable_isa);
    options.full_unroll = true;
    char *code =
        code_of("{'op': 'conv', 'input': [1, 1, 3, 3], 'weights': [[[[0, 1, 0], [1, -4, 1], [0, 1, 0]]]]}", &options);
    assert_int_equal(count_of(code, "] * weights["), 5);
    free(code);
    compile("{'op': 'conv', 'input': [1, 1, 5], 'weights': [[[0, 0]]]}", &options);
    assert_lacks(file_text("layer.c"), "weights[");
}

static size_t code_length(const char *keys, int height, int width, struct options options) {
    char *code = code_of(phrase("{%s, 'input': [1, 4, %d, %d]}", keys, height, width).text, &options);
    size_t length = strlen(code);
    free(code);
    return length;
}

/* Which edge tiles a layer has depends on its size, so the text varies; it must not follow the size. */
static void code_does_not_grow_with_the_input(void **state) {
    (void)state;
    static const char *const layers[] = {
        "'op': 'conv', 'filters': 32, 'kernel': 3, 'padding': 1",
        "'op': 'conv', 'filters': 8, 'kernel': 5, 'padding': 2, 'padding_mode': 'circular'",
        "'op': 'conv_transpose', 'filters': 16, 'kernel': 4, 'strides': 2, 'padding': 1",
        "'op': 'average_pool', 'kernel': 3, 'padding': 1",
    };
    for (int i = 0; i < LENGTH(layers) * LENGTH(targets); i++) {
        const char *keys = layers[i / LENGTH(targets)];
        struct options direct = default_options(targets[i % LENGTH(targets)]), patches = direct;
        direct.exact = patches.follows_choice = true;
        bool pool = strstr(keys, "pool") != NULL;
        int width = pool ? 9600 : 480; /* wide enough for a first, a middle and a last span */
        assert_in_range(code_length(keys, 4800, 10 * width, direct), 1, code_length(keys, 480, width, direct) * 5 / 4);
        if (pool) continue;

        /* Both sizes leave the same remainders here, so only the numbers in the text may grow. */
        patches.choice = (struct choice){ALGORITHM_PATCHES, 1, 12, 1, .variants = {{4, 3}, {4, 3}}};
        assert_in_range(code_length(keys, 4800, 4800, patches), 1, code_length(keys, 480, 480, patches) * 21 / 20);
    }
}

static void long_padded_rows_keep_the_code_small(void **state) {
    (void)state;
    for (int i = 0; i < LENGTH(targets); i++) {
        struct options options = default_options(targets[i]);
        char *code = code_of("{'op': 'conv', 'input': [1, 1, 48000], 'filters': 16, 'kernel': 4096, 'padding': 'same'}",
                             &options);
        assert_in_range(count_of(code, "\n"), 1, 3000);
        free(code);
    }
}

static void outputs_that_no_tap_reaches_count_against_unrolling(void **state) {
    (void)state;
    struct options options = default_options(&portable_isa);
    char *code = code_of(
        "{'op': 'conv_transpose', 'input': [1, 4, 8], 'kernel': 3, 'dilations': 1000000, 'filters': 4}", &options);
    assert_in_range(count_of(code, "\n"), 1, 3000);
    free(code);
}

static void the_locale_changes_nothing(void **state) {
    (void)state;
    const char *spec =
        "{'op': 'conv', 'input': [1, 1, 9], 'weights': [[[0.1, 1e-20, 3, 16777216]]], 'activation': 'TANH'}";
    struct options options = default_options(&portable_isa);
    char *plain = code_of(spec, &options);
    assert_contains(plain, "0.1f, 1e-20f, 3.0f, 16777216.0f,");

    put_file("comma", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    (void)shell("localedef -c -i ./comma ./with_comma"); /* it warns of the categories that are missing */
    assert_int_equal(setenv("LOCPATH", ".", 1), 0);
    char *local = setlocale(LC_NUMERIC, "with_comma") ? code_of(spec, &options) : NULL;
    bool had_comma = local && localeconv()->decimal_point[0] == ',', same = local && strcmp(plain, local) == 0;
    (void)setlocale(LC_NUMERIC, "C");
    (void)unsetenv("LOCPATH");
    free(plain);
    free(local);
    if (!had_comma) skip();
    assert_true(same);
}

static void the_wrong_architecture_stops_with_advice(void **state) {
    (void)state;
    struct options options = default_options(&avx2_isa);
    char *code = code_of(specs[0], &options);
    put_file("layer.c", code);
    free(code);
    put_file("stddef.h", "");
    put_file("stdint.h", "");
    put_file("string.h", "");
    assert_int_not_equal(shell("$CC -undef -nostdinc -I. -E layer.c"), 0);
    assert_contains(shell_errors(), "--target avx2");
}

static void kernels_know_whether_the_cpu_can_run_them(void **state) {
    (void)state;
    put_file("main.c", "int layer_supported(void);\nint main(void) { return layer_supported(); }\n");
    for (int i = 0; i < LENGTH(targets); i++) {
        struct options options = default_options(targets[i]);
        if (!can_compile(targets[i])) continue;
        compile(specs[3], &options);
        SHELL_OK("$CC main.c layer.o -o ask");
        assert_int_equal(shell("./ask"), host_runs(targets[i], false));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_need_no_library_and_have_no_writable_data),
        cmocka_unit_test(loop_bounds_are_literals_or_come_from_tables),
        cmocka_unit_test(full_unrolling_leaves_no_loop),
        cmocka_unit_test(the_smallest_layers_have_no_loop_anyway),
        cmocka_unit_test(full_unrolling_has_a_limit),
        cmocka_unit_test(full_unrolling_drops_zero_weights),
        cmocka_unit_test(code_does_not_grow_with_the_input),
        cmocka_unit_test(long_padded_rows_keep_the_code_small),
        cmocka_unit_test(outputs_that_no_tap_reaches_count_against_unrolling),
        cmocka_unit_test(the_locale_changes_nothing),
        cmocka_unit_test(the_wrong_architecture_stops_with_advice),
        cmocka_unit_test(kernels_know_whether_the_cpu_can_run_them),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
