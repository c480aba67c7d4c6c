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

/* Every line of the README's C, but for the elisions. */
static void the_readme_quotes_real_output(void **state) {
    (void)state;
    SHELL_OK("\"$CONVGEN\" \"$PROJECT/examples/stem.json\" --target avx2 >stem.c &&"
             " sed -n '/^```c$/,/^```$/p' \"$PROJECT/README.md\" | grep -v -e '^```' -e '^ *\\.\\.\\.$' >quoted");
    assert_int_equal(shell("grep -vxFf stem.c quoted"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spec_gives_c_that_compiles),
        cmocka_unit_test(the_stem_counts_its_taps),
        cmocka_unit_test(the_readme_quotes_real_output),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
