/* `convgen explain`: formulas, pictures, what is never read, a transposed layer's sizes, and receptive fields. */
#include "support/generator.h"
#include "support/layers.h"
#include "support/shell.h"
#include "support/testing.h"
#include "tools/explain/coverage.h"
#include "tools/explain/sizes.h"

#include <jansson.h>

static const char *explained(const char *spec, const char *options) {
    put_spec("spec.json", spec);
    SHELL_OK("\"$CONVGEN\" explain spec.json %s", options);
    return shell_output();
}

static void same_padding_at_stride_2_is_worked_out(void **state) {
    (void)state;
    const char *text = explained(
        "{'op': 'conv', 'input': [1, 1, 7, 6], 'filters': 1, 'kernel': 3, 'strides': 2, 'padding': 'same_upper'}", "");
    assert_contains(text, "ceil(input / stride) = ceil(7 / 2) = 4\n    It keeps the size only at stride 1.");
    assert_contains(text, "= 2 * 2 + 3 - 6 = 1\n  before = 0, after = 1: the odd one goes after");
    assert_contains(text, "    input     0 1 2 3 4 5 p\n"
                          "    output 0  # # #\n"
                          "    output 1      # # #\n"
                          "    output 2          # # #\n");
    assert_contains(text, "108 multiply-adds");
}

static void pictures_mark_what_lies_outside(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{'op': 'conv', 'input': [1, 1, 3], 'filters': 1, 'kernel': 2, 'dilations': 4, 'padding': 1, "
         "'padding_mode': 'reflect'}",
         "(1)   0   1   2 (1)\n    output 0    #               #\n"},
        {"{'op': 'max_pool', 'input': [1, 1, 3], 'kernel': 2, 'strides': 2, 'ceil_mode': true}", "0 1 2 -\n"},
        {"{'op': 'conv_transpose', 'input': [1, 1, 2], 'filters': 1, 'kernel': 3, 'strides': 2, 'padding': 1}",
         "x 0 1 2 x\n    input 0   # # #\n    input 1       # # #\n"},
        {"{'op': 'max_pool', 'input': [1, 1, 2147483647], 'kernel': 2}",
         "2147483646\n    output 0                    #          #\n"},
    };
    for (int i = 0; i < LENGTH(cases); i++) assert_contains(explained(cases[i][0], ""), cases[i][1]);
}

static void pictures_keep_both_ends_of_long_windows(void **state) {
    (void)state;
    assert_contains(
        explained("{'op': 'conv', 'input': [1, 1, 41], 'filters': 1, 'kernel': 3, 'dilations': 50, 'padding': 30}", ""),
        "    input      p ...  0 ... 40 ...  p\n"
        "    output 0   #        ...         #\n");
}

static void unread_inputs_and_bare_outputs_are_listed(void **state) {
    (void)state;
    assert_contains(explained("{'op': 'max_pool', 'input': [1, 1, 11], 'kernel': 2, 'strides': 4}", ""),
                    "inputs that are never read (5 of 11): 2 to 3, 6 to 7, 10\n");
    assert_contains(
        explained("{'op': 'conv_transpose', 'input': [1, 1, 3], 'filters': 1, 'kernel': 1, 'strides': 2}", ""),
        "outputs that hold only the bias (2 of 5): 1, 3\n");
}

static void count_gaps(const struct naive_layer *layer, const struct naive_axis *axis, long *unread, long *bare) {
    bool transposed = layer->op == CONV_TRANSPOSE;
    bool *is_read = zeroed((size_t)axis->input, 1), *is_reached = zeroed((size_t)axis->output, 1);
    for (long window = 0; window < (transposed ? axis->input : axis->output); window++) {
        for (long tap = 0; tap < axis->kernel; tap++) {
            long place = window * axis->stride - axis->before + tap * axis->dilation;
            long input = transposed ? window : border_source((enum border)layer->fill, place, axis->input);
            long output = transposed ? place : window;
            if (input >= 0 && output >= 0 && output < axis->output) is_read[input] = is_reached[output] = true;
        }
    }
    for (long i = 0; i < axis->input; i++) *unread += !is_read[i];
    for (long i = 0; i < axis->output; i++) *bare += !is_reached[i];
    free(is_read);
    free(is_reached);
}

static void the_survey_agrees_with_counting_every_tap(void **state) {
    (void)state;
    struct dice dice = seeded_dice(11);
    struct options options = default_options(&portable_isa);
    for (int n = 0; n < 300; n++) {
        struct naive_layer naive = random_layer(&dice, 100000);
        struct text spec = spec_for(&naive, NULL, NULL);
        struct planned planned;
        plan_of(text_string(&spec), &options, &planned);
        for (int i = 0; i < naive.rank; i++) {
            struct coverage coverage;
            long unread = 0, bare = 0;
            count_gaps(&naive, &naive.axes[i], &unread, &bare);
            assert_true(survey_axis(&planned.geometry, i, &coverage));
            assert_int_equal(coverage.unread_inputs.count, unread);
            assert_int_equal(coverage.bias_only_outputs.count, bare);
        }
        free_planned(&planned);
        text_free(&spec);
    }
}

#define UP "'op': 'conv_transpose', 'input': [1, 8, 8], 'filters': 1, 'kernel': 3, 'strides': 3"

static void every_size_of_a_transposed_layer_is_offered(void **state) {
    (void)state;
    assert_contains(explained("{" UP ", 'framework': 'pytorch', 'padding': 1, 'output_padding': 1}", ""),
                    "    22, with 1 cropped before: neither key, or \"output_padding\": 0, or \"output_shape\": 22\n"
                    "  * 23, with 1 cropped before: \"output_padding\": 1, or \"output_shape\": 23\n"
                    "    24, with 1 cropped before: \"output_padding\": 2, or \"output_shape\": 24\n\n");
    assert_contains(explained("{" UP ", 'framework': 'keras', 'padding': 'same'}", ""),
                    "    22, with 1 cropped before: \"output_padding\": 0, or \"output_shape\": 22\n"
                    "    23, with 0 cropped before: \"output_padding\": 1, or \"output_shape\": 23\n"
                    "  * 24, with 0 cropped before: neither key, or \"output_padding\": 2, or \"output_shape\": 24\n");
    assert_contains(explained("{" UP "}", ""), "\"output_shape\" takes any size from 1 to 26");
}

static void each_way_to_ask_for_a_size_can_be_pasted(void **state) {
    (void)state;
    static const char start[] = "{'op': 'conv_transpose', 'framework': 'tf', 'input': [1, 32, 224, 1], 'filters': 1, "
                                "'kernel': 3, 'strides': [2, 1]";
    assert_contains(explained(phrase("%s}", start).text, ""),
                    "66, with 0 cropped before: \"output_padding\": [1, 0], or \"output_shape\": [66, 226]\n");
    assert_contains(explained(phrase("%s, 'output_padding': [1, 0]}", start).text, ""), "-> 1x66x226x1");
    assert_contains(explained(phrase("%s, 'output_shape': [66, 226]}", start).text, ""), "-> 1x66x226x1");
}

static void assert_member(const json_t *object, const char *key, const char *expected) {
    char *found = json_dumps(json_object_get(object, key), JSON_ENCODE_ANY), *json = double_quoted(expected);
    assert_non_null(found);
    assert_string_equal(found, json);
    free(found);
    free(json);
}

static void json_has_all_of_it(void **state) {
    (void)state;
    json_t *report = json_loads(explained("{" UP ", 'framework': 'tf', 'output_shape': 25}", "--json"), 0, NULL);
    const json_t *axis = json_array_get(json_object_get(report, "axes"), 0);
    assert_member(axis, "bias_only_outputs", "{'count': 1, 'ranges': [[24, 24]]}");
    assert_member(axis, "unread_inputs", "{'count': 0, 'ranges': []}");
    assert_member(axis, "output_shape_range", "[24, 26]");
    assert_member(
        axis, "formulas",
        "['uncropped = (input - 1) * stride + kernel = (8 - 1) * 3 + 3 = 24', 'output = 25, as output_shape asks']");
    assert_member(json_array_get(json_object_get(axis, "output_sizes"), 2), "output_padding", "2");
    assert_int_equal(json_array_size(json_object_get(axis, "picture")), 7);
    assert_member(report, "output_bytes", "100");
    json_decref(report);
}

#define NETWORK(layers) "{'framework': 'pytorch', 'input': [1, 4, 32, 48], 'layers': [" layers "]}"
#define POOL(keys) "{'op': 'max_pool', " keys "}"
#define WINDOW POOL("'kernel': 3, 'strides': 1, 'padding': 1")

static void receptive_fields_follow_the_layers(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {NETWORK(WINDOW ", " WINDOW ", " WINDOW), "[7, 7]"},
        {NETWORK(POOL("'kernel': [2, 3]") ", " POOL("'kernel': 3, 'dilations': 2")), "[10, 15]"},
        {NETWORK(WINDOW ", {'op': 'add', 'inputs': ['input', 'input']}, " WINDOW), "[3, 3]"},
        {NETWORK(
             POOL("'kernel': 3, 'strides': 1, 'padding': 1, 'name': 'a'") ", {'op': 'add', 'inputs': ['input', 'a']}"),
         "[3, 3]"},
        {NETWORK(POOL("'kernel': [1, 2]") ", {'op': 'transpose', 'order': [0, 1, 3, 2]}, " POOL("'kernel': [3, 1]")),
         "[1, 6]"},
        {NETWORK(POOL("'kernel': 4") ", {'op': 'resize', 'scale': 2}, " WINDOW), "[8, 8]"},
        {NETWORK(POOL("'kernel': 4") ", {'op': 'pixel_shuffle', 'factor': 2}, " WINDOW), "[8, 8]"},
        {NETWORK(POOL("'kernel': 2") ", {'op': 'conv_transpose', 'strides': 2, 'groups': 4, 'weights': "
                                     "[[[[1, 1, 1]]], [[[1, 1, 1]]], [[[1, 1, 1]]], [[[1, 1, 1]]]]}"),
         "[2, 4]"},
        {NETWORK(POOL("'kernel': 2") ", {'op': 'flatten'}, {'op': 'softmax'}"), "[32, 48]"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        json_t *report = json_loads(explained(cases[i][0], "--json"), 0, NULL),
               *steps = json_object_get(report, "steps");
        assert_member(json_array_get(steps, json_array_size(steps) - 1), "receptive_field", cases[i][1]);
        json_decref(report);
    }
    assert_contains(explained(cases[1][0], ""), "2x3/2x3  1x4x16x16         2x3 ");
}

static void one_step_of_a_network_is_explained_as_a_layer(void **state) {
    (void)state;
    static const char two[] = NETWORK("{'op': 'tanh'}, " POOL("'kernel': 3, 'dilations': 2"));
    assert_contains(explained(NETWORK(WINDOW), ""), "height: 32 -> 32\n");
    assert_contains(explained(NETWORK(WINDOW), "--as onnx"), "MaxPool");
    assert_contains(explained(two, ""), "3x3/3 d2");
    assert_contains(explained(two, "--output 'layer 1'"), "-> 1x4x32x48");
    assert_contains(explained(two, "--step 1"), "height: 32 -> 10\n");
    assert_contains(explained(two, "--step 1 --as onnx"), "dilations=[2, 2]");
    assert_int_equal(shell("\"$CONVGEN\" explain spec.json --step 0"), 1);
    assert_contains(shell_errors(), "step 0 is no convolution or pool");
    assert_int_equal(shell("\"$CONVGEN\" explain spec.json --step 9"), 1);
    assert_contains(shell_errors(), "counted from 0");
}

static const char *warnings_of(const char *spec) {
    (void)explained(spec, "");
    return shell_errors();
}

static void defaults_that_look_wrong_get_a_warning(void **state) {
    (void)state;
    put_npy("w.npy", &(struct tensor){{4, {3, 3, 3, 8}}, TYPE_FLOAT32, (float[216]){0}});
    assert_contains(warnings_of("{'op': 'conv', 'input': [1, 3, 9, 9], 'weights': 'w.npy'}"),
                    "so the kernel is 3x8; if it is HWIO");
    assert_string_equal(warnings_of("{'op': 'conv', 'input': [1, 3, 9, 9], 'weights': 'w.npy', 'kernel': [3, 8]}"), "");
    assert_contains(warnings_of("{'op': 'max_pool', 'input': [1, 64, 64, 3], 'kernel': 2}"), "is read as NCHW");
    assert_string_equal(warnings_of("{'op': 'max_pool', 'input': [1, 64, 64, 3], 'kernel': 2, 'layout': 'NCHW'}"), "");
}

static void svg_draws_the_taps_and_keeps_names_as_text(void **state) {
    (void)state;
    put_spec("spec.json", "{'op': 'max_pool', 'input': [1, 1, 4], 'kernel': 3, 'strides': 2, 'padding': 'same'}");
    SHELL_OK("\"$CONVGEN\" explain spec.json --svg a.svg && \"$CONVGEN\" explain --svg spec.json | cmp - a.svg &&"
             " grep -c 'class=\"tap\"' a.svg && grep -c 'class=\"outside-tap\"' a.svg");
    assert_string_equal(shell_output(), "5\n1\n");
    SHELL_OK("\"$CONVGEN\" explain spec.json -o b.svg && cmp a.svg b.svg");
    const char *svg = explained(NETWORK("{'op': 'relu', 'name': '</text><script>&\\u0001'}"), "--svg");
    assert_contains(svg, "&#60;/text&#62;&#60;script&#62;&#38;\\u0001");
    assert_lacks(svg, "<script");
    assert_int_equal(shell("\"$CONVGEN\" explain spec.json --svg --json"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(same_padding_at_stride_2_is_worked_out),
        cmocka_unit_test(pictures_mark_what_lies_outside),
        cmocka_unit_test(unread_inputs_and_bare_outputs_are_listed),
        cmocka_unit_test(the_survey_agrees_with_counting_every_tap),
        cmocka_unit_test(every_size_of_a_transposed_layer_is_offered),
        cmocka_unit_test(json_has_all_of_it),
        cmocka_unit_test(receptive_fields_follow_the_layers),
        cmocka_unit_test(pictures_keep_both_ends_of_long_windows),
        cmocka_unit_test(each_way_to_ask_for_a_size_can_be_pasted),
        cmocka_unit_test(one_step_of_a_network_is_explained_as_a_layer),
        cmocka_unit_test(defaults_that_look_wrong_get_a_warning),
        cmocka_unit_test(svg_draws_the_taps_and_keeps_names_as_text),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
