/* `convgen check`, on outputs into which the naive reference has planted mistakes. */
#include "support/generator.h"
#include "support/layers.h"
#include "support/shell.h"
#include "support/testing.h"

#include <math.h>

struct scene {
    struct naive_layer layer;
    float *input, *weights, *bias;
    long weights_count;
};

static struct shape tensor_shape(const struct naive_layer *layer, bool is_output) {
    struct shape shape = {layer->rank + 2, {layer->batch}};
    shape.sizes[layer->channels_last ? layer->rank + 1 : 1] = is_output ? layer->outputs : layer->inputs;
    for (int i = 0; i < layer->rank; i++)
        shape.sizes[i + (layer->channels_last ? 1 : 2)] = is_output ? layer->axes[i].output : layer->axes[i].input;
    return shape;
}

static void put_tensor(const char *path, struct shape shape, bool is_integer, const double *values) {
    struct tensor tensor = {shape, is_integer ? TYPE_INT32 : TYPE_FLOAT32, zeroed((size_t)shape_count(&shape), 4)};
    for (int64_t i = 0; i < shape_count(&shape); i++) set_element(tensor.values, tensor.type, i, values[i]);
    put_npy(path, &tensor);
    free(tensor.values);
}

static float *draw(struct dice *dice, long count, enum naive_numbers numbers) {
    float *values = random_values(dice, count);
    for (long i = 0; numbers && i < count; i++)
        values[i] = (float)(roll(dice, 0, 255) - 128L * (numbers == SIGNED_BYTES));
    return values;
}

/* Writes spec.json and x.npy. */
static struct scene set_scene(struct naive_layer layer, struct dice *dice) {
    long shape[5], inputs = naive_input_count(&layer);
    enum naive_numbers numbers = layer.integers.input;
    struct scene scene = {layer, draw(dice, inputs, numbers), .weights_count = naive_weights_shape(&layer, shape)};
    scene.weights = draw(dice, scene.weights_count, layer.integers.weights);
    scene.bias = draw(dice, layer.outputs, numbers);
    struct text spec = spec_for(&layer, scene.weights, scene.bias);
    put_spec("spec.json", text_string(&spec));
    text_free(&spec);
    double *values = zeroed((size_t)inputs, sizeof *values);
    for (long i = 0; i < inputs; i++) values[i] = scene.input[i];
    put_tensor("x.npy", tensor_shape(&layer, false), numbers, values);
    free(values);
    return scene;
}

static void strike(struct scene *scene) {
    free(scene->input);
    free(scene->weights);
    free(scene->bias);
}

static double *outputs_of(const struct scene *scene, const struct naive_layer *read_as) {
    double *outputs = zeroed((size_t)naive_output_count(read_as), sizeof *outputs);
    naive_compute(read_as, scene->input, scene->weights, read_as->has_bias ? scene->bias : NULL, outputs);
    return outputs;
}

/* Takes the outputs. */
static int check(const struct naive_layer *shaped_as, double *outputs, const char *options) {
    put_tensor("y.npy", tensor_shape(shaped_as, true), shaped_as->integers.input, outputs);
    free(outputs);
    return shell("\"$CONVGEN\" check spec.json --input x.npy --expect y.npy %s", options);
}

static void assert_blames(const struct scene *scene, const struct naive_layer *read_as, const char *cause) {
    assert_int_equal(check(&scene->layer, outputs_of(scene, read_as), ""), 1);
    assert_contains(shell_output(), "y.npy is wrong");
    assert_contains(shell_output(), cause);
}

static struct naive_layer plain_layer(enum naive_op op, int rank) {
    static const char *const layouts[] = {"OIW", "OIHW", "OIDHW"};
    struct naive_layer layer = {.op = op, .rank = rank, .batch = 2, .inputs = 4, .has_bias = op <= CONV_TRANSPOSE};
    layer.outputs = op <= CONV_TRANSPOSE ? 6 : 4;
    layer.groups = op <= CONV_TRANSPOSE ? 2 : 4;
    memcpy(layer.weights_layout, layouts[rank - 1], (size_t)rank + 2);
    for (int i = 0; i < rank; i++)
        layer.axes[i] =
            (struct naive_axis){.input = 9 - i, .kernel = 4, .stride = 2, .dilation = 1, .before = 1, .after = 2};
    assert_true(size_outputs(&layer, false));
    return layer;
}

static void swap_sides(struct naive_layer *layer) {
    for (int i = 0; i < layer->rank; i++) {
        long before = layer->axes[i].before;
        layer->axes[i].before = layer->axes[i].after;
        layer->axes[i].after = before;
    }
}

static void flip_kernel(struct scene *scene) {
    long taps = 1;
    for (int i = 0; i < scene->layer.rank; i++) taps *= scene->layer.axes[i].kernel;
    for (float *filter = scene->weights; filter < scene->weights + scene->weights_count; filter += taps) {
        for (long i = 0; i < taps / 2; i++) {
            float first = filter[i];
            filter[i] = filter[taps - 1 - i];
            filter[taps - 1 - i] = first;
        }
    }
}

static void right_outputs_of_random_layers_pass(void **state) {
    (void)state;
    struct dice dice = seeded_dice(7);
    for (int i = 0; i < 200; i++) {
        struct naive_layer layer = random_layer(&dice, 20000);
        if (i % 2) quantise(&layer, &dice);
        struct scene scene = set_scene(layer, &dice);
        if (check(&layer, outputs_of(&scene, &layer), "") != 0) FAIL("layer %d: %s", i, shell_output());
        assert_contains(shell_output(), "y.npy is right");
        strike(&scene);
    }
}

static void misplaced_pads_and_layouts_are_named(void **state) {
    (void)state;
    struct dice dice = seeded_dice(1);
    for (int i = 0; i < 12; i++) {
        struct scene scene = set_scene(plain_layer((enum naive_op)(i % 4), 1 + i / 4), &dice);
        struct naive_layer swapped = scene.layer, unpadded = scene.layer, turned = scene.layer;
        swap_sides(&swapped);
        assert_blames(&scene, &swapped, "the other side: ");
        assert_contains(shell_output(), " 2 before, not 1.\n");
        unpadded.axes[0].before = 0;
        unpadded.axes[0].after = 3;
        assert_blames(&scene, &unpadded, "the windows are shifted");
        turned.channels_last = true;
        assert_blames(&scene, &turned, "both tensors were taken in the other layout");
        assert_int_equal(check(&turned, outputs_of(&scene, &turned), ""), 1);
        assert_contains(shell_output(), "the output was written in the other layout");
        assert_contains(shell_output(), "the input was read in the other layout");
        strike(&scene);
    }
}

/* Each of `count` matrices, in place. */
static void transpose(float *values, long count, long rows, long columns) {
    float *copy = zeroed((size_t)(rows * columns), sizeof *copy);
    for (float *matrix = values; count-- > 0; matrix += rows * columns) {
        memcpy(copy, matrix, (size_t)(rows * columns) * sizeof *copy);
        for (long i = 0; i < rows * columns; i++) matrix[i % columns * rows + i / columns] = copy[i];
    }
    free(copy);
}

static void needless_transposes_are_named(void **state) {
    (void)state;
    struct dice dice = seeded_dice(9);
    struct scene scene = set_scene(plain_layer(CONV, 2), &dice);
    transpose(scene.input, 2, 4, 9L * 8);
    assert_blames(&scene, &scene.layer, "if the input was transposed to NHWC");
    transpose(scene.input, 2, 9L * 8, 4);
    transpose(scene.weights, 6, 2, 4L * 4);
    assert_blames(&scene, &scene.layer, "if the weights were transposed to OHWI");
    strike(&scene);
}

#define SMALL_POOL "{'op': 'max_pool', 'input': [1, 2, 4], 'kernel': 1"

static void small_slips_are_named(void **state) {
    (void)state;
    static struct {
        const char *spec;
        float output[8];
        const char *says;
    } cases[] = {
        {SMALL_POOL "}", {5, -6, 7, 9, 1, -2, 3, 4}, "the input's channels are reversed"},
        {SMALL_POOL "}", {1, 5, -2, -6, 3, 7, 4, 9}, "the output was written in the other layout"},
        {SMALL_POOL "}", {1, 3, 5, 7, -2, 4, -6, 9}, "the output was transposed from NWC"},
        {SMALL_POOL "}", {1, 0, 3, 4, 5, 0, 7, 9}, "the maximum starts from 0"},
        {SMALL_POOL ", 'activation': 'relu6'}", {1, 0, 3, 4, 5, 0, 7, 9}, "the activation is relu, not relu6"},
        {SMALL_POOL "}", {0}, "Every value is 0, as if"},
        {SMALL_POOL "}", {1.01F, -1.99F, 3.01F, 4.01F, 5.01F, -5.99F, 7.01F, 9.01F}, "Every value is off by 0.00999"},
        {SMALL_POOL "}", {1.01F, -1.99F, 3.01F, 4.01F, 5, -6, 7, 9}, "Each channel is off by an amount of its own"},
        {SMALL_POOL "}", {1.005F, -2.01F, 3.015F, 4.02F, 5.025F, -6.03F, 7.035F, 9.045F}, "is 1.005 times the right"},
    };
    struct shape shape = {3, {1, 2, 4}};
    put_npy("x.npy", &(struct tensor){shape, TYPE_FLOAT32, (float[]){1, -2, 3, 4, 5, -6, 7, 9}});
    for (int i = 0; i < LENGTH(cases); i++) {
        put_spec("spec.json", cases[i].spec);
        put_npy("y.npy", &(struct tensor){shape, TYPE_FLOAT32, cases[i].output});
        assert_int_equal(shell("\"$CONVGEN\" check spec.json --input x.npy --expect y.npy"), 1);
        assert_contains(shell_output(), cases[i].says);
        assert_lacks(shell_output(), "precision");
    }
}

static void ignored_zero_points_and_strides_are_named(void **state) {
    (void)state;
    struct dice dice = seeded_dice(10);
    struct naive_layer layer = plain_layer(CONV, 2);
    layer.integers = (struct naive_integers){SIGNED_BYTES,       SIGNED_BYTES,     .input_zero = 9,
                                             .output_zero = -20, .input_scale = 1, .weights_scale = 0x1p-9F,
                                             .output_scale = 1};
    struct scene scene = set_scene(layer, &dice);
    struct naive_layer others[] = {layer, layer, layer};
    others[0].integers.input_zero = others[1].integers.output_zero = 0;
    others[2].axes[0].stride = others[2].axes[1].stride = 1;
    assert_blames(&scene, &others[0], "the input's zero point was left out");
    assert_blames(&scene, &others[1], "the output's zero point was left out");
    assert_blames(&scene, &others[2], "the stride was left out");
    strike(&scene);
}

static void a_forgotten_bias_flag_is_pointed_out(void **state) {
    (void)state;
    put_spec("spec.json", "{'op': 'conv', 'input': [1, 1, 1], 'filters': 1, 'kernel': 1}");
    put_npy("x.npy", &(struct tensor){{3, {1, 1, 1}}, TYPE_FLOAT32, (float[]){2}});
    assert_int_equal(shell("\"$CONVGEN\" check spec.json --input x.npy --weights x.npy --expect x.npy"), 1);
    assert_contains(shell_errors(), "no --bias was given");
}

static void misread_weights_are_named(void **state) {
    (void)state;
    struct dice dice = seeded_dice(2);
    for (int i = 0; i < 6; i++) {
        struct scene scene = set_scene(plain_layer((enum naive_op)(i % 2), 1 + i / 2), &dice);
        struct naive_layer other = scene.layer, unbiased = scene.layer, swapped = scene.layer;
        memmove(other.weights_layout, other.weights_layout + 2, (size_t)other.rank);
        memcpy(other.weights_layout + other.rank, "IO", 3);
        assert_blames(&scene, &other,
                      phrase("the weights were read in another layout: %s,", other.weights_layout).text);
        unbiased.has_bias = false;
        assert_blames(&scene, &unbiased, "the bias was left out");
        flip_kernel(&scene);
        assert_blames(&scene, &scene.layer, "It is what you get if the kernel is flipped");
        assert_lacks(shell_output(), "pads");
        swap_sides(&swapped);
        assert_blames(&scene, &swapped, "and the kernel is flipped");
        assert_contains(shell_output(), "the other side");
        strike(&scene);
    }
}

static void another_divisor_or_size_is_named(void **state) {
    (void)state;
    struct dice dice = seeded_dice(3);
    for (int counts = 0; counts < 2; counts++) {
        struct naive_layer layer = plain_layer(AVERAGE_POOL, 2), other = layer;
        layer.counts_padding = counts;
        other.counts_padding = !counts;
        struct scene scene = set_scene(layer, &dice);
        assert_blames(&scene, &other, counts ? "divisor leaves the padding out" : "divisor counts the padding");
        assert_true(size_outputs(&layer, true));
        assert_int_equal(check(&layer, outputs_of(&scene, &layer), ""), 1);
        assert_contains(shell_output(), "Its shape is 2x4x5x5, and should be 2x4x5x4:\n    its size is rounded up");
        assert_contains(shell_output(), "its values agree");
        strike(&scene);
    }
}

static void another_rounding_is_named(void **state) {
    (void)state;
    static const char *const ways[] = {"rounded twice", "rounded once", "rounded to nearest with ties to even"};
    struct dice dice = seeded_dice(4);
    struct naive_layer layer = plain_layer(CONV, 3);
    layer.axes[2].input = 400;
    assert_true(size_outputs(&layer, false));
    layer.integers = (struct naive_integers){SIGNED_BYTES, SIGNED_BYTES, .input_scale = 1, .weights_scale = 0x1p-9F,
                                             .output_scale = 1};
    for (int i = 0; i < 3; i++) {
        layer.integers.rounding = (enum naive_rounding)((i + 1) % 3);
        struct scene scene = set_scene(layer, &dice);
        layer.integers.rounding = (enum naive_rounding)i;
        assert_blames(&scene, &layer, ways[i]);
        strike(&scene);
    }
}

static void other_padding_is_named(void **state) {
    (void)state;
    struct dice dice = seeded_dice(5);
    struct scene scene = set_scene(plain_layer(CONV, 2), &dice);
    struct naive_layer other = scene.layer;
    other.fill = REPLICATE;
    assert_blames(&scene, &other, "the padding is replicate, not zeros");
    strike(&scene);

    put_spec("spec.json", "{'op': 'max_pool', 'input': [1, 1, 2], 'kernel': 2, 'padding': 1}");
    put_npy("x.npy", &(struct tensor){{3, {1, 1, 2}}, TYPE_FLOAT32, (float[]){-1, -2}});
    put_npy("y.npy", &(struct tensor){{3, {1, 1, 3}}, TYPE_FLOAT32, (float[]){0, -1, 0}});
    assert_int_equal(shell("\"$CONVGEN\" check spec.json --input x.npy --expect y.npy --json"), 1);
    assert_contains(shell_output(), "\"text\": \"the padding holds 0, and can win the maximum\"");
}

static void it_says_when_nothing_fits(void **state) {
    (void)state;
    struct dice dice = seeded_dice(6);
    struct scene scene = set_scene(plain_layer(CONV, 2), &dice);
    static const double faults[] = {0.01, 1e30, NAN};
    for (int i = 0; i < LENGTH(faults); i++) {
        double *outputs = outputs_of(&scene, &scene.layer);
        outputs[21] += faults[i];
        assert_int_equal(check(&scene.layer, outputs, ""), 1);
        assert_contains(shell_output(), "1 of 240 values differ");
        assert_contains(shell_output(), "The first, at [0, 1, 0, 1]");
        assert_contains(shell_output(), "No nearby reading");
    }
    assert_int_equal(shell("\"$CONVGEN\" check spec.json --input x.npy --expect x.npy"), 1);
    assert_contains(shell_output(), "Its shape is 2x4x9x8, and should be 2x6x5x4.\nNo nearby reading");
    strike(&scene);
}

static void lower_precision_is_named_and_can_be_allowed(void **state) {
    (void)state;
    struct dice dice = seeded_dice(8);
    struct scene scene = set_scene(plain_layer(CONV, 2), &dice);
    for (int allows = 0; allows < 2; allows++) {
        double *outputs = outputs_of(&scene, &scene.layer);
        for (long i = 0; i < naive_output_count(&scene.layer); i++) outputs[i] = round(outputs[i] * 256) / 256;
        assert_int_equal(check(&scene.layer, outputs, allows ? "--tolerance 0.01" : ""), !allows);
        assert_contains(shell_output(), allows ? "is right" : "less precision");
    }
    strike(&scene);
}

static void a_network_s_outputs_are_compared(void **state) {
    (void)state;
    put_spec("spec.json", "{'input': [1, 3], 'layers': [{'op': 'relu'}]}");
    put_npy("x.npy", &(struct tensor){{2, {1, 3}}, TYPE_FLOAT32, (float[]){1, -2, 3}});
    put_npy("y.npy", &(struct tensor){{2, {1, 3}}, TYPE_FLOAT32, (float[]){1, 0, 3}});
    SHELL_OK("\"$CONVGEN\" check spec.json --input x.npy --expect y.npy");
    assert_int_equal(shell("\"$CONVGEN\" check spec.json --input x.npy --expect x.npy"), 1);
    assert_contains(shell_output(), "at [0, 1], is -2 and should be 0");
    assert_int_equal(shell("\"$CONVGEN\" check spec.json --input x.npy"), 2);
}

#define PADDED_POOL "{'op': 'max_pool', 'kernel': 2, 'pads': [0, 1]}"

static void one_step_of_a_network_gets_a_cause(void **state) {
    (void)state;
    put_spec("lone.json", "{'input': [1, 1, 3], 'layers': [" PADDED_POOL "]}");
    put_spec("two.json", "{'input': [1, 1, 3], 'layers': [{'op': 'tanh'}, " PADDED_POOL "]}");
    put_npy("x.npy", &(struct tensor){{3, {1, 1, 3}}, TYPE_FLOAT32, (float[]){1, 2, 3}});
    for (int i = 0; i < 2; i++) {
        assert_int_equal(
            shell("\"$CONVGEN\" check %s --input x.npy --expect x.npy", i ? "two.json --step 1" : "lone.json"), 1);
        assert_contains(shell_output(), "the pads are on the other side");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_outputs_of_random_layers_pass),
        cmocka_unit_test(misplaced_pads_and_layouts_are_named),
        cmocka_unit_test(needless_transposes_are_named),
        cmocka_unit_test(small_slips_are_named),
        cmocka_unit_test(ignored_zero_points_and_strides_are_named),
        cmocka_unit_test(a_forgotten_bias_flag_is_pointed_out),
        cmocka_unit_test(misread_weights_are_named),
        cmocka_unit_test(another_divisor_or_size_is_named),
        cmocka_unit_test(another_rounding_is_named),
        cmocka_unit_test(other_padding_is_named),
        cmocka_unit_test(it_says_when_nothing_fits),
        cmocka_unit_test(lower_precision_is_named_and_can_be_allowed),
        cmocka_unit_test(a_network_s_outputs_are_compared),
        cmocka_unit_test(one_step_of_a_network_gets_a_cause),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
