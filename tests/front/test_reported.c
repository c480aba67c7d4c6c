/* The layers that people reported other tools getting wrong. Each spec stands beside what it means, written out as
 * {input, output, kernel, stride, dilation, before, after} for every axis. */
#include "support/shell.h"
#include "support/testing.h"
#include "support/trials.h"

static void check(const char *spec, struct naive_layer layer) {
    layer.batch = layer.groups = 1;
    layer.has_bias = true;
    struct options options = default_options(&portable_isa);
    struct planned planned;
    plan_of(spec, &options, &planned);
    for (int i = 0; i < layer.rank; i++) {
        assert_int_equal(planned.geometry.axes[i].output, layer.axes[i].output);
        assert_int_equal(planned.geometry.axes[i].before, layer.axes[i].before);
        assert_int_equal(planned.geometry.axes[i].after, layer.axes[i].after);
    }
    free_planned(&planned);

    struct dice dice = seeded_dice(0);
    struct trial trial = {.layer = layer, .spec = spec};
    run_trials(&trial, 1, &portable_isa, &dice);
    run_trials(&trial, 1, native_isa(false), &dice);
}

static struct naive_layer plane(enum naive_op op, struct naive_axis rows, struct naive_axis columns) {
    struct naive_layer layer = {.op = op, .rank = 2, .inputs = 1, .outputs = 1, .axes = {rows, columns}};
    memcpy(layer.weights_layout, "OIHW", sizeof "OIHW");
    return layer;
}

#define AXIS(...) ((struct naive_axis){__VA_ARGS__})

static void same_upper_at_stride_2_turns_7x5_into_4x3(void **state) {
    (void)state;
    check(
        "{'op': 'Conv', 'input': [1, 1, 7, 5], 'out_channels': 1, 'kernel': 3, 'strides': 2, 'auto_pad': 'SAME_UPPER'}",
        plane(CONV, AXIS(7, 4, 3, 2, 1, 1, 1), AXIS(5, 3, 3, 2, 1, 1, 1)));
}

static void absent_pads_mean_none(void **state) {
    (void)state;
    check("{'op': 'Conv', 'input': [1, 1, 5, 5], 'out_channels': 1, 'kernel_shape': [3, 3]}",
          plane(CONV, AXIS(5, 3, 3, 1, 1, 0, 0), AXIS(5, 3, 3, 1, 1, 0, 0)));
}

static void an_output_shape_below_the_natural_one_crops_both_sides(void **state) {
    (void)state;
    check("{'op': 'ConvTranspose', 'input': [1, 1, 128, 9], 'out_channels': 1, 'kernel': 16, 'strides': 2,"
          " 'output_shape': [256, 29]}",
          plane(CONV_TRANSPOSE, AXIS(128, 256, 16, 2, 1, 7, 7), AXIS(9, 29, 16, 2, 1, 2, 1)));
}

static void an_output_shape_above_the_natural_one_adds_to_the_end(void **state) {
    (void)state;
    check("{'op': 'ConvTranspose', 'input': [1, 1, 3, 3], 'out_channels': 1, 'kernel': 3, 'strides': [3, 2],"
          " 'output_shape': [10, 8]}",
          plane(CONV_TRANSPOSE, AXIS(3, 10, 3, 3, 1, 0, -1), AXIS(3, 8, 3, 2, 1, 0, -1)));
}

static void output_padding_may_differ_on_each_of_three_axes(void **state) {
    (void)state;
    check("{'op': 'ConvTranspose3d', 'framework': 'pytorch', 'input': [1, 3, 6, 6, 24], 'out_channels': 16,"
          " 'kernel_size': 3, 'stride': 3, 'output_padding': [1, 0, 2]}",
          (struct naive_layer){.op = CONV_TRANSPOSE,
                               .rank = 3,
                               .inputs = 3,
                               .outputs = 16,
                               .weights_layout = "IODHW",
                               .axes = {{6, 19, 3, 3, 1, 0, -1}, {6, 18, 3, 3, 1, 0, 0}, {24, 74, 3, 3, 1, 0, -2}}});
}

static void one_tensorflow_layer_gives_both_65x226_and_66x226(void **state) {
    (void)state;
    for (long rows = 65; rows <= 66; rows++)
        check(phrase(
                  "{'op': 'conv2d_transpose', 'framework': 'tf', 'input': [1, 32, 224, 16], 'filters': 16, 'kernel': 3,"
                  " 'strides': [1, 2, 1, 1], 'padding': 'VALID', 'output_shape': [1, %ld, 226, 16]}",
                  rows)
                  .text,
              (struct naive_layer){.op = CONV_TRANSPOSE,
                                   .channels_last = true,
                                   .rank = 2,
                                   .inputs = 16,
                                   .outputs = 16,
                                   .weights_layout = "HWOI",
                                   .axes = {{32, rows, 3, 2, 1, 0, 65 - rows}, {224, 226, 3, 1, 1, 0, 0}}});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(same_upper_at_stride_2_turns_7x5_into_4x3),
        cmocka_unit_test(absent_pads_mean_none),
        cmocka_unit_test(an_output_shape_below_the_natural_one_crops_both_sides),
        cmocka_unit_test(an_output_shape_above_the_natural_one_adds_to_the_end),
        cmocka_unit_test(output_padding_may_differ_on_each_of_three_axes),
        cmocka_unit_test(one_tensorflow_layer_gives_both_65x226_and_66x226),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
