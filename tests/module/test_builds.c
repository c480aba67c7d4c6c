/* Generated C under other builds than the usual one: by clang, and with -Ofast. The arguments are as for test_kernels.
 */
#include "base/file.h"
#include "support/library.h"
#include "support/shell.h"
#include "support/sums.h"
#include "support/testing.h"

#include <float.h>
#include <math.h>

static struct runner runner;

static const struct build fast_builds[] = {{false, "-std=gnu99 -Ofast", true}, {true, "-std=gnu99 -Ofast", true}};

static void run(const struct trials *trials, uint64_t seed) {
    struct dice dice = seeded_dice(seed);
    runner.run(trials->list, trials->count, runner.target, &dice);
}

static void run_random(uint64_t seed, int count) {
    run_random_trials(&runner, seed, count, 100000, (struct trial){.any_schedule = true}, false);
    run_random_trials(&runner, seed + 1, count, 100000, (struct trial){.any_schedule = true}, true);
}

static void clang_gives_the_same_results(void **state) {
    (void)state;
    kernel_build = (struct build){.by_clang = true, .flags = "-O2"};
    run_random(31, 12);
}

/* On Helium, an activation's comparison and the mask of a partial vector want the same register. */
static void partial_vectors_leave_comparisons_alone(void **state) {
    (void)state;
    struct trials trials = {0};
    for (int i = 0; i < 6; i++) {
        struct naive_layer layer = line_layer(i < 4 ? CONV : MAX_POOL, 3, i < 4 ? 1 : 3, same_axis(21, 2 + i % 2));
        if (i < 4) layer.outputs = 7;
        layer.channels_last = i != 3;
        layer.activation = i % 2 ? LEAKY : RELU;
        add_trial(&trials, (struct trial){.layer = layer});
    }
    kernel_build = (struct build){.by_clang = true, .flags = "-O2"};
    run(&trials, 33);
}

/* Bare-metal clang is strict unless it is told otherwise, so each compiler gets the opposite of its default. */
static void either_view_of_alignment_gives_the_same_results(void **state) {
    (void)state;
    if (!(runner.target->for_floats.features & FEATURE_DSP)) skip();
    for (int clang = 0; clang < 2; clang++) {
        kernel_build =
            (struct build){.by_clang = clang, .flags = clang ? "-munaligned-access" : "-mno-unaligned-access"};
        run_random_trials(&runner, 34, 12, 100000, (struct trial){.any_schedule = true}, true);
    }
}

enum { VALUES = 2000 };

/* Both signs of every size, and the places where an exponential overflows. */
static const float *extreme_values(void) {
    static const float edges[] = {0,     FLT_MAX, 1e38F, 1e30F, 1e10F, 1000, 104, 89,
                                  88.8F, 88.5F,   88.3F, 88,    87.5F, 87,   3};
    static float values[VALUES];
    for (int i = 0; i < VALUES; i++)
        values[i] = (i % 2 ? -1.0F : 1.0F) * (i / 2 < LENGTH(edges) ? edges[i / 2] : 1e-8F * powf(1.0116F, (float)i));
    return values;
}

static void add_activations(struct trials *trials) {
    static const float one = 1;
    for (enum naive_activation activation = RELU; activation < ACTIVATIONS; activation++) {
        struct naive_layer layer = line_layer(CONV, 1, 1, same_axis(VALUES, 1));
        layer.has_bias = false;
        layer.activation = activation;
        add_trial(trials, (struct trial){.layer = layer, .input = extreme_values(), .weights = &one});
    }
}

static void add_lowest_maxima(struct trials *trials) {
    static float input[70 * 9];
    for (int i = 0; i < LENGTH(input); i++) input[i] = i % 50 ? -FLT_MAX : -1e30F;
    for (int i = 0; i < 4; i++) {
        struct naive_layer layer = line_layer(MAX_POOL, 9, 9, same_axis(70, 5));
        layer.channels_last = i % 2;
        add_trial(trials, (struct trial){.layer = layer, .any_schedule = true, .input = input});
    }
}

static void fast_math_keeps_floats_within_their_bounds(void **state) {
    (void)state;
    struct trials trials = {0};
    add_activations(&trials);
    add_lowest_maxima(&trials);
    add_long_sums(&trials, 1);
    struct dice dice = seeded_dice(37);
    for (int i = 0; i < 3; i++)
        add_trial(&trials,
                  (struct trial){.layer = random_layer(&dice, 100000), .any_schedule = true, .prefers_patches = true});
    for (int i = 0; i < LENGTH(fast_builds); i++) {
        kernel_build = fast_builds[i];
        run(&trials, 35);
    }
}

/* ONNX scales its sums in floats. The ratios are powers of two, and so are half of all averages: both make ties. */
static void fast_math_keeps_integers_exact(void **state) {
    (void)state;
    struct trials trials = {0};
    for (int i = 0; i < 4; i++) {
        struct naive_layer layer = line_layer(i < 3 ? CONV : AVERAGE_POOL, 3, 3, same_axis(400, 2));
        layer.has_bias = false;
        layer.integers =
            (struct naive_integers){SIGNED_BYTES,     i < 3 ? SIGNED_BYTES : FLOATS,         .rounding = IN_FLOATS,
                                    .input_scale = 1, .weights_scale = i ? 0x1p-6F : 0.011F, .output_scale = 1};
        add_trial(&trials, (struct trial){.layer = layer, .any_schedule = true});
    }
    for (int i = 0; i < LENGTH(fast_builds); i++) {
        kernel_build = fast_builds[i];
        run(&trials, 36);
    }
}

static struct text contents(const char *path) {
    struct text text = {0};
    convgen_error error;
    if (!read_file(path, MAX_MODEL_BYTES, &text, &error)) FAIL("%s", error.message);
    return text;
}

static void run_layer_here(const float *input, float *output) {
    static _Alignas(MALLOC_ALIGNMENT) char scratch[1 << 20];
    struct text code = contents("layer.c");
    void *library = load_library(&code, host_runs(runner.target, true), false);
    ((void (*)(const float *, float *, void *))find_function(library, "layer", ""))(input, output, scratch);
    text_free(&code);
}

static void run_layer_on_board(const float *input, size_t inputs, float *output, size_t outputs) {
    put_bytes("input.bin", input, inputs * sizeof *input);
    build_for_board("layer.c", "network.c");
    SHELL_OK("timeout 300 \"$PROJECT/examples/bare-metal/board\" %s run kernels.elf", board_name);
    struct text bytes = contents("output.bin");
    assert_int_equal(bytes.length, outputs * sizeof *output);
    memcpy(output, bytes.bytes, bytes.length);
    text_free(&bytes);
}

/* Each output must be within `share` of its size and `floor`, under both fast builds. */
struct expectation {
    const double *values;
    int count;
    double share, floor;
};

static void check_network(const char *layers, const float *input, int inputs, struct expectation expected) {
    struct text spec = {0};
    text_printf(&spec, "{'inputs': [{'name': 'x', 'shape': [1, %d]}], 'layers': [%s]}", inputs, layers);
    put_spec("layer.json", text_string(&spec));
    text_free(&spec);
    SHELL_OK("\"$CONVGEN\" layer.json --target %s -o layer.c", runner.target->name);
    float *output = zeroed((size_t)expected.count, sizeof *output);
    for (int build = 0; build < LENGTH(fast_builds); build++) {
        kernel_build = fast_builds[build];
        if (board_name)
            run_layer_on_board(input, (size_t)inputs, output, (size_t)expected.count);
        else
            run_layer_here(input, output);
        for (int i = 0; i < expected.count; i++)
            if (!(fabs(output[i] - expected.values[i]) <= expected.share * fabs(expected.values[i]) + expected.floor))
                FAIL("%s, build %d: output %d is %.9g, expected %.9g", layers, build, i, output[i], expected.values[i]);
    }
    free(output);
}

static void fast_math_keeps_a_networks_activations(void **state) {
    (void)state;
    static double expected[4][VALUES];
    const float *input = extreme_values();
    for (int i = 0; i < VALUES; i++) {
        expected[0][i] = input[i] > 0 ? input[i] : expm1((double)input[i]);
        expected[1][i] = fmin(fmax(input[i] * 0.25 + 0.5, 0), 1);
        expected[2][i] = naive_activate(SILU, input[i]);
        expected[3][i] = naive_activate(LEAKY, input[i]);
    }
    check_network("{'name': 'a', 'op': 'elu', 'alpha': 1, 'inputs': ['x']},"
                  "{'name': 'b', 'op': 'hard_sigmoid', 'alpha': 0.25, 'beta': 0.5, 'inputs': ['x']},"
                  "{'name': 'c', 'op': 'silu', 'inputs': ['x']},"
                  "{'name': 'd', 'op': 'prelu', 'value': 0.125, 'inputs': ['x']},"
                  "{'op': 'concat', 'axis': 1, 'inputs': ['a', 'b', 'c', 'd']}",
                  input, VALUES, (struct expectation){(const double *)expected, 4 * VALUES, 1e-5, 1e-6});
}

/* The row is long enough for its total to drift, and reaches down to the lowest float. */
static void fast_math_keeps_a_long_softmax(void **state) {
    (void)state;
    enum { ROW = 60000 };
    static float input[ROW];
    static double expected[ROW];
    double total = 0;
    for (int i = 0; i < ROW; i++) input[i] = i < VALUES ? -fabsf(extreme_values()[i]) : -0.35F;
    for (int i = 0; i < ROW; i++) total += expected[i] = exp((double)input[i]);
    for (int i = 0; i < ROW; i++) expected[i] /= total;
    check_network("{'op': 'softmax'}", input, ROW, (struct expectation){expected, ROW, 1e-5, 1e-30});
}

/* The inputs lie on and beside the ties, where a product with 1 / scale rounds otherwise than the quotient. */
static void fast_math_keeps_quantising_exact(void **state) {
    (void)state;
    enum { COUNT = 3 * 300 };
    static float input[COUNT];
    static double expected[COUNT];
    const float scale = 0.037F;
    for (int i = 0; i < COUNT; i++) {
        float tie = ((float)(i % 300) - 150.5F) * scale;
        input[i] = i < 300 ? tie : nextafterf(tie, i < 600 ? -FLT_MAX : FLT_MAX);
        expected[i] = fminf(fmaxf(nearbyintf(input[i] / scale), -128), 127) * scale;
    }
    check_network("{'op': 'quantize', 'quantization': {'output': {'scale': 0.037}}}, {'op': 'dequantize'}", input,
                  COUNT, (struct expectation){expected, COUNT, 0, 0});
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clang_gives_the_same_results),
        cmocka_unit_test(partial_vectors_leave_comparisons_alone),
        cmocka_unit_test(either_view_of_alignment_gives_the_same_results),
        cmocka_unit_test(fast_math_keeps_floats_within_their_bounds),
        cmocka_unit_test(fast_math_keeps_integers_exact),
        cmocka_unit_test(fast_math_keeps_a_networks_activations),
        cmocka_unit_test(fast_math_keeps_a_long_softmax),
        cmocka_unit_test(fast_math_keeps_quantising_exact),
    };
    int status = choose_runner(argc, argv, false, &runner);
    return status ? status : cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
