/* Every one of Winograd's variants, forced on every kind of axis; and how much the variants round. */
#include "base/arith.h"
#include "handles.h"
#include "support/shell.h"
#include "support/testing.h"
#include "support/trials.h"

#include <math.h>
#include <stdio.h>

enum { VARIANTS = 21 };
enum axis_kind { PLAIN, PIECES, STRIDED, DILATED, STRIDED_AND_DILATED, FILLED, TRANSPOSED, AXIS_KINDS };

static struct winograd_variant nth_variant(int index) {
    for (int points = 3; points <= MAX_POINTS; points++)
        for (int taps = 2; taps < points; taps++)
            if (index-- == 0) return (struct winograd_variant){points + 1 - taps, taps};
    return (struct winograd_variant){1, 1};
}

static struct naive_axis axis_for(struct winograd_variant variant, enum axis_kind kind, struct dice *dice) {
    struct naive_axis axis = {.kernel = variant.taps, .stride = 1, .dilation = 1};
    if (kind == STRIDED || kind == STRIDED_AND_DILATED || kind == TRANSPOSED) axis.stride = roll(dice, 2, 4);
    if (kind == DILATED || kind == STRIDED_AND_DILATED) axis.dilation = roll(dice, 2, 4);
    if (kind == PIECES || kind == STRIDED || kind == TRANSPOSED)
        axis.kernel = roll(dice, variant.taps, 2 * variant.taps + 1);
    long reach = (axis.kernel - 1) * axis.dilation;
    axis.input = reach + roll(dice, 1, 5 * axis.dilation * variant.outputs);
    axis.before = roll(dice, 0, kind == TRANSPOSED ? reach / 2 : reach);
    axis.after = roll(dice, 0, kind == TRANSPOSED ? reach / 2 : reach);
    return axis;
}

/* The other axis has a small variant, or none. */
static struct naive_layer layer_for(const struct choice *choice, int axis, enum axis_kind kind, struct dice *dice) {
    struct naive_layer layer = {.op = kind == TRANSPOSED ? CONV_TRANSPOSE : CONV,
                                .fill = kind == FILLED ? (enum naive_fill)roll(dice, REFLECT, CIRCULAR) : ZEROS,
                                .activation = roll(dice, 0, 1) ? LEAKY : IDENTITY,
                                .channels_last = roll(dice, 0, 1),
                                .has_bias = roll(dice, 0, 3),
                                .rank = 2,
                                .batch = roll(dice, 1, 2),
                                .groups = roll(dice, 1, 2),
                                .weights_layout = "OIHW"};
    layer.inputs = layer.groups * roll(dice, 3, 19);
    layer.outputs = layer.groups * roll(dice, 5, 35);
    layer.axes[axis] = axis_for(choice->variants[axis], kind, dice);
    layer.axes[1 - axis] = (struct naive_axis){roll(dice, 5, 9), 0, 3, 1, 1, 1, roll(dice, 0, 1)};
    assert_true(size_outputs(&layer, false));
    return layer;
}

static bool fits(const struct naive_layer *naive, const struct choice *choice, const struct isa *target) {
    struct options options = default_options(target);
    options.follows_choice = true;
    options.choice = *choice;
    struct text spec = spec_for(naive, NULL, NULL);
    struct planned planned;
    convgen_error error;
    bool ok = try_plan(text_string(&spec), &options, &planned, &error);
    free_planned(&planned);
    text_free(&spec);
    return ok;
}

static struct trial trial_for(struct winograd_variant variant, int axis, enum axis_kind kind, const struct isa *target,
                              struct choice *choice, struct dice *dice) {
    for (int attempt = 0; attempt < 100; attempt++) {
        *choice = (struct choice){.algorithm = ALGORITHM_PATCHES,
                                  .channel_vectors = (int)roll(dice, 1, 3),
                                  .span = (int)roll(dice, 1, 1 << roll(dice, 1, 6)),
                                  .chunk = (int)roll(dice, 1, 5)};
        choice->variants[axis] = variant;
        choice->variants[1 - axis] =
            roll(dice, 0, 1) ? (struct winograd_variant){2, 3} : (struct winograd_variant){1, 1};
        struct naive_layer layer = layer_for(choice, axis, kind, dice);
        if (fits(&layer, choice, target))
            return (struct trial){.layer = layer, .choice = choice, .baked = roll(dice, 0, 1)};
    }
    FAIL("F(%d, %d) fits no layer with an axis of kind %d", variant.outputs, variant.taps, (int)kind);
}

static void every_variant_works_on_every_kind_of_axis(void **state) {
    (void)state;
    if (!HAS_LIBTCC || !native_isa(false)->print_machine_code) skip();
    struct dice dice = seeded_dice(1);
    for (int i = 0; i < (VARIANTS + 1) * 2 * AXIS_KINDS; i++) {
        struct choice choice;
        struct trial trial = trial_for(nth_variant(i / 2 / AXIS_KINDS), i % 2, (enum axis_kind)(i / 2 % AXIS_KINDS),
                                       native_isa(false), &choice, &dice);
        run_jit_trials(&trial, 1, native_isa(false), &dice);
    }
}

static void every_variant_works_in_written_c(void **state) {
    (void)state;
    struct dice dice = seeded_dice(2);
    struct choice choices[VARIANTS + 1];
    struct trial trials[VARIANTS + 1];
    for (int i = 0; i <= VARIANTS; i++)
        trials[i] =
            trial_for(nth_variant(i), i % 2, (enum axis_kind)(i % AXIS_KINDS), native_isa(false), &choices[i], &dice);
    run_trials(trials, VARIANTS + 1, native_isa(false), &dice);
}

/* Unlike random_values(), these fill the whole mantissa, so that every operation rounds. */
static float *full_values(struct dice *dice, long count, float least) {
    float *values = zeroed((size_t)count, sizeof(float));
    for (long i = 0; i < count; i++) values[i] = least + (1 - least) * (float)roll(dice, 0, 1 << 30) / (float)(1 << 30);
    return values;
}

static float *run_choice(const struct naive_layer *naive, const struct choice *choice, const float *input,
                         const float *weights) {
    struct options options = default_options(native_isa(false));
    options.follows_choice = true;
    options.choice = *choice;
    struct text spec = spec_for(naive, NULL, NULL);
    char *json = double_quoted(text_string(&spec));
    convgen_error error;
    convgen_layer *layer = convgen_layer_parse(json, &error);
    convgen_kernel *kernel = layer ? compile_kernel(layer, options, CONVGEN_COMPILER_DEFAULT, &error) : NULL;
    if (!kernel) FAIL("%s", error.message);
    float *output = zeroed((size_t)naive_output_count(naive), sizeof(float));
    void *scratch = zeroed(convgen_scratch_bytes(kernel), 1);
    assert_int_equal(convgen_set_weights(kernel, weights, NULL), 0);
    convgen_run(kernel, input, output, scratch);
    free(scratch);
    convgen_kernel_free(kernel);
    convgen_layer_free(layer);
    free(json);
    text_free(&spec);
    return output;
}

/* The largest error, as a share of the root mean square. */
static double worst_error(const struct naive_layer *layer, const struct choice *choice, float least_input,
                          struct dice *dice) {
    long shape[5], count = naive_output_count(layer);
    float *input = full_values(dice, naive_input_count(layer), least_input);
    float *weights = full_values(dice, naive_weights_shape(layer, shape), -1);
    float *output = run_choice(layer, choice, input, weights);
    double *expected = zeroed((size_t)count, sizeof(double)), squares = 0, worst = 0;
    naive_compute(layer, input, weights, NULL, expected);
    for (long i = 0; i < count; i++) {
        squares += expected[i] * expected[i];
        worst = isnan(output[i]) ? INFINITY : fmax(worst, fabs(output[i] - expected[i]));
    }
    free(expected);
    free(output);
    free(weights);
    free(input);
    return worst / sqrt(squares / (double)count);
}

static struct naive_layer square_layer(const struct choice *choice, long inputs) {
    struct naive_layer layer = {.channels_last = true,
                                .rank = 2,
                                .batch = 1,
                                .inputs = inputs,
                                .outputs = 16,
                                .groups = 1,
                                .weights_layout = "OHWI"};
    for (int i = 0; i < 2; i++)
        layer.axes[i] = (struct naive_axis){23 + choice->variants[i].taps, 0, choice->variants[i].taps, 1, 1, 0, 0};
    assert_true(size_outputs(&layer, false));
    return layer;
}

/* With as many input channels as the planner would allow these variants, up to 1,024. */
static struct naive_layer deepest_layer(const struct choice *choice) {
    struct naive_layer layer = square_layer(choice, 1024);
    while (layer.inputs > 0 && !fits(&layer, choice, native_isa(false))) layer.inputs -= 1 + layer.inputs / 32;
    assert_true(layer.inputs > 0);
    return layer;
}

static void the_error_stays_within_its_bound(void **state) {
    (void)state;
    static const struct winograd_variant pairs[][2] = {
        {{1, 1}, {6, 3}}, {{1, 1}, {7, 2}}, {{2, 3}, {2, 3}}, {{4, 3}, {4, 3}}, {{5, 3}, {5, 3}}, {{6, 3}, {4, 3}},
        {{6, 3}, {5, 3}}, {{5, 2}, {5, 2}}, {{7, 2}, {5, 2}}, {{4, 5}, {4, 5}}, {{5, 4}, {5, 4}}};
    struct dice dice = seeded_dice(3);
    for (int i = 0; i < LENGTH(pairs); i++) {
        struct choice choice = {ALGORITHM_PATCHES, 1, 24, 2, .variants = {pairs[i][0], pairs[i][1]}};
        struct naive_layer layer = deepest_layer(&choice);
        double centred = worst_error(&layer, &choice, -1, &dice), positive = worst_error(&layer, &choice, 0, &dice);
        printf("%s, %ld channels: %.1e, and %.1e for positive inputs\n", algorithm_name(&choice).text, layer.inputs,
               centred, positive);
        assert_true(centred < 1e-4 && positive < 1e-4);
    }
}

static float *sparse_values(struct dice *dice, long count, long one_in) {
    float *values = full_values(dice, count, -1);
    for (long i = 0; i < count; i++)
        if (roll(dice, 1, one_in) > 1) values[i] = 0;
    return values;
}

/* The largest input that can share a patch with this output, in a plain layer with its channels last. */
static double largest_nearby(const struct naive_layer *layer, const float *input, long pixel) {
    const struct naive_axis *rows = &layer->axes[0], *columns = &layer->axes[1];
    long y = pixel / columns->output, x = pixel % columns->output, reach = MAX_POINTS - 2;
    double largest = 0;
    for (long i = max64(0, y - reach); i < min64(rows->input, y + rows->kernel + reach); i++)
        for (long j = max64(0, x - reach); j < min64(columns->input, x + columns->kernel + reach); j++)
            for (long c = 0; c < layer->inputs; c++)
                largest = fmax(largest, fabsf(input[(i * columns->input + j) * layer->inputs + c]));
    return largest;
}

/* The largest error, as a share of the largest nearby input times the sum of its channel's weights' sizes. */
static double worst_sparse_error(const struct naive_layer *layer, const struct choice *choice, long input_gap,
                                 long weights_gap, struct dice *dice) {
    long shape[5], count = naive_output_count(layer), filter = naive_weights_shape(layer, shape) / layer->outputs;
    float *input = sparse_values(dice, naive_input_count(layer), input_gap);
    float *weights = sparse_values(dice, filter * layer->outputs, weights_gap);
    float *output = run_choice(layer, choice, input, weights);
    double *expected = zeroed((size_t)count, sizeof(double)), worst = 0, nearby = 0;
    naive_compute(layer, input, weights, NULL, expected);
    for (long i = 0; i < count; i++) {
        double error = isnan(output[i]) ? INFINITY : fabs(output[i] - expected[i]), sizes = 0;
        for (long k = 0; k < filter; k++) sizes += fabsf(weights[i % layer->outputs * filter + k]);
        if (i % layer->outputs == 0) nearby = largest_nearby(layer, input, i / layer->outputs);
        if (error > 0) worst = fmax(worst, error / (nearby * sizes));
    }
    free(expected);
    free(output);
    free(weights);
    free(input);
    return worst;
}

/* Spots on black and dense inputs, with full filters and nearly empty ones. One channel is the worst case, since the
 * errors of several partly cancel. */
static void the_error_follows_the_largest_nearby_input(void **state) {
    (void)state;
    if (!HAS_LIBTCC) skip();
    struct dice dice = seeded_dice(4);
    double worst = 0;
    int tried = 0;
    for (int i = 0; i < (VARIANTS + 1) * VARIANTS; i += 1 + (int)roll(&dice, 0, 5)) {
        struct choice choice = {ALGORITHM_PATCHES, 1, 24, 2,
                                .variants = {nth_variant(i / VARIANTS), nth_variant(i % VARIANTS)}};
        struct naive_layer layer = square_layer(&choice, 1);
        if (!fits(&layer, &choice, native_isa(false))) continue;
        long taps = layer.axes[0].kernel * layer.axes[1].kernel;
        for (int kind = 0; kind < 4; kind++, tried++)
            worst = fmax(worst, worst_sparse_error(&layer, &choice, kind & 1 ? 150 : 1, kind & 2 ? taps : 1, &dice));
    }
    printf("%d sparse and dense cases: %.1e\n", tried, worst);
    assert_true(tried > 0 && worst < 1e-4);
}

static void assert_warns(const char *spec, const char *options, bool warns) {
    put_spec("layer.json", spec);
    SHELL_OK("\"$CONVGEN\" layer.json --target avx2 %s -o layer.c", options);
    if (!strstr(options, "--exact")) assert_contains(file_text("layer.c"), "_scatter1(");
    (warns ? assert_contains : assert_lacks)(shell_errors(), "warning");
    (warns ? assert_contains : assert_lacks)(shell_errors(), "--exact");
}

static void causal_layers_warn_of_winograd(void **state) {
    (void)state;
    static const char *const keys[] = {"'padding': 'causal'", "'pads': [4, 0]", "'padding': 'causal', 'stream': true",
                                       "'padding': 'same'"};
    struct dice dice = seeded_dice(5);
    struct tensor weights = {.shape = {.rank = 3, .sizes = {64, 64, 5}}, .values = random_values(&dice, 64L * 64 * 5)};
    put_npy("w.npy", &weights);
    free(weights.values);
    for (int i = 0; i < LENGTH(keys); i++) {
        bool streams = strstr(keys[i], "stream") != NULL, is_causal = !strstr(keys[i], "same");
        struct phrase conv = phrase("'op': 'conv', 'weights': 'w.npy', %s", keys[streams ? 0 : i]);
        struct phrase layer = phrase("{'input': [1, 64, 512], 'op': 'conv', 'weights': 'w.npy', %s}", keys[i]);
        struct phrase network = phrase("{'input': [1, 64, 512], 'stream': %s, 'layers': [{%s}, {%s}]}",
                                       streams ? "true" : "false", conv.text, conv.text);
        assert_warns(layer.text, "", is_causal);
        assert_warns(network.text, "", is_causal);
        SHELL_OK("\"$CONVGEN\" explain layer.json --target avx2 --json");
        (is_causal ? assert_contains : assert_lacks)(shell_output(), "--exact");
        assert_warns(network.text, "--exact", false);
    }
}

static void variants_that_would_round_too_much_are_refused(void **state) {
    (void)state;
    struct choice choice = {ALGORITHM_PATCHES, 1, 24, 2, .variants = {{5, 3}, {5, 3}}};
    struct naive_layer layer = deepest_layer(&choice);
    assert_in_range(layer.inputs, 64, 512);
    layer.activation = TANH;
    assert_false(fits(&layer, &choice, native_isa(false)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_works_on_every_kind_of_axis),
        cmocka_unit_test(every_variant_works_in_written_c),
        cmocka_unit_test(the_error_stays_within_its_bound),
        cmocka_unit_test(the_error_follows_the_largest_nearby_input),
        cmocka_unit_test(causal_layers_warn_of_winograd),
        cmocka_unit_test(variants_that_would_round_too_much_are_refused),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
