/* What each pass does to a small network, by the steps that are left; and what --dump shows of it. */
#include "handles.h"
#include "support/generator.h"
#include "support/shell.h"
#include "support/testing.h"

#define CONV "{'op': 'conv', 'weights': [[[1], [2]], [[3], [4]]]"

static struct program program_of(const char *layers, unsigned skipped, convgen_layer **layer) {
    char *json = double_quoted(phrase("{'layout': 'NWC', 'input': [1, 9, 2], 'layers': [").text);
    char *rest = double_quoted(layers);
    struct text spec = {0};
    struct options options = default_options(&portable_isa);
    struct program program;
    convgen_error error;
    text_printf(&spec, "%s%s]}", json, rest);
    *layer = layer_from_text(&spec, "spec", &(struct model_changes){.skipped_passes = skipped}, &error);
    if (!*layer || !build_program(graph_of(*layer), &options, &program, &error)) FAIL("%s", error.message);
    free(json);
    free(rest);
    text_free(&spec);
    return program;
}

static void assert_steps(const char *layers, unsigned skipped, const char *wanted) {
    convgen_layer *layer = NULL;
    struct program program = program_of(layers, skipped, &layer);
    struct phrase found = {""};
    for (int i = 0; i < program.step_count; i++)
        phrase_append(&found, "%s%s", i ? " " : "", program.steps[i].class->describe(&program.steps[i]).text);
    assert_string_equal(found.text, wanted);
    program_free(&program);
    convgen_layer_free(layer);
}

static void each_graph_pass_saves_its_steps(void **state) {
    (void)state;
    static const struct {
        enum graph_pass pass;
        const char *layers, *without, *with;
    } cases[] = {
        {PASS_PRUNE, "{'op': 'tanh'}, {'op': 'relu', 'inputs': ['input']}", "tanh relu", "relu"},
        {PASS_FOLD_CONSTANTS,
         "{'op': 'constant', 'value': [1, 2]}, {'op': 'tanh', 'name': 'c'}, {'op': 'mul', 'inputs': ['input', 'c']}",
         "tanh mul", "mul"},
        {PASS_FOLD_PADS, "{'op': 'pad', 'pads': [0, 1, 0, 0, 2, 0]}, " CONV "}", "fill copy conv", "conv"},
        {PASS_FUSE_GATES, "{'op': 'sigmoid', 'name': 's'}, {'op': 'mul', 'inputs': ['input', 's']}", "sigmoid mul",
         "silu"},
        {PASS_FOLD_SCALES, CONV "}, {'op': 'batch_norm', 'mean': [1, 2], 'variance': [3, 4]}", "conv mul add", "conv"},
        {PASS_FUSE_ACTIVATIONS, CONV "}, {'op': 'relu6'}, {'op': 'sub', 'value': 1}, {'op': 'relu'}",
         "conv relu6 sub relu", "conv+relu6 sub+relu"},
        {PASS_FUSE_RESIDUALS,
         CONV ", 'name': 'a'}, {'op': 'tanh'}, " CONV
              ", 'name': 'b'}, {'op': 'add', 'inputs': ['a', 'b']}, {'op': 'relu'}, " CONV "}",
         "conv tanh conv add+relu conv", "conv tanh conv+add+relu conv"},
        {PASS_FUSE_TABLES,
         "{'op': 'quantize', 'quantization': {'output': {'scale': 0.1}}, 'name': 'x'}, "
         "{'op': 'tanh', 'name': 't'}, "
         "{'op': 'mul', 'inputs': ['x', 't']}, {'op': 'elu'}",
         "convert tanh mul elu", "convert table"},
        {PASS_FUSE_MAPS,
         "{'op': 'add', 'value': 3}, {'op': 'relu6', 'name': 'r'}, {'op': 'mul', 'inputs': ['input', 'r']}, "
         "{'op': 'div', 'value': 6}, {'op': 'tanh'}",
         "add+relu6 mul div+tanh", "hard_swish+tanh"},
        {PASS_FUSE_EPILOGUES, CONV ", 'activation': 'relu'}, {'op': 'mul', 'value': 2}", "conv+relu mul",
         "conv+relu+mul"},
    };
    _Static_assert(LENGTH(cases) == GRAPH_PASSES, "every pass needs a case");
    for (int i = 0; i < LENGTH(cases); i++) {
        unsigned later = graph_passes_after((int)cases[i].pass + 1);
        assert_steps(cases[i].layers, later | 1U << cases[i].pass, cases[i].without);
        assert_steps(cases[i].layers, later, cases[i].with);
    }
}

static void a_kernel_adds_only_to_what_nothing_else_needs(void **state) {
    (void)state;
    assert_steps(CONV ", 'name': 'b'}, {'op': 'add', 'inputs': ['input', 'b']}, {'op': 'softmax'}", 0,
                 "conv add softmax");
    assert_steps(CONV ", 'name': 'a'}, " CONV ", 'name': 'b'}, {'op': 'add', 'inputs': ['a', 'b']}, {'op': 'softmax'}",
                 0, "conv conv add softmax");
}

static void a_narrow_kernel_leaves_a_long_activation_to_a_map(void **state) {
    (void)state;
    assert_steps(CONV "}, {'op': 'elu'}", 0, "conv elu");
    assert_steps("{'op': 'conv', 'weights': [[[1], [2]], [[3], [4]], [[5], [6]]]}, {'op': 'elu'}", 0, "conv+elu");
}

static void the_parts_of_a_concat_are_written_in_place(void **state) {
    (void)state;
    const char *layers = CONV ", 'name': 'a'}, {'op': 'tanh', 'name': 'b'}, {'op': 'concat', 'axis': 2, 'inputs': "
                              "['a', 'b']}, {'op': 'softmax'}";
    assert_steps(layers, 0, "conv tanh softmax");
}

static void a_chain_of_maps_takes_one_buffer(void **state) {
    (void)state;
    convgen_layer *layer = NULL;
    struct program program =
        program_of("{'op': 'tanh'}, {'op': 'elu'}, {'op': 'sigmoid'}, {'op': 'softmax'}", 1U << PASS_FUSE_MAPS, &layer);
    assert_int_equal(program.live_bytes, sizeof(float[9][2]));
    program_free(&program);
    convgen_layer_free(layer);
}

static void a_constant_is_not_folded_into_a_larger_one(void **state) {
    (void)state;
    assert_steps("{'op': 'constant', 'value': [[[1, 2]]]}, {'op': 'resize', 'output_shape': [9000]}, {'op': 'relu'}", 0,
                 "copy relu");
    assert_steps("{'op': 'constant', 'value': [[[1, 2]]]}, {'op': 'resize', 'output_shape': [9]}, {'op': 'relu'}", 0,
                 "copy");
}

static void dump_prints_after_any_pass(void **state) {
    (void)state;
    struct word passes[MAX_PASSES + 1];
    list_passes(passes);
    put_spec("net.json",
             "{'input': [1, 2, 9], 'layers': [" CONV "}, {'op': 'relu', 'name': 'last'}, {'op': 'softmax'}]}");
    put_spec("layer.json",
             "{'op': 'conv', 'input': [1, 2, 9], 'filters': 3, 'kernel': 2, 'padding': 'causal', 'stream': true}");
    for (const struct word *pass = passes; pass->text; pass++) {
        SHELL_OK("\"$CONVGEN\" layer.json --dump %s", pass->text);
        assert_contains(shell_output(), "state");
    }
    SHELL_OK("\"$CONVGEN\" net.json --dump build");
    assert_contains(shell_output(), "v3: float32 [1, 2, 9] = elementwise(v2) {relu(a)}  \"last\"");
    SHELL_OK("\"$CONVGEN\" explain net.json --dump fuse-activations");
    assert_contains(shell_output(), "; then relu(a)}  \"last\"");
    SHELL_OK("\"$CONVGEN\" net.json --dump layout");
    assert_contains(shell_output(), "v3: float32 [1, 2, 9] in b1 [18 1 2]");
    SHELL_OK("\"$CONVGEN\" net.json --dump place");
    assert_contains(shell_output(), "0: b1 = conv+relu(b0), direct, weights b");
    SHELL_OK("\"$CONVGEN\" net.json --dump place --skip fuse-activations --skip fuse-epilogues");
    assert_contains(shell_output(), "= conv(b0)");
    assert_int_equal(shell("\"$CONVGEN\" net.json --skip layout"), 2);
    assert_contains(shell_errors(), "no pass that can be left out");
    assert_int_equal(shell("\"$CONVGEN\" net.json --dump layuot"), 2);
    assert_contains(shell_errors(), "did you mean \"layout\"");
    assert_int_equal(shell("\"$CONVGEN\" net.json --dump build -o net.c"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_graph_pass_saves_its_steps),
        cmocka_unit_test(a_kernel_adds_only_to_what_nothing_else_needs),
        cmocka_unit_test(a_narrow_kernel_leaves_a_long_activation_to_a_map),
        cmocka_unit_test(the_parts_of_a_concat_are_written_in_place),
        cmocka_unit_test(a_chain_of_maps_takes_one_buffer),
        cmocka_unit_test(a_constant_is_not_folded_into_a_larger_one),
        cmocka_unit_test(dump_prints_after_any_pass),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
