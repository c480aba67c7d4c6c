/* The examples, and what the README shows of them. */
#include "support/shell.h"
#include "support/testing.h"

static void every_spec_gives_c_that_compiles(void **state) {
    (void)state;
    SHELL_OK("for spec in \"$PROJECT\"/examples/*.json; do \"$CONVGEN\" \"$spec\" -o kernel.c &&"
             " $CC -std=c99 -Wall -Wextra -Werror -c kernel.c || exit; done");
    assert_lacks(shell_errors(), "warning");
}

static void the_stem_counts_its_taps(void **state) {
    (void)state;
    SHELL_OK("\"$BUILD/examples/stem\"");
    assert_contains(shell_output(), "112x112 output:\n  27 .. 18\n  18 .. 12\n");
}

static void threads_give_what_one_call_gives(void **state) {
    (void)state;
    SHELL_OK("\"$BUILD/examples/stem_threads\"");
    assert_contains(shell_output(), "0 of 401408 outputs differ");
}

static void images_of_any_size_are_sharpened(void **state) {
    (void)state;
    put_file("grey.pgm", "P5 # a comment\n4 1\n255\nAAPP");
    SHELL_OK("\"$BUILD/examples/sharpen\" grey.pgm out.pgm");
    assert_string_equal(file_text("out.pgm"), "P5\n4 1\n255\nA2_P");
    put_file("colour.ppm", "P6\n1 2\n100\nAZ2PZ`");
    SHELL_OK("\"$BUILD/examples/sharpen\" colour.ppm out.ppm");
    assert_memory_equal(file_text("out.ppm"), "P6\n1 2\n100\n2Z\x04_Zd", 17);
    put_file("short.pgm", "P5 4 4 255 AA");
    assert_int_equal(shell("\"$BUILD/examples/sharpen\" short.pgm out.pgm"), 1);
}

/* Each build must notice new weights, and then a new spec. The pause outlasts a tick of the file system's clock. */
static void check_aot_build(const char *tool, const char *configure, const char *build, const char *program) {
    static const char *const steps[][2] = {
        {"true", "0 0 0 2 6 8 8 8\n"},
        {"head -c -4 weights.npy >new && printf '\\0\\0\\0\\0' >>new && cat new >weights.npy", "0 0 0 0 4 6 6 6\n"},
        {"sed s/same/causal/ smooth.json >new && cat new >smooth.json", "0 0 0 0 0 4 6 6\n"},
    };
    if (shell("command -v %s", tool) != 0) skip();
    SHELL_OK("rm -rf aot && cp -R \"$PROJECT/examples/aot\" aot && cd aot && PATH=\"$BUILD:$PATH\" && %s", configure);
    for (int i = 0; i < LENGTH(steps); i++) {
        SHELL_OK("cd aot && PATH=\"$BUILD:$PATH\" && sleep 0.05 && %s && %s >&2 && %s", steps[i][0], build, program);
        assert_string_equal(shell_output(), steps[i][1]);
    }
}

static void make_regenerates_the_kernel(void **state) {
    (void)state;
    check_aot_build("make", "true", "make", "./smooth");
}

static void cmake_regenerates_the_kernel(void **state) {
    (void)state;
    check_aot_build("cmake", "cmake -B build -G Ninja", "cmake --build build", "build/smooth");
}

static void meson_regenerates_the_kernel(void **state) {
    (void)state;
    check_aot_build("meson", "meson setup build", "ninja -C build", "build/smooth");
}

static void the_firmware_examples_pass_their_self_test(void **state) {
    (void)state;
    if (shell("command -v cmake") != 0) skip();
    SHELL_OK("for system in zephyr esp-idf; do PATH=\"$BUILD:$PATH\" cmake -G Ninja -S \"$PROJECT/tests/firmware\""
             " -B $system -DSYSTEM=$system && cmake --build $system && $system/application || exit; done");
}

/* Every line of the README's C, but for the elisions. */
static void the_readme_quotes_real_output(void **state) {
    (void)state;
    SHELL_OK("\"$CONVGEN\" \"$PROJECT/examples/stem.json\" --target avx2 >stem.c &&"
             " sed -n '/^\\/\\* stem: Generated/,/^```$/p' \"$PROJECT/README.md\" | grep -v -e '^```' -e '^ "
             "*\\.\\.\\.$' >quoted");
    assert_int_equal(shell("grep -vxFf stem.c quoted"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spec_gives_c_that_compiles),
        cmocka_unit_test(the_stem_counts_its_taps),
        cmocka_unit_test(threads_give_what_one_call_gives),
        cmocka_unit_test(images_of_any_size_are_sharpened),
        cmocka_unit_test(make_regenerates_the_kernel),
        cmocka_unit_test(cmake_regenerates_the_kernel),
        cmocka_unit_test(meson_regenerates_the_kernel),
        cmocka_unit_test(the_readme_quotes_real_output),
        cmocka_unit_test(the_firmware_examples_pass_their_self_test),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
