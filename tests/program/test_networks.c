/* Networks through the library. tests/models compares their ops with other runtimes. */
#include "support/generator.h"
#include "support/testing.h"

#include <convgen.h>

static convgen_kernel *compiled(const char *spec, convgen_layer **layer) {
    convgen_error error;
    char *json = double_quoted(spec);
    *layer = convgen_layer_parse(json, &error);
    convgen_kernel *kernel = *layer ? convgen_compile(*layer, NULL, &error) : NULL;
    free(json);
    if (!kernel) FAIL("%s", error.message);
    return kernel;
}

static void several_tensors_go_in_arrays(void **state) {
    (void)state;
    convgen_layer *layer = NULL;
    convgen_kernel *kernel =
        compiled("{'inputs': [{'name': 'a', 'shape': [1, 2]}, {'name': 'b', 'shape': [1]}], 'outputs': ['bytes', "
                 "'sums'], 'layers': ["
                 "{'op': 'mul', 'inputs': ['a', 'b']}, {'name': 'sums', 'op': 'dense', 'weights': [[1, 1], [1, -1], "
                 "[0, 2]], 'bias': [0, 0, 1]},"
                 "{'name': 'bytes', 'op': 'quantize', 'quantization': {'output': {'scale': 2, 'zero_point': 1}}}]}",
                 &layer);
    int64_t sizes[CONVGEN_MAX_RANK];
    assert_int_equal(convgen_layer_count(layer, CONVGEN_INPUT), 2);
    assert_int_equal(convgen_layer_count(layer, CONVGEN_WEIGHTS), 0);
    assert_int_equal(convgen_layer_shape_at(layer, CONVGEN_INPUT, 1, sizes), 1);
    assert_int_equal(convgen_layer_shape_at(layer, CONVGEN_INPUT, 2, sizes), 0);
    assert_int_equal(convgen_layer_type(layer, CONVGEN_OUTPUT), CONVGEN_INT8);
    assert_int_equal(convgen_layer_bytes_at(layer, CONVGEN_OUTPUT, 1), 12);
    convgen_layer_free(layer);

    const float a[] = {3, 1}, b = 2, right_sums[] = {8, 4, 5};
    const int8_t right_bytes[] = {5, 3, 3};
    void *scratch = zeroed(convgen_scratch_bytes(kernel), 1);
    assert_int_equal(convgen_set_weights(kernel, a, NULL), -1);
    for (int in_steps = 0; in_steps < 2; in_steps++) {
        float sums[3] = {0};
        int8_t bytes[3] = {0};
        const void *inputs[] = {a, &b};
        void *outputs[] = {bytes, sums};
        if (!in_steps) convgen_run_many(kernel, inputs, outputs, NULL, scratch);
        for (int i = 0; in_steps && i < 2 * convgen_steps(kernel); i++)
            convgen_run_step(kernel, inputs, outputs, NULL, scratch, i / 2, i % 2, 2);
        assert_memory_equal(sums, right_sums, sizeof sums);
        assert_memory_equal(bytes, right_bytes, sizeof bytes);
    }
    free(scratch);
    convgen_kernel_free(kernel);
}

static void a_stream_keeps_every_layers_history(void **state) {
    (void)state;
    convgen_layer *layer = NULL;
    convgen_kernel *kernel = compiled(
        "{'input': [1, 1, 2], 'stream': true, 'layers': [{'op': 'conv', 'weights': [[[1, 1]]], 'padding': 'causal'},"
        "{'op': 'conv', 'weights': [[[1, 0, 1]]], 'padding': 'causal'}]}",
        &layer);
    convgen_layer_free(layer);
    const float signal[] = {1, 2, 4, 8, 16, 32}, late[] = {0, 1, 3, 7, 15, 30}, alone[] = {4, 12};
    float output[6];
    void *scratch = zeroed(convgen_scratch_bytes(kernel), 1), *memory = zeroed(convgen_state_bytes(kernel), 1);
    convgen_reset(kernel, memory);
    assert_int_equal(convgen_latency(kernel), 1);
    assert_int_equal(convgen_push(kernel, signal, output, memory, scratch, 6), 6);
    assert_memory_equal(output, late, sizeof late);
    convgen_run(kernel, signal + 2, output, scratch);
    assert_memory_equal(output, alone, sizeof alone);
    free(memory);
    free(scratch);
    convgen_kernel_free(kernel);
}

static void a_scalar_counts_as_a_list_of_one(void **state) {
    (void)state;
    convgen_layer *layer = NULL;
    convgen_kernel *kernel = compiled("{'input': [], 'layers': [{'op': 'mul', 'value': 3}]}", &layer);
    int64_t sizes[CONVGEN_MAX_RANK];
    assert_int_equal(convgen_layer_shape(layer, CONVGEN_OUTPUT, sizes), 1);
    assert_int_equal(sizes[0], 1);
    assert_int_equal(convgen_layer_bytes(layer, CONVGEN_INPUT), sizeof(float));
    float input = 2, output = 0;
    convgen_run(kernel, &input, &output, NULL);
    assert_true(output == 6);
    convgen_layer_free(layer);
    convgen_kernel_free(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(several_tensors_go_in_arrays),
        cmocka_unit_test(a_scalar_counts_as_a_list_of_one),
        cmocka_unit_test(a_stream_keeps_every_layers_history),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
