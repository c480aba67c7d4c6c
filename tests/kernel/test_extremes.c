/* Layers and networks near the limits. Work that grew faster than the code would take most of these minutes or hours.
 */
#include "base/arith.h"
#include "support/generator.h"
#include "support/testing.h"

#include <convgen.h>
#include <math.h>

#define INT8 "'dtype': 'int8', 'output_dtype': 'int32'"

static const struct isa *const targets[] = {&portable_isa,     &scalar_isa,      &avx2_isa,
                                            &avx512_isa,       &avx512_vnni_isa, &neon_isa,
                                            &neon_dotprod_isa, &cortex_m4_isa,   &cortex_m55_isa};

static struct options without_scratch(const struct isa *target) {
    struct options options = default_options(target);
    options.limits_scratch = true;
    return options;
}

static void assert_not_written(const char *spec, const struct options *options, const char *part) {
    struct planned planned;
    struct source source = {0};
    convgen_error error;
    if (try_plan(spec, options, &planned, &error) && write_program(&planned.program, options, &source, &error))
        FAIL("%s\nshould be refused for %s", spec, options->machine.isa->name);
    assert_contains(error.message, part);
    source_free(&source);
    free_planned(&planned);
}

static void assert_shorter_than(const char *spec, const struct options *options, size_t bytes) {
    char *code = code_of(spec, options);
    assert_in_range(strlen(code), 1, bytes);
    free(code);
}

static void layers_past_a_limit_are_refused_on_every_target(void **state) {
    (void)state;
    static const char *const refusals[][2] = {
        {"{'op': 'conv', 'input': [1, 1, 100000], 'filters': 1, 'kernel': 65536, 'padding': 'same'}", "over 64 MB"},
        {"{'op': 'max_pool', 'input': [1, 1, 100000], 'kernel': 65536, 'padding': 65535}", "over 64 MB"},
        {"{'op': 'conv', 'input': [1, 1, 100000], 'filters': 1, 'kernel': 65536, 'padding': 65535, "
         "'padding_mode': 'reflect'}",
         "over 64 MB"},
        {"{'op': 'max_pool', 'input': [1, 1, 2000000000], 'kernel': 1, 'dilations': 2147483647, 'padding': [[0, 1]]}",
         "window 2000000000 along"},
        {"{'op': 'conv', 'input': [1, 1, 2147483647], 'filters': 1, 'kernel': 65536}", "more than 2^44"},
        {"{'op': 'conv', 'layout': 'NWC', 'input': [1, 1, 2147483647], 'filters': 1, 'kernel': 1}",
         "2147483647 elements"}};
    for (int i = 0; i < LENGTH(refusals) * LENGTH(targets); i++) {
        struct options options = without_scratch(targets[i % LENGTH(targets)]);
        const char *const *refusal = refusals[i / LENGTH(targets)];
        assert_not_written(refusal[0], &options, refusal[1]);
    }
}

static void weights_too_large_to_bake_are_refused(void **state) {
    (void)state;
    struct options options = default_options(&portable_isa);
    struct planned planned;
    struct source source;
    convgen_error error;
    plan_of("{'op': 'conv', 'input': [1, 20000, 1], 'filters': 20000, 'kernel': 1}", &options, &planned);
    planned.program.steps[0].kernel->geometry.baked_weights =
        (const float[]){0}; /* the refusal must come before any is read */
    assert_false(write_program(&planned.program, &options, &source, &error));
    assert_contains(error.message, "at most 1024 MB can be baked");
    free_planned(&planned);
}

static void too_many_stages_or_table_entries_are_refused(void **state) {
    (void)state;
    struct options options = default_options(&cortex_m4_isa);
    assert_not_written("{'op': 'conv_transpose', 'input': [1, 1, 64], 'filters': 1, 'kernel': 65536, 'dilations': 327}",
                       &options, "over 64 MB");
    options = default_options(&avx2_isa);
    assert_not_written("{'op': 'conv', 'input': [1, 1, 70000, 40], 'filters': 1, 'kernel': [65536, 1], "
                       "'padding': [[65535, 65535], [0, 0]], 'padding_mode': 'reflect'}",
                       &options, "over 64 MB");
}

static void spans_in_empty_padding_share_a_loop(void **state) {
    (void)state;
    for (int i = 0; i < LENGTH(targets); i++) {
        struct options options = default_options(targets[i]);
        assert_shorter_than("{'op': 'conv', 'input': [1, 3, 3], 'filters': 2, 'kernel': 36, "
                            "'padding': [[400000000, 400000000]], " INT8 "}",
                            &options, 1 << 20);
    }
}

static void strides_that_are_never_taken_do_not_overflow(void **state) {
    (void)state;
    for (int i = 0; i < LENGTH(targets); i++) {
        struct options options = default_options(targets[i]);
        options.optimizes_size = true;
        assert_shorter_than("{'op': 'conv', 'input': [1, 1, 1, 2147483647], 'filters': 1, 'kernel': 1, "
                            "'strides': 2147483647, 'padding': [[2147483647, 2147483647], [0, 0]]}",
                            &options, 1 << 20);
        assert_shorter_than(
            "{'op': 'conv', 'input': [1, 1073741823, 1], 'filters': 1, 'kernel': 1, 'strides': 2147483647}", &options,
            1 << 20);
    }
}

enum line_op { CONV, TRANSPOSED, MAXIMUM, AVERAGE };

/* A layer of one axis and one channel. */
struct line {
    enum line_op op;
    int input, kernel, stride, dilation, pad;
};

static struct phrase line_spec(const struct line *line) {
    static const char *const ops[] = {"'conv', 'filters': 1", "'conv_transpose', 'filters': 1", "'max_pool'",
                                      "'average_pool'"};
    return phrase("{'op': %s, 'input': [1, 1, %d], 'kernel': %d, 'strides': %d, 'dilations': %d, 'padding': %d}",
                  ops[line->op], line->input, line->kernel, line->stride, line->dilation, line->pad);
}

/* -1 if there is none. */
static int64_t input_at(const struct line *line, int64_t output, int64_t tap) {
    int64_t at = output * line->stride - line->pad + tap * line->dilation;
    if (line->op == TRANSPOSED) {
        int64_t scaled = output + line->pad - tap * line->dilation;
        at = scaled % line->stride ? -1 : scaled / line->stride;
    }
    return at >= 0 && at < line->input ? at : -1;
}

static double right_output(const struct line *line, const float *input, const float *weights, int64_t output) {
    double sum = 0, count = 0, largest = -INFINITY;
    for (int64_t tap = 0; tap < line->kernel; tap++) {
        int64_t at = input_at(line, output, tap);
        if (at < 0) continue;
        sum += input[at] * (line->op == AVERAGE ? 1 : weights[tap]);
        largest = larger(largest, input[at]);
        count++;
    }
    if (line->op == MAXIMUM) return largest;
    return line->op == AVERAGE ? sum / count : sum;
}

/* Small whole numbers, so that sums are exact. */
static float *numbers(int count, int period) {
    float *values = zeroed((size_t)count, sizeof *values);
    for (int i = 0; i < count; i++) values[i] = (float)(i * 7 % period - 5);
    return values;
}

static void check_line(const struct line *line, const convgen_options *options) {
    convgen_error error;
    char *json = double_quoted(line_spec(line).text);
    convgen_layer *layer = convgen_layer_parse(json, &error);
    convgen_kernel *kernel = layer ? convgen_compile(layer, options, &error) : NULL;
    if (!kernel) FAIL("%s\n%s", json, error.message);
    size_t count = convgen_layer_bytes_at(layer, CONVGEN_OUTPUT, 0) / sizeof(float);
    float *input = numbers(line->input, 101), *weights = numbers(line->kernel, 13),
          *output = zeroed(count, sizeof(float));
    void *scratch = zeroed(convgen_scratch_bytes(kernel), 1);
    if (line->op <= TRANSPOSED) assert_int_equal(convgen_set_weights(kernel, weights, NULL), 0);
    convgen_run(kernel, input, output, scratch);
    for (size_t i = 0; i < count; i++) {
        double right = right_output(line, input, weights, (int64_t)i);
        if (!(output[i] - right < 1e-4 && right - output[i] < 1e-4))
            FAIL("%s\noutput %zu is %g, not %g", json, i, output[i], right);
    }
    free(scratch);
    free(output);
    free(weights);
    free(input);
    convgen_kernel_free(kernel);
    convgen_layer_free(layer);
    free(json);
}

static void long_kernels_and_wide_padding_give_the_right_outputs(void **state) {
    (void)state;
    static const struct line lines[] = {
        {CONV, 5, 2500, 1, 1, 2499},     {CONV, 40, 2500, 37, 3, 7000},   {CONV, 9, 300, 1, 23, 6800},
        {CONV, 300, 40, 1, 1, 9000},     {CONV, 300, 5, 2, 1, 20000},     {TRANSPOSED, 6, 2500, 3, 2, 7},
        {TRANSPOSED, 9, 70, 60, 42, 11}, {TRANSPOSED, 4, 9, 4096, 77, 0}, {MAXIMUM, 30, 2500, 3, 2, 4998},
        {AVERAGE, 30, 2500, 3, 2, 4998}, {AVERAGE, 50, 300, 1, 7, 2093},  {MAXIMUM, 50, 300, 1, 7, 2093}};
    const size_t nothing = 0;
    if (!HAS_LIBTCC) skip(); /* a compiler would take minutes */
    for (int i = 0; i < 4 * LENGTH(lines); i++)
        check_line(&lines[i / 4], &(convgen_options){.target = i % 2 ? "scalar" : "native",
                                                     .exact = 1,
                                                     .max_scratch = i % 4 / 2 ? &nothing : NULL});
}

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (const char *found = strstr(text, part); found; found = strstr(found + 1, part)) count++;
    return count;
}

static char *source_of(const char *spec, const char *target) {
    convgen_error error;
    char *json = double_quoted(spec);
    convgen_layer *layer = convgen_layer_parse(json, &error);
    char *code = layer ? convgen_layer_source(layer, &(convgen_options){.target = target}, &error) : NULL;
    if (!code) FAIL("%s", error.message);
    convgen_layer_free(layer);
    free(json);
    return code;
}

static void a_deep_network_has_each_routine_once(void **state) {
    (void)state;
    enum { KINDS = 100, LAYERS = 3000 };
    struct text spec = {0};
    text_add(&spec, "{'input': [1, 1, 8], 'layers': [");
    for (int i = 0; i < LAYERS; i++)
        text_printf(
            &spec,
            "%s{'op': 'conv', 'weights': [[[1, 2, %d]]], 'padding': 1, 'activation': {'type': 'clip', 'max': %d}}",
            i ? ", " : "", i, i % KINDS);
    text_add(&spec, "]}");
    char *code = source_of(text_string(&spec), "scalar");
    assert_int_equal(count_of(code, "const int64_t work ="), KINDS);
    assert_int_equal(count_of(code, "break;"), LAYERS);
    free(code);
    text_free(&spec);
}

static void helium_asks_for_floats_only_where_vectors_hold_them(void **state) {
    (void)state;
    static const struct {
        const char *spec;
        int guards;
    } cases[] = {
        {"{'op': 'conv', 'input': [1, 8, 64], 'filters': 8, 'kernel': 3}", 1},
        {"{'input': [1, 8, 64], 'layers': [{'op': 'max_pool', 'kernel': 3}, {'op': 'max_pool', 'kernel': 2}]}", 1},
        {"{'op': 'conv', 'input': [1, 8, 64], 'filters': 8, 'kernel': 3, " INT8 "}", 0}};
    for (int i = 0; i < LENGTH(cases); i++) {
        char *code = source_of(cases[i].spec, "cortex-m55");
        assert_int_equal(count_of(code, "#if !(__ARM_FEATURE_MVE & 2)\n#error"), cases[i].guards);
        free(code);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_past_a_limit_are_refused_on_every_target),
        cmocka_unit_test(weights_too_large_to_bake_are_refused),
        cmocka_unit_test(too_many_stages_or_table_entries_are_refused),
        cmocka_unit_test(spans_in_empty_padding_share_a_loop),
        cmocka_unit_test(strides_that_are_never_taken_do_not_overflow),
        cmocka_unit_test(long_kernels_and_wide_padding_give_the_right_outputs),
        cmocka_unit_test(a_deep_network_has_each_routine_once),
        cmocka_unit_test(helium_asks_for_floats_only_where_vectors_hold_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
