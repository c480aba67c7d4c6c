/* Reading specs: spellings and defaults that must mean the same, baked values, and refusals. */
#include "support/generator.h"
#include "support/shell.h"
#include "support/testing.h"

#define CONV "'op': 'conv', 'input': [1, 4, 8, 8], 'out_channels': 4, 'kernel': 3"

static void spellings_mean_the_same(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"{" CONV "}", "{'op': 'CONV_2D', 'input': [1.0, 4, 8, 8], 'filters': 4, 'kernel_shape': [3, 3.0]}"},
        {"{" CONV "}", "{" CONV ", 'stride': null, 'auto_pad': 'NOTSET', 'comment': [1], '$schema': 'x', 'group': 1}"},
        {"{" CONV "}", "{" CONV ", 'dtype': 'Float32', 'stream': false, 'format_version': 1, 'activation': 'linear'}"},
        {"{" CONV "}", "\xEF\xBB\xBF{" CONV ",\r\n 'data_format': 'nchw', 'in_channels': 4, 'use_bias': true}\r\n"},
        {"{" CONV ", 'padding': [[0, 2], [1, 3]]}", "{" CONV ", 'auto_pad': 'NOTSET', 'pads': [0, 1, 2, 3]}"},
        {"{" CONV ", 'padding': [[0, 2], 1]}", "{" CONV ", 'padding': [[0, 0], [0, 0], [0, 2], [1, 1]]}"},
        {"{" CONV ", 'strides': [2, 1], 'dilations': 2}",
         "{" CONV ", 'stride': [1, 1, 2, 1], 'dilation_rate': [2, 2]}"},
        {"{'op': 'average_pool', 'framework': 'pytorch', 'input': [1, 2, 9], 'kernel': 3, 'strides': 3, "
         "'count_include_pad': 1}",
         "{'op': 'AvgPool1d', 'framework': 'Torch', 'input': [1, 2, 9], 'kernel_size': 3}"},
        {"{'op': 'max_pool', 'framework': 'tensorflow', 'layout': 'NHWC', 'input': [1, 8, 8, 3], 'kernel': [2, 4]}",
         "{'op': 'MaxPooling2D', 'framework': 'tf', 'input': [1, 8, 8, 3], 'ksize': [1, 2, 4, 1], 'strides': [2, 4]}"},
        {"{'op': 'max_pool', 'input': [1, 2, 9], 'kernel': 3, 'strides': 1}",
         "{'op': 'MaxPool', 'input': [1, 2, 9], 'pool_size': 3}"},
        {"{'op': 'conv_transpose', 'input': [1, 2, 9], 'kernel': 3, 'filters': 1}",
         "{'op': 'TRANSPOSE_CONV', 'input': [1, 2, 9], 'kernel': 3, 'filters': 1}"},
    };
    for (int i = 0; i < LENGTH(pairs); i++) assert_same_code(pairs[i][0], pairs[i][1]);
}

static void baked_weights_give_the_kernel_and_the_channels(void **state) {
    (void)state;
    assert_same_code("{'op': 'conv', 'input': [1, 1, 9], 'weights': [[[1, 2, 3]], [[4, 5, 6]]]}",
                     "{'op': 'conv', 'input': [1, 1, 9], 'weights': [[[1, 2, 3]], [[4, 5, 6]]], 'kernel': 3, "
                     "'filters': 2, 'bias': false}");
    assert_same_code(
        "{'op': 'conv_transpose', 'input': [1, 2, 9], 'groups': 2, 'weights': [[[1], [2]], [[3], [4]]]}",
        "{'op': 'conv_transpose', 'input': [1, 2, 9], 'groups': 2, 'weights': [[[1], [2]], [[3], [4]]], 'filters': 4}");
}

#define DEPTHWISE "'op': 'depthwise_conv', 'framework': 'tflite', 'input': [1, 5, 5, 2]"

static void depthwise_weights_may_have_each_framework_s_own_shape(void **state) {
    (void)state;
    const char *usual = "{" DEPTHWISE ", 'weights': [[[[1, 2, 3, 4]], [[5, 6, 7, 8]]]], 'kernel': [1, 2]}";
    assert_same_code(usual, "{" DEPTHWISE ", 'weights': [[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]], 'kernel': [1, 2]}");
    assert_same_code(usual, "{" DEPTHWISE ", 'weights': [[[[1, 2, 3, 4], [5, 6, 7, 8]]]], 'depth_multiplier': 2}");
    assert_refused("{" DEPTHWISE ", 'weights': [[[[1, 2, 3, 4]], [[5, 6, 7, 8]]]]}", "two different kernels");
}

static void bad_specs_are_refused_with_their_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "spec.json:1: invalid JSON: the spec is empty"},
        {"{'op': 'Deconv2D'}", "did you mean \"conv_transpose\"?"},
        {"{'op': 'max_pool', 'input': [1, 1, 2], 'kernel': 1, 'activation': 'celu'}", "\"celu\" is not supported"},
        {"{\n'op': 'conv',\n'input': [1,", "spec.json:3: invalid JSON"},
        {"[1]", "a spec is a JSON object"},
        {"{}", "op: missing"},
        {"{'op': 'cnov'}", "op: unknown value \"cnov\"; did you mean \"conv\"?"},
        {"{'op': 'Conv3d', 'input': [1, 4, 8, 8]}", "op: \"Conv3d\" needs an input of 5 sizes"},
        {"{'op': 'conv', 'input': [null, 4, 8]}", "input: [null, 4, 8] has an open size"},
        {"{'op': 'conv', 'input': [4, 8]}", "input: [4, 8] is not a list of batch, channels and"},
        {"{'op': 'conv', 'input': [2, 32768, 32768]}", "more than 2147483647 elements"},
        {"{'op': 'conv', 'input': [1, 4, 8], 'kernel': 3}", "out_channels: missing"},
        {"{'op': 'conv', 'input': [1, 4, 8], 'filters': 3}", "kernel: missing"},
        {"{'op': 'conv', 'input': [1, 1, 65536], 'filters': 65536, 'kernel': 1}", "the output would be 1x65536x65536"},
        {"{'op': 'max_pool', 'input': [1, 4, 8], 'kernel': 3, 'bias': true}", "bias: does not apply to max_pool"},
        {"{'op': 'max_pool', 'input': [1, 4, 8], 'kernel': 3, 'padding_mode': 'reflect'}", "takes only zeros"},
        {"{'op': 'conv', 'input': [1, 1, 8], 'weights': [[[1, 2]], [[3]]]}", "weights: the lists are ragged"},
        {"{'op': 'conv', 'input': [1, 1, 8], 'weights': [[[1, 'x']]]}", "weights: expected a number"},
        {"{'op': 'conv', 'input': [1, 1, 8], 'weights': [[[1e39]]]}", "too large for float32"},
        {"{'op': 'conv', 'input': [1, 1, 8], 'weights': [[[1]]], 'use_bias': true}",
         "use_bias: cannot be given at run time"},
        {"{'op': 'conv', 'input': [1, 1, 8], 'weights': [[[1]]], 'bias': [1, 2]}", "bias: needs a flat list of 1"},
        {"{" CONV ", 'weights': 'absent.npy'}", "weights: absent.npy: cannot open"},
        {"{" CONV ", 'bias': [1, 2, 3, 4]}", "bias: cannot be baked in"},
        {"{" CONV ", 'kernel': 3}", "duplicate object key"},
        {"{" CONV ", 'kernel_size': 3}", "kernel: \"kernel_size\" is the same key"},
        {"{" CONV ", 'strdes': 2}", "unknown key \"strdes\"; did you mean \"strides\"?"},
        {"{" CONV ", '\\u001b[2J': 2}", "unknown key \"\\u001B[2J\""},
        {"{" CONV ", 'new_key': 2, 'format_version': 2}", "format_version: 2 is later"},
        {"{" CONV ", 'Format_Version': 2}", "format_version: 2 is later"},
        {"{" CONV ", 'use_bias': 'false'}", "without quotes"},
        {"{" CONV ", 'activation': {'Type': 'clip', 'min': 0, 'MIN': 1}}", "\"MIN\" is there twice"},
        {"{" CONV ", 'padding': 100000, 'padding_mode': 'replicate'}", "by at most 65536"},
        {"{" CONV ", 'name': 'sqrtf'}", "taken by the C library"},
        {"{" CONV ", 'stride': [1, 0]}", "stride: 0 is too small"},
        {"{" CONV ", 'stride': 1.5}", "stride: 1.5 is not a whole number"},
        {"{" CONV ", 'stride': '2'}", "stride: expected a whole number"},
        {"{" CONV ", 'stride': [1, 2, 2, 1]}", "must have 1 for the batch and the channels of layout NCHW"},
        {"{" CONV ", 'dilation': 1e30}", "dilation: 1e30 is too large"},
        {"{" CONV ", 'dilation': 2000000000, 'padding': 'same'}", "dilation: a window would span"},
        {"{" CONV ", 'padding': [1, 1, 2, 2]}", "padding: [1, 1, 2, 2] is ambiguous"},
        {"{" CONV ", 'padding': 'full'}", "The choices are valid, same, same_upper, same_lower, causal"},
        {"{" CONV ", 'pads': [1, 1]}", "give 4 numbers"},
        {"{" CONV ", 'pads': [1, 1, 1, 1], 'auto_pad': 'VALID'}", "auto_pad: \"VALID\" cannot stand beside pads"},
        {"{" CONV ", 'groups': 3}", "groups: 3 does not divide the 4 channels"},
        {"{" CONV ", 'in_channels': 8}", "in_channels: 8 disagrees"},
        {"{" CONV ", 'layout': 'NCDHW'}", "layout: \"NCDHW\" does not fit a 2-D layer"},
        {"{" CONV ", 'weights_layout': 'OIHH'}", "each letter of OIHW once"},
        {"{" CONV ", 'framework': 'keras', 'opset': 11}", "opset: applies to onnx"},
        {"{" CONV ", 'name': 'a; b'}", "is not a C identifier"},
        {"{" CONV ", 'name': 'class'}", "is a keyword"},
        {"{" CONV ", 'name': 'memset'}", "taken by the C library"},
        {"{" CONV ", 'activation': 'leaky_relu'}", "needs its slope"},
        {"{" CONV ", 'activation': {'type': 'relu', 'max': 6}}", "relu takes no \"max\""},
        {"{" CONV ", 'activation': {'type': 'clip', 'min': 1, 'max': 0}}", "min is above max"},
        {"{" CONV ", 'dtype': 'float16'}", "dtype: unknown value \"float16\""},
    };
    for (int i = 0; i < LENGTH(cases); i++) assert_refused(cases[i][0], cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_mean_the_same),
        cmocka_unit_test(baked_weights_give_the_kernel_and_the_channels),
        cmocka_unit_test(depthwise_weights_may_have_each_framework_s_own_shape),
        cmocka_unit_test(bad_specs_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
