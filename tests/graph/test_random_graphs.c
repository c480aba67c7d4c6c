/* Random graphs, compiled with all passes, with none and for the least RAM, against the interpreter on the graph as it
 * was built. */
#include "graph/interpret.h"
#include "graph/print.h"
#include "handles.h"
#include "program/print.h"
#include "support/generator.h"
#include "support/library.h"
#include "support/random_graph.h"
#include "support/testing.h"

#include <math.h>
#include <string.h>

enum { GRAPHS = 250, SAMPLED_GRAPHS = 60, ONE_BY_CC_IN = 40, ONE_FOR_RAM_IN = 3, STREAM_CALLS = 3 };

struct compiled {
    convgen_kernel *kernel;
    struct fenced state, scratch;
    struct text graph; /* for a message */
    int groups;
    bool shares_io;
    int64_t input_start, output_starts[2];
};

static void note_program(const convgen_layer *layer, struct options options, convgen_compiler compiler,
                         struct compiled *compiled) {
    struct program program;
    options = hosted_options(options, compiler);
    assert_true(build_program(graph_of(layer), &options, &program, &(convgen_error){0}));
    struct text steps = print_program(&program, true);
    text_take(&compiled->graph, &steps);
    compiled->groups = program.group_count;
    compiled->shares_io = program.shares_io;
    for (const struct buffer *buffer = program.buffers; buffer < program.buffers + program.buffer_count; buffer++) {
        if (buffer->kind == BUFFER_INPUT) compiled->input_start = buffer->start;
        if (buffer->kind == BUFFER_OUTPUT) compiled->output_starts[buffer->index] = buffer->start;
    }
    program_free(&program);
}

enum aim { FOR_SPEED, WITHOUT_PASSES, FOR_RAM };

/* Pictures are planned for so small a cache that they go in strips. */
static struct compiled compile(enum graph_kind kind, struct dice dice, enum aim aim, int number) {
    unsigned skipped = aim == WITHOUT_PASSES ? optional_passes() : 0;
    convgen_layer layer = {0};
    convgen_error error;
    make_random_graph(&layer.network, kind, dice);
    assert_true(run_graph_passes(&layer.network.graph, skipped, &error));
    struct options options = default_options(number % 3 ? native_isa(true) : &portable_isa);
    struct cpu cpu = *options.machine.cpu;
    if (kind >= FLOAT_PICTURES) cpu.l2_bytes = (kind == FLOAT_PICTURES ? 48 : 12) << (10 + number / 4 % 2);
    if (kind >= FLOAT_PICTURES) cpu.spill_cycles = 8;
    if (number % 5 == 1 && host_runs(&avx2_isa, true)) options.machine.isa = &avx2_isa;
    options.machine.cpu = &cpu;
    options.threads = 1 + number % 2;
    options.skipped_passes = skipped;
    options.optimizes_ram = options.shares_io = aim == FOR_RAM;
    if (aim == FOR_RAM && number % 2) options.machine = machine_for(&scalar_isa);
    struct compiled compiled = {.graph = print_graph(graph_of(&layer))};
    compiled.kernel =
        compile_kernel(&layer, options, number % ONE_BY_CC_IN ? CONVGEN_COMPILER_DEFAULT : CONVGEN_COMPILER_CC, &error);
    if (!compiled.kernel) FAIL("%s\n%s", error.message, text_string(&compiled.graph));
    if (kind >= FLOAT_PICTURES || aim == FOR_RAM)
        note_program(&layer, options, convgen_kernel_compiler(compiled.kernel), &compiled);
    compiled.state = fenced_copy(NULL, convgen_state_bytes(compiled.kernel), false);
    compiled.scratch = fenced_copy(NULL, convgen_scratch_bytes(compiled.kernel), false);
    convgen_reset(compiled.kernel, compiled.state.bytes);
    network_free(&layer.network);
    return compiled;
}

static void free_compiled(struct compiled *compiled) {
    convgen_kernel_free(compiled->kernel);
    fenced_free(&compiled->state);
    fenced_free(&compiled->scratch);
    text_free(&compiled->graph);
}

/* Floats may differ by a share of the largest number in the graph, since errors travel on from that. */
static double float_slack(const struct interpreter *oracle) {
    double largest = 1;
    for (int i = 0; i < oracle->graph->value_count; i++) {
        const struct value *value = &oracle->graph->values[i];
        if (value->element_type.scale > 0) return 0;
        for (int64_t j = 0; value->element_type.type == TYPE_FLOAT32 && j < shape_count(&value->shape); j++)
            largest = fmax(largest, fabs(element_at(oracle->numbers[i], TYPE_FLOAT32, j)));
    }
    return 2e-5 * largest;
}

static void compare(const struct interpreter *oracle, int output, const void *got, const struct compiled *compiled) {
    const struct value *value = &oracle->graph->values[oracle->graph->outputs[output]];
    double slack = float_slack(oracle);
    for (int64_t i = 0; i < shape_count(&value->shape); i++) {
        double right = element_at(oracle->numbers[oracle->graph->outputs[output]], value->element_type.type, i);
        double found = element_at(got, value->element_type.type, i);
        if (fabs(found - right) <= slack) continue;
        (void)fputs(text_string(&compiled->graph), stdout);
        FAIL("output %d, element %d is %.9g, not %.9g", output, (int)i, found, right);
    }
}

/* Each step in three parts, or else all at once. */
static void run_and_compare(const struct compiled *compiled, const struct interpreter *oracle, bool in_parts) {
    const struct graph *graph = oracle->graph;
    struct fenced input =
        fenced_copy(oracle->numbers[graph->inputs[0]], (size_t)value_bytes(&graph->values[graph->inputs[0]]), in_parts);
    struct fenced results[2] = {{0}};
    for (int i = 0; i < graph->output_count; i++)
        results[i] = fenced_copy(NULL, (size_t)value_bytes(&graph->values[graph->outputs[i]]), in_parts);
    const void *inputs[] = {input.bytes};
    void *outputs[] = {results[0].bytes, results[1].bytes};
    if (compiled->shares_io) {
        char *arena = compiled->scratch.bytes;
        inputs[0] =
            memcpy(arena + compiled->input_start, input.bytes, (size_t)value_bytes(&graph->values[graph->inputs[0]]));
        for (int i = 0; i < LENGTH(outputs); i++) outputs[i] = arena + compiled->output_starts[i];
    }
    if (!in_parts) convgen_run_many(compiled->kernel, inputs, outputs, compiled->state.bytes, compiled->scratch.bytes);
    for (int i = 0; in_parts && i < 3 * convgen_steps(compiled->kernel); i++)
        convgen_run_step(compiled->kernel, inputs, outputs, compiled->state.bytes, compiled->scratch.bytes, i / 3,
                         2 - i % 3, 3);
    for (int i = 0; i < graph->output_count && i < LENGTH(outputs); i++) compare(oracle, i, outputs[i], compiled);
    fenced_free(&input);
    for (int i = 0; i < LENGTH(results); i++) fenced_free(&results[i]);
}

/* Gives the steps that the passes saved, apart from those of unused nodes. For pictures it gives the groups. */
static int try_graph(enum graph_kind kind, int number) {
    struct dice dice = seeded_dice(1000003 * (uint64_t)kind + (uint64_t)number);
    struct compiled fused = compile(kind, dice, FOR_SPEED, number),
                    unfused = compile(kind, dice, WITHOUT_PASSES, number);
    struct compiled tight = {0};
    if (kind >= FLOAT_PICTURES || number % ONE_FOR_RAM_IN == 0) tight = compile(kind, dice, FOR_RAM, number);
    struct network network;
    struct interpreter oracle;
    make_random_graph(&network, kind, dice);
    assert_true(open_interpreter(&oracle, &network.graph));
    for (int call = 0; call < (network.graph.streams ? STREAM_CALLS : 1); call++) {
        void **input = &oracle.numbers[network.graph.inputs[0]];
        *input = random_numbers(&network.graph.values[network.graph.inputs[0]], &dice);
        assert_true(interpret(&oracle));
        run_and_compare(&fused, &oracle, number % 2);
        run_and_compare(&unfused, &oracle, number % 2);
        if (tight.kernel) run_and_compare(&tight, &oracle, number / 2 % 2);
        free(*input);
    }
    int saved = kind >= FLOAT_PICTURES ? (int)min64(fused.groups, tight.groups)
                                       : convgen_steps(unfused.kernel) - convgen_steps(fused.kernel);
    close_interpreter(&oracle);
    network_free(&network);
    free_compiled(&fused);
    free_compiled(&unfused);
    if (tight.kernel) free_compiled(&tight);
    return saved;
}

static void try_graphs(enum graph_kind kind) {
    int count = getenv("CONVGEN_TEST_SAMPLE") || !HAS_LIBTCC ? SAMPLED_GRAPHS : GRAPHS, saved = 0;
    if (kind >= FLOAT_PICTURES) count /= 3;
    for (int number = 0; number < count; number++) saved += try_graph(kind, number);
    assert_in_range(saved, count / 10, 100 * count);
}

static void float_graphs_match_the_interpreter(void **state) {
    (void)state;
    try_graphs(FLOAT_GRAPH);
}

static void integer_graphs_match_the_interpreter_exactly(void **state) {
    (void)state;
    try_graphs(INTEGER_GRAPH);
}

static void streams_match_the_interpreter_over_several_calls(void **state) {
    (void)state;
    try_graphs(FLOAT_STREAM);
    try_graphs(INTEGER_STREAM);
}

static void pictures_in_strips_match_the_interpreter(void **state) {
    (void)state;
    try_graphs(FLOAT_PICTURES);
    try_graphs(INTEGER_PICTURES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_graphs_match_the_interpreter),
        cmocka_unit_test(integer_graphs_match_the_interpreter_exactly),
        cmocka_unit_test(streams_match_the_interpreter_over_several_calls),
        cmocka_unit_test(pictures_in_strips_match_the_interpreter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
