/* Nothing of the user's is lost to an output, and Make and Ninja both follow a depfile. */
#include "support/shell.h"
#include "support/testing.h"

#define CONVGEN "\"$CONVGEN\" "

static int with_specs(void **state) {
    int status = enter_folder(state);
    put_spec("layer.json", "{'op': 'conv', 'input': [1, 1, 4], 'weights': 'w.npy'}");
    put_spec("net.json", "{'input': [1, 1, 4], 'layers': [{'op': 'conv', 'weights': 'w.npy'}, {'op': 'reshape', "
                         "'shape': [-1]}]}");
    put_npy("w.npy", &(struct tensor){{3, {1, 1, 2}}, TYPE_FLOAT32, (float[]){10, 1}});
    put_npy("x.npy", &(struct tensor){{3, {1, 1, 4}}, TYPE_FLOAT32, (float[]){1, 2, 3, 4}});
    return status;
}

/* Each writes the file "out" from the spec that follows. */
static const char *const writers[] = {
    "-o out",
    "-o k.c --depfile out",
    "run --input x.npy -o out",
    "tune --budget 0.01 --compiler cc --target scalar -o out",
    "explain -o out",
    "explain --json -o out",
    "explain --svg -o out",
};

static void a_file_of_the_user_s_is_kept_beside_the_output(void **state) {
    (void)state;
    for (int i = 0; i < LENGTH(writers); i++) {
        struct phrase text = phrase("k.c: net.json\n\tmy own rule %d\n", i), backup = phrase("out.~%d~", i + 1);
        put_file("out", text.text);
        SHELL_OK(CONVGEN "%s net.json", writers[i]);
        assert_contains(shell_errors(), "warning");
        assert_contains(shell_errors(), backup.text);
        assert_string_equal(file_text(backup.text), text.text);
        assert_lacks(file_text("out"), "my own");
    }
    put_file("k.weights", "mine");
    SHELL_OK(CONVGEN "net.json -o k.c --weights-file");
    assert_string_equal(file_text("k.weights.~1~"), "mine");
}

static void assert_replaced_quietly(const char *command, const char *first, const char *second) {
    SHELL_OK(": >out && " CONVGEN "%s %s && cp out earlier && " CONVGEN "%s %s", command, first, command, second);
    assert_lacks(shell_errors(), "warning");
    assert_false(file_exists("out.~1~"));
    assert_int_equal(shell("cmp out earlier"), 1);
}

static void empty_files_and_convgen_s_own_are_just_replaced(void **state) {
    (void)state;
    for (int i = 0; i < LENGTH(writers); i++) {
        assert_replaced_quietly(writers[i], "layer.json", "net.json");
        assert_replaced_quietly(writers[i], "net.json", "layer.json");
    }
    assert_replaced_quietly("net.json --depfile out", "-o k.c", "-o other.c");
    assert_replaced_quietly("explain layer.json -o out", "--as pytorch", "--as keras");
    assert_replaced_quietly("net.json -o k.c --weights-file out", "--target scalar", "--target avx2");
}

/* The folder is $DIR, so that the shell leaves its name alone. */
static void assert_followed(const char *tool, const char *is_up_to_date) {
    SHELL_OK("rm -f k.c && touch -d '2 hours ago' \"$DIR\"/* && %s && %s", tool, is_up_to_date);
    for (const char *const *file = (const char *[]){"layer.json", "w.npy", NULL}; *file; file++) {
        SHELL_OK("touch -d '1 hour' \"$DIR/%s\"", *file);
        assert_int_equal(shell("%s", is_up_to_date), 1);
        SHELL_OK("touch -d '2 hours ago' \"$DIR/%s\" && %s", *file, is_up_to_date);
    }
}

static void a_depfile_is_followed_or_its_path_is_refused(void **state) {
    (void)state;
    put_file("Makefile", "k.c:\n\t\"$$CONVGEN\" \"$$DIR/layer.json\" -o k.c --depfile k.d\n-include k.d\n");
    put_file("build.ninja", "rule r\n  command = \"$$CONVGEN\" \"$$DIR/layer.json\" -o k.c --depfile k.d\n"
                            "  depfile = k.d\nbuild k.c: r\n");
    for (const char *sign = "\t\n !\"#$%&'()*+,-.:;<=>?@[\\]^_`{|}~\xE9"; *sign; sign++) {
        assert_int_equal(setenv("DIR", phrase("a%cb", *sign).text, 1), 0);
        SHELL_OK("rm -f k.[cd] && mkdir \"$DIR\" && cp layer.json w.npy \"$DIR\"");
        if (strchr("\t\n\"&'*;<>?[\\^`|", *sign)) {
            assert_int_equal(shell("make"), 2);
            assert_contains(shell_errors(), "Make or Ninja would misread");
            assert_false(file_exists("k.c"));
            continue;
        }
        assert_followed("make", "make -q");
        assert_followed("ninja", "ninja -n | grep -q 'no work'");
    }
    assert_int_equal(shell(CONVGEN "layer.json -o a=b/k.c --depfile k.d"), 1);
    assert_contains(shell_errors(), "the = in this path");
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, with_specs, leave_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_file_of_the_user_s_is_kept_beside_the_output),
        IN_FOLDER(empty_files_and_convgen_s_own_are_just_replaced),
        IN_FOLDER(a_depfile_is_followed_or_its_path_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
