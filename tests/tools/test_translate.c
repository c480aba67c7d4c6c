/* `convgen explain --as`. tests/frameworks runs its Python in the real frameworks; here is what that has shown. */
#include "front/spec/reader.h"
#include "front/spec/write.h"
#include "support/generator.h"
#include "support/layers.h"
#include "support/shell.h"
#include "support/testing.h"
#include "tools/translate/recipe.h"

#define TF_UP                                                                                                          \
    "{'op': 'conv2d_transpose', 'framework': 'tf', 'input': [1, 32, 112, 8], 'filters': 4, 'kernel': 3, "              \
    "'strides': 2, 'output_shape': [66, 226]}"
#define SAME "{'op': 'conv', 'input': [1, 3, 8, 7], 'filters': 4, 'kernel': 3, 'strides': 2, 'padding': 'same_upper'}"
#define KERAS_UP                                                                                                       \
    "{'op': 'Conv1DTranspose', 'framework': 'keras', 'input': [1, 5, 2], 'filters': 2, 'kernel': 3, 'strides': 2, "    \
    "'padding': 'same'}"
#define TORCH_UP                                                                                                       \
    "{'op': 'ConvTranspose1d', 'framework': 'pytorch', 'input': [1, 2, 5], 'filters': 2, 'kernel': 3, 'stride': 2, "   \
    "'padding': 1, 'output_padding': 1}"

static void each_framework_gets_its_own_words(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {TF_UP, "onnx", "kernel_shape=[3, 3], strides=[2, 2], output_padding=[1, 1])"},
        {TF_UP, "onnx", "weights 3x3x4x8 (HWOI) -> 8x4x3x3 (IOHW): transpose(3, 2, 0, 1)"},
        {TF_UP, "tflite", "an adjustment of [1, 1]"},
        {TF_UP, "torch", "F.conv_transpose2d(x, w, b, stride=[2, 2], output_padding=[1, 1])"},
        {SAME, "pytorch", "x = F.pad(x, [1, 1, 0, 1])\ny = F.conv2d(x, w, b, stride=[2, 2])\n"},
        {SAME, "tf", "tf.nn.conv2d(x, w, strides=[1, 2, 2, 1], padding=\"SAME\") + b"},
        {SAME, "onnx", "\"pads\": [0, 1, 1, 1]"},
        {KERAS_UP, "pytorch", "an extra crop follows: length 0 before, 1 after"},
        {TORCH_UP, "keras", "y = y[:, 1:11]"},
        {"{'op': 'max_pool', 'input': [1, 1, 6], 'kernel': 3, 'strides': 2, 'padding': 'same'}", "pytorch",
         "ceil_mode=True"},
        {"{'op': 'AvgPool1d', 'framework': 'torch', 'input': [1, 1, 6], 'kernel': 3, 'padding': 1}", "keras",
         "keras.ops.pad(x, [[0, 0], [1, 0], [0, 0]], constant_values=0.0)"},

        /* TensorFlow's own SAME would start inside the input here, and ONNX Runtime refuses this output_padding. */
        {"{'op': 'conv', 'input': [1, 1, 4, 5, 2], 'filters': 1, 'kernel': [2, 3, 1], 'strides': [4, 3, 3], "
         "'padding': [0, [0, 1], 0]}",
         "tensorflow", "an extra pad comes first"},
        {"{'op': 'conv_transpose', 'input': [1, 1, 4], 'filters': 1, 'kernel': 2, 'dilations': 3, 'output_padding': 2}",
         "onnx", "kernel_shape=[6], strides=[1])"},
        {"{'op': 'conv_transpose', 'input': [1, 1, 4], 'filters': 1, 'kernel': 2, 'dilations': 3, 'padding': [[2, 0]]}",
         "onnx", "pads=[2, 0], dilations=[3])"},

        /* PyTorch misreads these weights as a transposed view. */
        {"{'op': 'conv', 'framework': 'tflite', 'input': [1, 7, 11, 4], 'filters': 6, 'kernel': [1, 4], 'groups': 2, "
         "'strides': [3, 4], 'weights_layout': 'OWIH'}",
         "pytorch", "(torch.as_tensor(array).contiguous() for array in (x, w, b))\ny = F.conv2d("},

        /* Converted to TFLite, this needs a term for each channel. */
        {"{'op': 'conv_transpose', 'input': [1, 3, 4, 4], 'filters': 2, 'kernel': 2, 'bias': false, "
         "'activation': 'hard_sigmoid'}",
         "tflite", "* y + tf.fill(y.shape[-1:], 0.5), 0, 1)"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        put_spec("spec.json", cases[i][0]);
        SHELL_OK("\"$CONVGEN\" explain spec.json --as %s", cases[i][1]);
        assert_contains(shell_output(), cases[i][2]);
    }
}

static void assert_same_layer(const struct geometry *found, const struct geometry *wanted) {
    for (int i = 0; i < wanted->rank; i++) {
        assert_int_equal(found->axes[i].before, wanted->axes[i].before);
        assert_int_equal(found->axes[i].output, wanted->axes[i].output);
    }
    assert_int_equal(multiply_adds(found), multiply_adds(wanted));
    assert_int_equal(found->has_bias, wanted->has_bias);
    assert_int_equal(last_activation(&found->epilogue).op, last_activation(&wanted->epilogue).op);
    assert_int_equal(found->output_bounds.least, wanted->output_bounds.least);
    assert_int_equal(found->output_bounds.most, wanted->output_bounds.most);
    assert_true(same_element_type(&found->quantization.input, &wanted->quantization.input));
    assert_true(same_element_type(&found->quantization.weights, &wanted->quantization.weights));
}

static void read_back(const struct planned *planned, enum framework framework) {
    struct recipe recipe;
    struct layer layer;
    struct geometry geometry;
    struct text json = {0};
    convgen_error error;
    if (!make_recipe(&planned->layer, &planned->geometry, framework, &recipe, &error)) FAIL("%s", error.message);
    add_json_line(&json, layer_spec(&recipe.whole));
    if (!parse_layer(json.bytes, json.length, "", &layer, &error) ||
        !resolve_geometry(&layer, &geometry, &(struct warnings){0}, &error))
        FAIL("%s\n%s", json.bytes, error.message);
    assert_int_equal(layer.framework, framework);
    assert_same_layer(&geometry, &planned->geometry);
    layer_free(&layer);
    text_free(&json);
}

static void every_spec_reads_back_as_the_same_layer(void **state) {
    (void)state;
    struct dice dice = seeded_dice(12);
    struct options options = default_options(&portable_isa);
    for (int n = 0; n < 300; n++) {
        struct naive_layer naive = random_layer(&dice, 100000);
        if (n % 2) quantise(&naive, &dice);
        struct text spec = spec_for(&naive, NULL, NULL);
        struct planned planned;
        options.machine = machine_for(&scalar_isa);
        plan_of(text_string(&spec), &options, &planned);
        for (enum framework framework = 0; framework <= FRAMEWORK_TFLITE; framework++) read_back(&planned, framework);
        free_planned(&planned);
        text_free(&spec);
    }
}

static void what_may_differ_is_warned_of(void **state) {
    (void)state;
    put_spec("spec.json", "{'op': 'average_pool', 'input': [1, 1, 4], 'kernel': 2, 'dtype': 'int8', "
                          "'quantization': {'input': {'scale': 0.1}}}");
    SHELL_OK("\"$CONVGEN\" explain spec.json --as tflite");
    assert_contains(shell_errors(), "warning: TFLite rounds integers in another way than ONNX");
    assert_contains(shell_errors(), "warning: the Python is this layer in float32");
    assert_int_equal(shell("\"$CONVGEN\" explain spec.json --as pytoch"), 2);
    assert_contains(shell_errors(), "did you mean \"pytorch\"?");
    put_spec("spec.json", "{'input': [1, 3], 'layers': [{'op': 'relu'}]}");
    assert_int_equal(shell("\"$CONVGEN\" explain spec.json --as onnx"), 1);
    assert_contains(shell_errors(), "--as takes one layer");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_framework_gets_its_own_words),
        cmocka_unit_test(every_spec_reads_back_as_the_same_layer),
        cmocka_unit_test(what_may_differ_is_warned_of),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
