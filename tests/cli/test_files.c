/* Specs and arrays as people save them, files past the limits, and writes that fail. */
#include "support/generator.h"
#include "support/shell.h"
#include "support/testing.h"

#define CONVGEN "\"$CONVGEN\" "

static void put_weights(int version, const char *dictionary, const void *data, size_t size) {
    struct text file = {0};
    const char lengths[] = {(char)version, 0, (char)strlen(dictionary), 0, 0, 0};
    text_add(&file, "\x93NUMPY");
    text_add_bytes(&file, lengths, version == 1 ? 4 : 6);
    text_add(&file, dictionary);
    text_add_bytes(&file, data, size);
    put_bytes("w.npy", file.bytes, file.length);
    text_free(&file);
}

#define FROM_FILE "{'op': 'conv', 'input': [1, 2, 9], 'weights': 'w.npy'}"
#define HEADER(type, fortran, shape) "{'descr': '" type "', 'fortran_order': " fortran ", 'shape': " shape ", }\n"

static void npy_files_give_the_same_as_lists(void **state) {
    (void)state;
    const char *inline_spec = "{'op': 'conv', 'input': [1, 2, 9], 'weights': [[[1, 2], [0.5, -2]]]}";
    put_weights(1, HEADER("<f4", "False", "(1, 2, 2)"), "\0\0\x80\x3F\0\0\0\x40\0\0\0\x3F\0\0\0\xC0", 16);
    assert_same_code(FROM_FILE, inline_spec);
    put_weights(2, HEADER(">f4", "True", "(1, 2, 2)"), "\x3F\x80\0\0\x3F\0\0\0\x40\0\0\0\xC0\0\0\0", 16);
    assert_same_code(FROM_FILE, inline_spec);
    put_weights(3, HEADER(">f8", "False", "(1, 2, 2)"),
                "\x3F\xF0\0\0\0\0\0\0\x40\0\0\0\0\0\0\0\x3F\xE0\0\0\0\0\0\0\xC0\0\0\0\0\0\0\0", 32);
    assert_same_code(FROM_FILE, inline_spec);
    put_weights(3, HEADER("<f2", "True", "(1, 2, 2)"), "\0\x3C\0\x38\0\x40\0\xC0", 8);
    assert_same_code(FROM_FILE, inline_spec);
    put_weights(1, "{\"shape\":(1L,2L,2L,),\"fortran_order\":False,\"descr\":\">f2\"}", "\x3C\0\x40\0\x38\0\xC0\0", 8);
    assert_same_code(FROM_FILE, inline_spec);
}

static void damaged_npy_files_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {HEADER("<f4", "False", "(1, 2, 3)"),
         "weights: w.npy: shape 1x2x3 needs 24 bytes of data, but the file has 16"},
        {HEADER("<i4", "False", "(1, 2, 2)"), "type '<i4'"},
        {HEADER("<f4", "False", "(4,)"), "needs 3 axes (OIW), but the shape is 4"},
        {HEADER("<f4", "False", "(2, 1, 2)"), "needs 2x2x2 as OIW"},
        {HEADER("<f4", "False", "(1, 0, 2)"), "empty"},
        {HEADER("<f4", "False", "(1, x)"), "damaged shape"},
        {HEADER("<f4", "False", "(99999999999, 99999999999)"), "more than 2147483647 elements"},
        {HEADER("<f4", "False", "(1, 1, 1, 1, 2, 2)"), "more than 5 axes"},
        {"{}", "header is damaged"},
    };
    static const float values[4] = {0};
    for (int i = 0; i < LENGTH(cases); i++) {
        put_weights(1, cases[i][0], values, sizeof values);
        assert_refused(FROM_FILE, cases[i][1]);
    }
    put_weights(1, HEADER(">f4", "False", "(1, 2, 1)"), "\0\0\0\0\x7F\xC0\0\0", 8);
    assert_refused(FROM_FILE, "value 1 is NaN");
    put_weights(1, HEADER(">f8", "False", "(1,)"), "\x7E\0\0\0\0\0\0\0", 8);
    assert_refused(FROM_FILE, "value 0 is too large for float32");
    put_file("w.npy", "PK, as a zip archive starts");
    assert_refused(FROM_FILE, "not a .npy file, but an archive");
}

static void weights_in_another_order_are_refused_with_the_layout_that_fits(void **state) {
    (void)state;
    static const struct {
        struct shape shape;
        const char *advice;
    } cases[] = {
        {{4, {2, 3, 4, 5}},
         "needs 5x4x2x3 as OIHW\n  It would fit as HWIO. If that is its order, write \"weights_layout\": \"HWIO\"."},
        {{4, {5, 2, 3, 4}}, "It would fit as OHWI."},
        {{4, {5, 4, 3, 2}}, "It would fit as OIWH."},
    };
    float values[120] = {0};
    put_npy("x.npy", &(struct tensor){{4, {1, 4, 5, 6}}, TYPE_FLOAT32, values});
    put_spec("open.json", "{'op': 'conv', 'input': [1, 4, 5, 6], 'filters': 5, 'kernel': [2, 3]}");
    for (int i = 0; i < LENGTH(cases); i++) {
        put_npy("w.npy", &(struct tensor){cases[i].shape, TYPE_FLOAT32, values});
        assert_refused("{'op': 'conv', 'input': [1, 4, 5, 6], 'filters': 5, 'kernel': [2, 3], 'weights': 'w.npy'}",
                       cases[i].advice);
        assert_int_equal(shell(CONVGEN "run open.json --input x.npy --weights w.npy -o y.npy"), 1);
        assert_contains(shell_errors(), strstr(cases[i].advice, "It would"));
    }
    put_npy("x.npy", &(struct tensor){{4, {1, 5, 6, 4}}, TYPE_FLOAT32, values});
    assert_int_equal(shell(CONVGEN "run open.json --input x.npy --weights w.npy -o y.npy"), 1);
    assert_contains(shell_errors(), "It would fit as NHWC.");
}

#define POOL "'op': 'max_pool', 'input': [1, 4, 8], 'kernel': 3"

static void comments_and_trailing_commas_change_nothing(void **state) {
    (void)state;
    static const char *const specs[] = {
        "// first\r\n{" POOL ", # second\r 'strides': [1,], /* third, ] ' */ } // last",
        "{" POOL ", /* a *//**/\n\t}",
        "{'comment': 'a // b /* c \\' ,] # \\\\', " POOL "}",
    };
    for (int i = 0; i < LENGTH(specs); i++) assert_same_code("{" POOL "}", specs[i]);
}

static void every_form_of_unicode_gives_the_same_code(void **state) {
    (void)state;
    put_npy("gr\xC3\xB6\xC3\x9F\xF0\x9F\x99\x82.npy", &(struct tensor){{3, {1, 1, 1}}, TYPE_FLOAT32, (float[]){3}});
    put_spec("plain", "{'op': 'conv', 'input': [1, 1, 8],\r\n'weights': 'gr\xC3\xB6\xC3\x9F\xF0\x9F\x99\x82.npy'}\r\n");
    SHELL_OK("printf '\\357\\273\\277' | cat - plain >marked && " CONVGEN "- <plain >plain.c &&"
             " for form in UTF-8 UTF-16LE UTF-16BE UTF-32LE UTF-32BE; do for file in plain marked; do"
             " iconv -f UTF-8 -t $form $file | " CONVGEN "- | cmp - plain.c || exit; done; done");
    assert_int_equal(shell("iconv -f UTF-8 -t UTF-16LE marked | head -c 21 | " CONVGEN "-"), 1);
    assert_contains(shell_errors(), "<stdin>: starts as UTF-16LE, but is damaged");
}

static void damaged_json_is_refused_at_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"/* one\ntwo */ {\n'op': conv}", "spec.json:3: invalid JSON"},
        {"{\r'op':\rconv}", "spec.json:3: invalid JSON"},
        {"\x93NUMPY\1", "this is a .npy tensor"},
        {"{" POOL ",,}", "invalid JSON"},
        {"{" POOL ", 'strides': [,]}", "invalid JSON"},
        {"{" POOL "} /* open", "must end with */"},
        {"\xFF\xFE", "the spec is empty"},
        {"// only this\n", "the spec is empty"},
        {"{" POOL ", 'ceil_mode': True}", "Unlike Python"},
        {"{'weights': 'C:\\weights.npy'}", "for each backslash"},
        {"{'comment': 'gr\xF6\xDF'}", "Save the file as UTF-8"},
    };
    for (int i = 0; i < LENGTH(cases); i++) assert_refused(cases[i][0], cases[i][1]);
}

static void what_is_past_a_limit_is_refused_unread(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"truncate -s 257M large.json && " CONVGEN "large.json",
         "large.json: is too large; the limit for such a file is 256 MB"},
        {"truncate -s 2G large.onnx && " CONVGEN "large.onnx", "the limit for such a file is 2048 MB"},
        {CONVGEN "- </dev/zero", "<stdin>: is too large"},
        {"yes [ | head -n 100000 | " CONVGEN "-", "may nest 2048 deep"},
        {CONVGEN "run pool.json --input /dev/zero -o y.npy", "not a .npy file"},
        {"cat x.npy /dev/zero | " CONVGEN "run pool.json --input /dev/stdin -o y.npy", "but the file has more"},
        {"truncate -s 64G x.npy && " CONVGEN "run pool.json --input x.npy -o y.npy", "needs 128 bytes of data"},
        {"printf '\\223NUMPY\\2\\0\\377\\377\\377\\377' | " CONVGEN "run pool.json --input /dev/stdin -o y.npy",
         "header claims"},
    };
    put_spec("pool.json", "{" POOL "}");
    put_npy("x.npy", &(struct tensor){{3, {1, 4, 8}}, TYPE_FLOAT32, (float[32]){0}});
    for (int i = 0; i < LENGTH(cases); i++) {
        assert_int_equal(shell("%s", cases[i][0]), 1);
        assert_contains(shell_errors(), cases[i][1]);
    }
}

static void a_full_disk_or_a_closed_pipe_leaves_earlier_output_whole(void **state) {
    (void)state;
    static const char *const commands[] = {"net.json --weights-file kept", "net.json", "explain net.json",
                                           "explain net.json --svg",       "--schema", "--help"};
    put_spec("net.json", "{'input': [1, 3], 'layers': [{'op': 'relu'}]}");
    put_file("kept", "earlier");
    SHELL_OK("mkfifo pipe");
    for (int i = 0; i < LENGTH(commands); i++) {
        assert_int_equal(shell(CONVGEN "%s >/dev/full", commands[i]), 1);
        assert_contains(shell_errors(), "cannot write: No space left");
        assert_int_equal(shell("exec 3<>pipe 4>pipe 3<&-; " CONVGEN "%s >&4", commands[i]), 1);
        assert_contains(shell_errors(), "cannot write: Broken pipe");
    }
    assert_int_equal(shell(CONVGEN "net.json -o net.c --weights-file kept --depfile /dev/full"), 1);
    assert_false(file_exists("net.c"));
    assert_string_equal(file_text("kept"), "earlier");
}

static void the_schema_in_the_docs_is_the_parser_s(void **state) {
    (void)state;
    SHELL_OK(CONVGEN "--schema | cmp - \"$PROJECT/docs/spec.schema.json\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(npy_files_give_the_same_as_lists),
        cmocka_unit_test(damaged_npy_files_are_refused),
        cmocka_unit_test(weights_in_another_order_are_refused_with_the_layout_that_fits),
        cmocka_unit_test(comments_and_trailing_commas_change_nothing),
        cmocka_unit_test(every_form_of_unicode_gives_the_same_code),
        cmocka_unit_test(damaged_json_is_refused_at_its_line),
        cmocka_unit_test(what_is_past_a_limit_is_refused_unread),
        cmocka_unit_test(a_full_disk_or_a_closed_pipe_leaves_earlier_output_whole),
        cmocka_unit_test(the_schema_in_the_docs_is_the_parser_s),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
