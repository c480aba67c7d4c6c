/* Each framework's rules, one axis at a time. The numbers are worked out from docs/padding.md. */
#include "support/generator.h"
#include "support/testing.h"

struct rule {
    const char *framework;
    int input, kernel, stride;
    const char *keys;
    int output, before, after;
    const char *message; /* part of the warning, or of the refusal if the output is 0 */
};

static void check_rule(const char *op, const struct rule *rule) {
    struct phrase spec = phrase("{'op': '%s', 'framework': '%s', 'layout': 'NCW', 'input': [1, 1, %d], 'kernel': %d,"
                                " 'strides': %d%s%s%s}",
                                op, rule->framework, rule->input, rule->kernel, rule->stride,
                                strstr(op, "pool") ? "" : ", 'filters': 1", *rule->keys ? ", " : "", rule->keys);
    if (rule->output == 0) {
        assert_refused(spec.text, rule->message);
        return;
    }
    struct options options = default_options(&portable_isa);
    struct planned planned;
    plan_of(spec.text, &options, &planned);
    const struct axis *axis = &planned.geometry.axes[0];
    if (axis->output != rule->output || axis->before != rule->before || axis->after != rule->after)
        FAIL("%s\ngives %d, with %d before and %d after", spec.text, (int)axis->output, (int)axis->before,
             (int)axis->after);
    if (planned.warnings.count != (rule->message != NULL))
        FAIL("%s\ngives %d warnings", spec.text, planned.warnings.count);
    if (rule->message) assert_contains(planned.warnings.messages[0], rule->message);
    free_planned(&planned);
}

static void convolutions(void **state) {
    (void)state;
    static const struct rule rules[] = {
        {"onnx", 7, 3, 2, "", 3, 0, 0, NULL},
        {"onnx", 6, 3, 2, "'padding': 'same_upper'", 3, 0, 1, NULL},
        {"onnx", 6, 3, 2, "'padding': 'same_lower'", 3, 1, 0, NULL},
        {"onnx", 6, 3, 2, "'pads': [2, 1]", 4, 2, 1, NULL},
        {"onnx", 8, 1, 2, "'padding': 'same_upper'", 4, 0, 0, NULL},
        {"onnx", 8, 1, 4, "'padding': 'same_upper'", 2, 0, 0, "ONNX Runtime starts it 1 inside"},
        {"onnx", 6, 1, 3, "'padding': 'same_lower'", 2, 0, 0, NULL},
        {"onnx", 8, 3, 1, "'padding': 'same', 'dilations': 2", 8, 2, 2, "ONNX Runtime refuses"},
        {"tensorflow", 8, 1, 4, "'padding': 'same'", 2, 0, 0, NULL},
        {"keras", 8, 3, 1, "'padding': 'causal', 'dilations': 4", 8, 8, 0, NULL},
        {"pytorch", 8, 4, 1, "'padding': 'same'", 8, 1, 2, NULL},
        {"pytorch", 8, 3, 2, "'padding': 'same'", 0, 0, 0, "PyTorch refuses \"same\" with a stride"},
        {"pytorch", 4, 3, 1, "'padding': 3, 'padding_mode': 'reflect'", 8, 3, 3, NULL},
        {"pytorch", 4, 3, 1, "'padding': 4, 'padding_mode': 'reflect'", 0, 0, 0, "by at most 3"},
        {"pytorch", 4, 3, 1, "'padding': 4, 'padding_mode': 'circular'", 10, 4, 4, NULL},
        {"pytorch", 4, 3, 1, "'padding': 5, 'padding_mode': 'circular'", 0, 0, 0, "by at most 4"},
        {"onnx", 4, 5, 2, "", 0, 0, 0, "kernel: a window spans 5"},
        {"onnx", 7, 3, 2, "'padding': 'same', 'output_size': [7]", 0, 0, 0,
         "output_size: asks for [1, 1, 7], but this layer gives [1, 1, 4]"},
    };
    for (int i = 0; i < LENGTH(rules); i++) check_rule("conv", &rules[i]);
}

static void pools(void **state) {
    (void)state;
    static const struct rule rules[] = {
        {"pytorch", 8, 3, 2, "", 3, 0, 0, NULL},
        {"pytorch", 8, 3, 2, "'ceil_mode': true", 4, 0, 0, NULL},
        {"pytorch", 5, 3, 3, "'ceil_mode': true, 'padding': 1", 2, 1, 1, NULL},
        {"pytorch", 2, 3, 2, "'ceil_mode': true", 1, 0, 0, NULL},
        {"onnx", 7, 3, 1, "'padding': 'same', 'dilations': 2", 7, 2, 2, "its output shrinks"},
        {"onnx", 8, 2, 1, "'pads': [2, 0]", 0, 0, 0, "pads: window 0 along the length holds nothing but padding"},
        {"onnx", 8, 2, 1, "'padding': [[0, 2]]", 0, 0, 0, "padding: window 8"},
        {"onnx", 1, 2, 1, "'padding': 3, 'dilations': 3", 0, 0, 0, "window 1"},
    };
    for (int i = 0; i < LENGTH(rules); i++) check_rule("max_pool", &rules[i]);
}

static void transposed_convolutions_in_onnx(void **state) {
    (void)state;
    static const struct rule rules[] = {
        {"onnx", 4, 3, 2, "", 9, 0, 0, NULL},
        {"onnx", 4, 3, 2, "'pads': [1, 2], 'output_padding': 1", 7, 1, 1, NULL},
        {"onnx", 4, 3, 2, "'output_shape': [6]", 6, 2, 1, NULL},
        {"onnx", 4, 3, 2, "'output_shape': [6], 'auto_pad': 'SAME_UPPER'", 6, 1, 2, NULL},
        {"onnx", 4, 3, 2, "'output_shape': [6], 'output_padding': 1", 6, 2, 1, NULL},
        {"onnx", 4, 3, 2, "'output_shape': [6], 'opset': 10", 6, 1, 2, "ONNX Runtime ignores the opset"},
        {"onnx", 4, 3, 2, "'output_shape': [7], 'pads': [2, 0]", 7, 1, 1, "pads: ignored"},
        {"onnx", 4, 3, 2, "'output_shape': [10]", 10, 0, -1, NULL},
        {"onnx", 4, 3, 2, "'output_shape': [11]", 0, 0, 0, "ONNX accepts 1 to 10 here"},
        {"onnx", 4, 3, 2, "'auto_pad': 'SAME_UPPER'", 8, 0, 1, NULL},
        {"onnx", 4, 3, 2, "'auto_pad': 'SAME_LOWER', 'opset': 10", 8, 1, 0, NULL},
        {"onnx", 4, 1, 2, "'auto_pad': 'SAME_UPPER'", 7, 0, 0, "the ONNX text says 8"},
        {"onnx", 4, 3, 2, "'auto_pad': 'SAME_UPPER', 'output_padding': 1", 8, 1, 0, "shape inference says 9"},
        {"onnx", 4, 3, 2, "'padding': 5", 0, 0, 0, "padding: crops away the whole length"},
    };
    for (int i = 0; i < LENGTH(rules); i++) check_rule("conv_transpose", &rules[i]);
}

static void transposed_convolutions_elsewhere(void **state) {
    (void)state;
    static const struct rule rules[] = {
        {"pytorch", 4, 3, 2, "'padding': 1, 'output_padding': 1", 8, 1, 0, NULL},
        {"pytorch", 4, 3, 2, "'padding': 1, 'output_size': [8]", 8, 1, 0, NULL},
        {"pytorch", 4, 3, 2, "'padding': 1, 'output_size': [9]", 0, 0, 0, "PyTorch accepts 7 or 8 here"},
        {"pytorch", 4, 3, 2, "'output_size': [9], 'output_padding': 1", 0, 0, 0, "disagrees with output_padding"},
        {"pytorch", 4, 3, 2, "'output_padding': 2", 0, 0, 0, "must be below the stride"},
        {"pytorch", 4, 3, 2, "'output_padding': 2, 'dilation': 3", 15, 0, -2, NULL},
        {"pytorch", 4, 1, 2, "", 7, 0, 0, NULL},
        {"pytorch", 4, 3, 1, "'padding': 'same'", 0, 0, 0, "PyTorch has no \"same\""},
        {"keras", 4, 1, 2, "", 8, 0, -1, NULL},
        {"keras", 4, 1, 2, "'output_padding': 0", 7, 0, 0, NULL},
        {"keras", 4, 1, 2, "'padding': 0", 7, 0, 0, NULL},
        {"keras", 4, 3, 2, "'padding': 'same'", 8, 0, 1, NULL},
        {"keras", 4, 3, 2, "'padding': 'same', 'output_padding': 0", 7, 1, 1, NULL},
        {"keras", 4, 4, 2, "'padding': 'same', 'output_padding': 0", 0, 0, 0, "Keras accepts a length of 7 or 8"},
        {"keras", 4, 3, 2, "'padding': 'same_lower'", 0, 0, 0, "Keras has no \"same_lower\""},
        {"tflite", 4, 5, 3, "'padding': 'same', 'output_shape': [10]", 10, 2, 2, NULL},
        {"tflite", 4, 5, 3, "'padding': 'same', 'output_shape': [9]", 0, 0, 0, "TFLite accepts 10 to 12 here"},
        {"tensorflow", 4, 5, 2, "'padding': 'causal'", 8, 0, 3, NULL},
    };
    for (int i = 0; i < LENGTH(rules); i++) check_rule("conv_transpose", &rules[i]);
}

static void weights_follow_the_framework_and_not_the_layout(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"onnx", "'op': 'conv', 'groups': 2, 'filters': 10", "10x2x3x7"},
        {"keras", "'op': 'conv', 'groups': 2, 'filters': 10", "3x7x2x10"},
        {"tflite", "'op': 'conv', 'groups': 2, 'filters': 10", "10x3x7x2"},
        {"pytorch", "'op': 'depthwise_conv', 'depth_multiplier': 2", "8x1x3x7"},
        {"tflite", "'op': 'depthwise_conv', 'depth_multiplier': 2", "3x7x1x8"},
        {"pytorch", "'op': 'conv_transpose', 'groups': 2, 'filters': 10", "4x5x3x7"},
        {"tensorflow", "'op': 'conv_transpose', 'groups': 2, 'filters': 10", "3x7x5x4"},
        {"tflite", "'op': 'conv_transpose', 'groups': 2, 'filters': 10", "5x3x7x4"},
    };
    struct options options = default_options(&portable_isa);
    for (int i = 0; i < LENGTH(cases); i++) {
        struct planned planned;
        plan_of(phrase("{'framework': '%s', %s, 'layout': 'NCHW', 'input': [1, 4, 9, 9], 'kernel': [3, 7]}",
                       cases[i][0], cases[i][1])
                    .text,
                &options, &planned);
        assert_string_equal(shape_phrase(&planned.geometry.weights_shape).text, cases[i][2]);
        free_planned(&planned);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolutions),
        cmocka_unit_test(pools),
        cmocka_unit_test(transposed_convolutions_in_onnx),
        cmocka_unit_test(transposed_convolutions_elsewhere),
        cmocka_unit_test(weights_follow_the_framework_and_not_the_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
