/* What an integer layer's spec may say, and what the command and the header then do with it. */
#include "support/generator.h"
#include "support/shell.h"
#include "support/testing.h"

#define CONV "{'op': 'conv', 'input': [1, 4, 8], 'filters': 2, 'kernel': 3, "
#define INT8 CONV "'dtype': 'int8', "
#define SCALES                                                                                                         \
    "'quantization': {'input': {'scale': 0.5, 'zero_point': -3}, 'weights': {'scale': 0.25}, 'output': {'scale': 2}}"
#define POOL "{'op': 'max_pool', 'input': [1, 4, 8], 'kernel': 3, 'dtype': 'uint8', "

static void faults_are_refused_with_their_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {CONV "'dtype': 'int16'}", "int16 is only for networks"},
        {CONV "'dtype': 'int32'}", "only for output_dtype"},
        {CONV "'weights_dtype': 'int8'}", "int8 does not go with dtype float32"},
        {CONV SCALES "}", "does not apply to a float32 layer"},
        {INT8 "'output_dtype': 'uint8', " SCALES "}", "uint8 does not go with dtype int8"},
        {INT8 "'quantization': 0.5}", "expected an object"},
        {INT8 "'quantization': {'input': {'scale': 1}, 'weights': {'scale': 1}}}",
         "the scale of the output is missing"},
        {INT8 "'quantization': {'inputs': {}}}", "did you mean \"input\""},
        {INT8 "'quantization': {'input': {'scale': 1, 'zeropoint': 1}}}", "did you mean \"zero_point\""},
        {INT8 "'quantization': {'input': {'scale': 1e-60}}}", "must be a float32 above 0"},
        {INT8 "'quantization': {'input': {'scale': [1, 2]}}}", "input: scale has 2 values; give one"},
        {INT8 "'quantization': {'input': {'scale': 1, 'zero_point': 1.5}}}", "from -128 to 127 for int8"},
        {INT8 "'output_dtype': 'int32', 'quantization': {'weights': {'zero_point': [1, 2]}}}", "the same for every"},
        {INT8 "'output_dtype': 'int32', 'activation': 'relu'}", "cannot follow int32"},
        {INT8 "'activation': 'tanh', " SCALES "}", "takes relu, relu6 or clip"},
        {INT8 "'rounding': 'single', " SCALES "}", "does not apply to onnx"},
        {"{'op': 'conv', 'input': [1, 1, 8], 'weights': [[[200]]], 'dtype': 'int8', " SCALES "}",
         "200 does not fit int8"},
        {POOL "'quantization': {'input': {'scale': 1}, 'output': {'scale': 2}}}", "a pool does not rescale"},
        {POOL "'output_dtype': 'int32'}", "only an integer convolution"},
        {"{'op': 'average_pool', 'input': [1, 1, 2048, 1024], 'kernel': [2048, 1024], 'dtype': 'int8', 'quantization': "
         "{'input': {'scale': 1}}}",
         "could overflow"},
    };
    for (int i = 0; i < LENGTH(cases); i++) assert_refused(cases[i][0], cases[i][1]);
}

static bool warns_of_overflow(const char *keys) {
    struct options options = default_options(&portable_isa);
    struct planned planned;
    plan_of(phrase("{'op': 'conv', 'dtype': 'int8', 'output_dtype': 'int32', %s}", keys).text, &options, &planned);
    free_planned(&planned);
    return planned.warnings.count > 0 && strstr(planned.warnings.messages[0], "overflow");
}

/* 131,072 products of -128 and -128 are 2^31. */
static void sums_that_could_overflow_are_warned_of(void **state) {
    (void)state;
    assert_false(warns_of_overflow("'input': [1, 131071, 1], 'filters': 1, 'kernel': 1"));
    assert_true(warns_of_overflow("'input': [1, 131072, 1], 'filters': 1, 'kernel': 1"));
    assert_false(warns_of_overflow("'input': [1, 1, 1], 'weights': [[[1]]], 'bias': [2147483519]"));
    assert_true(warns_of_overflow("'input': [1, 1, 1], 'weights': [[[1]]], 'bias': [2147483520]"));
}

static void the_header_has_the_types_and_the_element_types(void **state) {
    (void)state;
    struct options options = default_options(&scalar_isa);
    char *code = code_of(INT8 "'weights_dtype': 'uint8', " SCALES "}", &options);
    assert_contains(
        code, "#define LAYER_INPUT_BYTES 32\n#define LAYER_INPUT_SCALE 0.5f\n#define LAYER_INPUT_ZERO_POINT (-3)");
    assert_contains(code, "#define LAYER_OUTPUT_SCALE 2.0f\n#define LAYER_OUTPUT_ZERO_POINT (0)");
    assert_contains(code, "void layer_pack(const uint8_t *weights, const int32_t *bias, void *packed);");
    assert_contains(code, "void layer(const int8_t *input, const void *packed, int8_t *output, void *scratch);");
    free(code);
}

/* Beside the weights there are three words for each channel. */
static void compact_weights_are_about_as_large_as_the_originals(void **state) {
    (void)state;
    static const char *const layers[] = {"'op': 'conv', 'filters': 50, 'kernel': 3",
                                         "'op': 'depthwise_conv', 'kernel': 5",
                                         "'op': 'conv_transpose', 'filters': 20, 'kernel': 3, 'strides': 2"};
    const struct isa *const targets[] = {&scalar_isa, &cortex_m4_isa, &cortex_m55_isa,
                                         &avx2_isa,   &neon_isa,      &portable_isa};
    for (int i = 0; i < 2 * LENGTH(layers) * LENGTH(targets); i++) {
        struct options options = default_options(targets[i / 2 % LENGTH(targets)]);
        options.optimizes_size = !options.machine.cpu->is_small;
        struct text spec = {0};
        text_printf(&spec, "{%s, 'framework': 'tflite', 'input': [1, 20, 20, 72]%s}", layers[i / 2 / LENGTH(targets)],
                    i % 2 ? ", 'dtype': 'int8', " SCALES : "");
        struct planned planned;
        plan_of(text_string(&spec), &options, &planned);
        int64_t given = shape_count(&planned.geometry.weights_shape) * (i % 2 ? 1 : 4);
        assert_in_range(packed_bytes(&planned.schedule), given, given * 5 / 4 + 12 * planned.layer.out_channels + 256);
        if (options.machine.cpu->is_small)
            assert_in_range(scratch_bytes(&planned.schedule, &options), 0, SMALL_SCRATCH + 16);
        free_planned(&planned);
        text_free(&spec);
    }
}

static void run_takes_and_gives_integers_and_follows_a_tuned_schedule(void **state) {
    (void)state;
    struct shape row = {3, {1, 1, 4}};
    put_file("raw.json", "{\"op\": \"conv\", \"input\": [1, 1, 4], \"weights\": [[[-128]]], \"dtype\": \"int8\", "
                         "\"output_dtype\": \"int32\"}");
    put_npy("wide.npy", &(struct tensor){row, TYPE_INT32, (int32_t[]){-128, 127, 0, 1}});
    put_npy("large.npy", &(struct tensor){row, TYPE_UINT8, (uint8_t[]){0, 200, 0, 1}});
    put_npy("real.npy", &(struct tensor){row, TYPE_FLOAT32, (float[]){0, 1, 2, 3}});
    put_npy("expected.npy", &(struct tensor){row, TYPE_INT32, (int32_t[]){16384, -16256, 0, -128}});
    SHELL_OK("\"$CONVGEN\" tune raw.json --budget 0.2 -o tuned.json && "
             "\"$CONVGEN\" run raw.json --schedule tuned.json --input wide.npy -o y.npy && cmp y.npy expected.npy");
    assert_lacks(shell_errors(), "warning");
    assert_int_equal(shell("\"$CONVGEN\" run raw.json --input large.npy -o y.npy"), 1);
    assert_contains(shell_errors(), "value 1 is 200, but the layer takes int8");
    assert_int_equal(shell("\"$CONVGEN\" run raw.json --input real.npy -o y.npy"), 1);
    assert_contains(shell_errors(), "quantise it");
    put_file("real.json", "{\"op\": \"conv\", \"input\": [1, 1, 4], \"weights\": [[[1]]]}");
    assert_int_equal(shell("\"$CONVGEN\" real.json --schedule tuned.json"), 1);
    assert_contains(shell_errors(), "its dtype is \"int8\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_refused_with_their_cause),
        cmocka_unit_test(sums_that_could_overflow_are_warned_of),
        cmocka_unit_test(the_header_has_the_types_and_the_element_types),
        cmocka_unit_test(compact_weights_are_about_as_large_as_the_originals),
        cmocka_unit_test(run_takes_and_gives_integers_and_follows_a_tuned_schedule),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
