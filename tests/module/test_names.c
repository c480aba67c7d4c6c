/* A kernel's name must not collide with any other word of its file: it compiles, or else it is refused. */
#include "base/identifier.h"
#include "base/string_set.h"
#include "support/generator.h"
#include "support/shell.h"
#include "support/testing.h"

#include <convgen.h>

#define BYTES "'framework': 'tflite', 'dtype': 'int8', "
#define SCALES "'quantization': {'input': {'scale': 1}, 'weights': {'scale': 1}, 'output': {'scale': 9}}"

struct sample {
    const char *spec;
    int threads;
};

/* Between them these have every entry point, tables, stages, patches, a long sum, and a network's kinds of step. */
static const struct sample samples[] = {
    {"{'op': 'conv', 'input': [1, 2, 40], 'filters': 2, 'kernel': 9, 'padding': 'causal', 'stream': true}", 1},
    {"{'op': 'conv', 'layout': 'NHWC', 'input': [1, 6, 6, 32], 'filters': 16, 'kernel': 3, 'activation': 'relu'}", 2},
    {"{'op': 'conv', " BYTES "'input': [1, 4, 4, 16], 'filters': 5, 'kernel': 2, 'padding': 'same', " SCALES "}", 1},
    {"{'op': 'average_pool', 'input': [1, 1, 70, 70], 'kernel': 70, 'padding': [1, 0]}", 1},
    {"{'input': [1, 1, 4], 'stream': true, 'layers': [{'op': 'conv', 'weights': [[[1, 2]], [[3, 4]]], 'padding': "
     "'causal'}, {'op': 'softmax', 'axis': 1}, {'op': 'quantize', 'quantization': {'output': {'scale': 2}}}]}",
     2},
};

static const char *target, *compiler;

/* NULL if the name is refused. The caller frees it. */
static char *source_named(const struct sample *sample, const char *name) {
    convgen_error error;
    char *json = double_quoted(sample->spec);
    convgen_layer *layer = convgen_layer_parse(json, &error);
    free(json);
    if (!layer) FAIL("%s", error.message);
    convgen_options options = {.name = name, .target = target, .threads = sample->threads};
    char *code = convgen_layer_source(layer, &options, &error);
    convgen_layer_free(layer);
    if (!code) assert_contains(error.message, phrase("name: \"%s\" ", name).text);
    return code;
}

static void try_once(const struct sample *sample, struct text name, struct string_set *tried, struct text *all) {
    char *code = string_set_find(tried, &name) == NOT_LISTED ? source_named(sample, text_string(&name)) : NULL;
    if (code) {
        text_add(all, code);
        assert_true(string_set_add(tried, &name));
    }
    free(code);
    text_free(&name);
}

/* The file adds suffixes to its name, so what stands before an underscore could collide too. */
static void try_word(const struct sample *sample, const char *word, size_t length, struct string_set *tried,
                     struct text *all) {
    for (size_t end = 1; end <= length; end++) {
        if (end < length && word[end] != '_') continue;
        struct text name = {0};
        text_add_bytes(&name, word, end);
        try_once(sample, name, tried, all);
    }
}

/* Of names that differ only in a number, as the registers do, those with a 0 or a 1 stand for all. */
static bool is_worth_trying(const char *word, size_t length) {
    bool is_register = length <= strlen("acc00") && strchr("avwxt", *word) && strchr("23456789", word[length - 1]);
    return strncmp(word, "zz", 2) != 0 && strncmp(word, "ZZ", 2) != 0 && !strchr("0123456789", *word) && !is_register;
}

/* The kernels share one file, which compiles much faster than many. */
static void every_word_of_a_file_can_name_it_or_is_refused(void **state) {
    (void)state;
    for (const struct sample *sample = samples; sample < samples + LENGTH(samples); sample++) {
        char *code = source_named(sample, "zz");
        struct string_set tried = {0};
        struct text all = {0};
        for (const char *at = code; *at;) {
            size_t length = 0;
            while (is_name_character(at[length])) length++;
            if (length > 0 && is_worth_trying(at, length)) try_word(sample, at, length, &tried, &all);
            at = strncmp(at, "/*", 2) == 0 ? strstr(at, "*/") : at + (length ? length : 1);
        }
        assert_contains(text_string(&all), "void input(");
        put_file("all.c", text_string(&all));
        SHELL_OK("%s -fsyntax-only -Wall -Wextra -Werror all.c", compiler);
        text_free(&all);
        string_set_free(&tried);
        free(code);
    }
}

static void a_header_takes_names_only_on_its_own_target(void **state) {
    (void)state;
    static const char *const taken[][2] = {
        {"avx2", "bit_AVX2"}, {"avx512", "mkstemp"}, {"neon", "vaddq_f32"}, {"cortex-m55", "float32x4_t"}};
    static const char *const free_names[] = {"bit_depth", "vww_s8", "vad_f32", "vgg_f32", "signal", "SIZE", "INT8_NET"};
    for (int i = 0; i < LENGTH(taken); i++) {
        target = taken[i][0];
        assert_null(source_named(samples, taken[i][1]));
        for (int j = 0; j <= LENGTH(free_names); j++) {
            if (j == LENGTH(free_names)) target = "portable";
            char *code = source_named(samples, j < LENGTH(free_names) ? free_names[j] : taken[i][1]);
            assert_non_null(code);
            free(code);
        }
    }
    assert_null(source_named(samples, "SIZE_MAX"));
    assert_null(source_named(samples, "UINT64_C"));
}

/* The arguments are a target, and the board whose compiler it needs, if any. */
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_word_of_a_file_can_name_it_or_is_refused),
        cmocka_unit_test(a_header_takes_names_only_on_its_own_target),
    };
    static struct phrase cross;
    cross = phrase("\"$PROJECT/examples/bare-metal/board\" %s gcc", argc > 2 ? argv[2] : "");
    target = argc > 1 ? argv[1] : "native";
    compiler = argc > 2 ? cross.text : "$CC";
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
