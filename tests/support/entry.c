#include "support/entry.h"

#include "gpu_layer.h"
#include "handles.h"
#include "support/testing.h"

#include <math.h>

static enum type type_of(enum naive_numbers numbers) {
    return numbers == FLOATS ? TYPE_FLOAT32 : numbers == SIGNED_BYTES ? TYPE_INT8 : TYPE_UINT8;
}

static float *values_or_random(const float *given, long count, enum type type, struct dice *dice) {
    float *values = random_values(dice, count);
    for (long i = 0; i < count && type != TYPE_FLOAT32; i++)
        values[i] =
            (float)(type == TYPE_INT32 ? roll(dice, -9000, 9000) : roll(dice, type_least(type), type_most(type)));
    if (given) memcpy(values, given, (size_t)count * sizeof(float));
    return values;
}

/* Takes the values, which may be NULL. */
static struct bytes as_bytes(float *values, long count, enum type type) {
    if (!values) return (struct bytes){0};
    struct bytes bytes = {zeroed((size_t)count, (size_t)type_bytes(type)), (size_t)(count * type_bytes(type))};
    for (long i = 0; i < count; i++) set_element(bytes.start, type, i, values[i]);
    free(values);
    return bytes;
}

/* The activation comes after the sum with what the output held. */
static void expect_accumulated(struct entry *entry, const float *input, const float *weights, const float *bias,
                               struct dice *dice) {
    struct naive_layer bare = entry->trial->layer;
    float *addends = random_values(dice, (long)entry->output_count);
    bare.activation = IDENTITY;
    naive_compute(&bare, input, weights, bias, entry->expected);
    for (size_t i = 0; i < entry->output_count; i++)
        entry->expected[i] = naive_activate(entry->trial->layer.activation, entry->expected[i] + addends[i]);
    entry->addends = (struct bytes){addends, entry->output_bytes};
}

struct entry make_entry(const struct trial *trial, int number, struct dice *dice) {
    const struct naive_layer *layer = &trial->layer;
    enum type type = type_of(layer->integers.input), weights_type = type_of(layer->integers.weights);
    enum type wide = type == TYPE_FLOAT32 ? type : TYPE_INT32;
    long shape[5], inputs = naive_input_count(layer), taps = naive_weights_shape(layer, shape);
    struct entry entry = {
        .trial = trial, .name = phrase("trial%d", number), .output_type = layer->integers.raw ? wide : type};
    entry.output_count = (size_t)naive_output_count(layer);
    entry.output_bytes = entry.output_count * (size_t)type_bytes(entry.output_type);
    float *input = values_or_random(trial->input, inputs, type, dice), *bias = NULL;
    float *weights = values_or_random(trial->weights, taps, weights_type, dice);
    for (long i = 0; i < taps && trial->full_unroll && !trial->weights; i++)
        if (roll(dice, 0, 3)) weights[i] = (float)layer->integers.weights_zero;

    /* A bias that is given at run time may be left out. */
    if (layer->has_bias && (trial->baked || trial->bias || roll(dice, 0, 7)))
        bias = values_or_random(trial->bias, layer->outputs, wide, dice);
    entry.expected = zeroed(entry.output_count, sizeof(double));
    if (trial->accumulates)
        expect_accumulated(&entry, input, weights, bias, dice);
    else
        naive_compute(layer, input, weights, bias, entry.expected);
    if (trial->spec)
        text_add(&entry.spec, trial->spec);
    else
        entry.spec = spec_for(layer, trial->baked ? weights : NULL, bias);
    entry.input = as_bytes(input, inputs, type);
    entry.weights = as_bytes(weights, taps, weights_type);
    entry.bias = as_bytes(bias, layer->outputs, wide);
    return entry;
}

void free_entry(struct entry *entry) {
    convgen_kernel_free(entry->kernel);
    text_free(&entry->spec);
    free(entry->input.start);
    free(entry->weights.start);
    free(entry->bias.start);
    free(entry->addends.start);
    free(entry->expected);
}

/* Each kind of lanes with each kind of staging; then patches with no, one and the other axis transformed, and with
 * both. */
enum { DIRECT_KINDS = STAGING_COUNT * LANES_COUNT, KINDS = DIRECT_KINDS + 4 };

/* One choice for each kind of schedule, drawn evenly from those of its kind. */
struct lottery {
    struct dice *dice;
    long seen[KINDS];
    struct choice drawn[KINDS];
};

static int kind_of(const struct choice *choice) {
    if (choice->algorithm == ALGORITHM_DIRECT) return STAGING_COUNT * (int)choice->lanes + (int)choice->staging;
    return DIRECT_KINDS + 2 * (choice->variants[0].taps > 1) + (choice->variants[1].taps > 1);
}

static void enter_lottery(const struct schedule *schedule, void *context) {
    struct lottery *lottery = context;
    int kind = kind_of(&schedule->choice);
    if (roll(lottery->dice, 0, lottery->seen[kind]++) == 0) lottery->drawn[kind] = schedule->choice;
}

static struct choice draw_choice(const struct stencil *stencil, const struct options *options, bool prefers_patches,
                                 struct dice *dice) {
    struct lottery lottery = {.dice = dice};
    each_schedule(stencil, &(struct search){options, enter_lottery, &lottery, .ceiling = NULL});
    long patches = 0;
    for (int kind = DIRECT_KINDS; kind < KINDS; kind++) patches += lottery.seen[kind];
    for (;;) {
        long kind = roll(dice, prefers_patches && patches ? DIRECT_KINDS : 0, KINDS - 1);
        if (lottery.seen[kind] > 0) return lottery.drawn[kind];
    }
}

static void add_to_output(struct expr *epilogue) {
    struct activation activation = last_activation(epilogue);
    *epilogue = expr_of_op(SCALAR_ADD);
    append_activation(epilogue, &activation);
}

/* `options` gets a choice to follow. */
static convgen_layer *choose_schedule(struct entry *entry, struct options *options, struct dice *dice) {
    struct choice *choice = &options->choice;
    const struct trial *trial = entry->trial;
    convgen_error error;
    struct program program;
    char *json = double_quoted(text_string(&entry->spec));
    convgen_layer *layer = convgen_layer_parse(json, &error);
    free(json);
    if (layer && trial->accumulates) add_to_output(&layer->network.graph.nodes[0].window.geometry.epilogue);
    if (!layer || !build_program(graph_of(layer), options, &program, &error))
        FAIL("%.600s\nwas refused: %s", text_string(&entry->spec), error.message);
    assert_int_equal(shape_count(&layer->geometry.output_shape), entry->output_count);

    *choice = trial->any_schedule ? draw_choice(&layer_kernel(&program)->stencil, options, trial->prefers_patches, dice)
                                  : layer_kernel(&program)->schedule.choice;
    program_free(&program);
    if (trial->choice) *choice = *trial->choice;
    entry->transformed = is_transformed(choice);
    options->follows_choice = trial->any_schedule || trial->choice;
    entry->choice =
        phrase("%s, %s, %s, axis %d, %d x %d vectors, staging %d, span %d, chunk %d", options->machine.isa->name,
               algorithm_name(choice).text, word_for(lanes_words, (int)choice->lanes), choice->inner,
               choice->channel_vectors, choice->pixel_vectors, (int)choice->staging, choice->span, choice->chunk);
    return layer;
}

static struct options options_for(const struct entry *entry, struct machine machine) {
    const struct trial *trial = entry->trial;
    return (struct options){.name = entry->name.text,
                            .machine = machine,
                            .full_unroll = trial->full_unroll,
                            .optimizes_size = trial->optimizes_size,
                            .exact = trial->is_exact,
                            .threads = trial->threads ? trial->threads : 1};
}

struct source write_entry(struct entry *entry, struct machine machine, struct dice *dice) {
    struct options options = options_for(entry, machine);
    convgen_layer *layer = choose_schedule(entry, &options, dice);
    struct program program;
    struct source source;
    convgen_error error;
    if (!build_program(graph_of(layer), &options, &program, &error) ||
        !write_program(&program, &options, &source, &error))
        FAIL("%.600s\n%s: %s", text_string(&entry->spec), entry->choice.text, error.message);
    if (entry->trial->expected_code) assert_contains(text_string(&source.code), entry->trial->expected_code);
    entry->packed_bytes = (size_t)packed_bytes(&layer_kernel(&program)->schedule);
    entry->scratch_bytes = (size_t)scratch_bytes(&layer_kernel(&program)->schedule, &options);
    entry->part_scratch_bytes = (size_t)part_scratch_bytes(&layer_kernel(&program)->schedule);
    program_free(&program);
    convgen_layer_free(layer);
    return source;
}

void generate_entry(struct entry *entry, const struct isa *target, struct dice *dice, struct text *code) {
    struct source source = write_entry(entry, machine_for(target), dice);
    text_take(code, &source.code);
    source_free(&source);
}

/* A GPU with few multiprocessors gets large tiles, and one with many gets split sums. */
void generate_cuda_entry(struct entry *entry, struct dice *dice, struct text *code) {
    convgen_error error;
    struct gpu gpu = *find_gpu(NULL, &error);
    if (entry->trial->any_schedule) gpu.multiprocessors = roll(dice, 0, 1) ? 1 : (int)roll(dice, 2, 200);
    struct options options = {.name = entry->name.text, .gpu = &gpu};
    char *json = double_quoted(text_string(&entry->spec));
    convgen_layer *layer = convgen_layer_parse(json, &error);
    free(json);
    struct source source;
    if (!layer || !write_source(layer, &options, &source, &error))
        FAIL("%.600s\nwas refused: %s", text_string(&entry->spec), error.message);
    if (entry->trial->expected_code) assert_contains(text_string(&source.code), entry->trial->expected_code);
    struct cuda_plan plan;
    struct planned_layer planned = plan_gpu_layer(&layer->layer, &layer->geometry, &options, &plan);
    entry->packed_bytes = (size_t)find_needs(&planned, &options).packed;
    entry->scratch_bytes = entry->part_scratch_bytes = (size_t)find_needs(&planned, &options).scratch;
    entry->choice = phrase("cuda, for %d multiprocessors", gpu.multiprocessors);
    text_take(code, &source.code);
    source_free(&source);
    convgen_layer_free(layer);
}

void compile_entry(struct entry *entry, const struct isa *target, struct dice *dice) {
    struct options options = options_for(entry, through_tcc(machine_for(target)));
    convgen_error error;
    convgen_layer *layer = choose_schedule(entry, &options, dice);
    options.machine = machine_for(target);
    entry->kernel = compile_kernel(layer, options, CONVGEN_COMPILER_TCC, &error);
    convgen_layer_free(layer);
    if (!entry->kernel) FAIL("%.600s\n%s: %s", text_string(&entry->spec), entry->choice.text, error.message);
    entry->scratch_bytes = entry->part_scratch_bytes = convgen_scratch_bytes(entry->kernel);
    if (entry->weights.count > 0 && !entry->trial->baked)
        assert_int_equal(convgen_set_weights(entry->kernel, entry->weights.start, entry->bias.start), 0);
}

static double own_slack(const struct trial *trial, double expected) {
    if (trial->tolerance > 0) return trial->tolerance * fabs(expected);
    return kernel_build.has_fast_math ? 1e-5 * fabs(expected) + 1e-6 : 1e-6 * fabs(expected) + 1e-35;
}

void compare_output(const struct entry *entry, const void *output, const char *how) {
    double squares = 0;
    for (size_t i = 0; i < entry->output_count; i++) squares += entry->expected[i] * entry->expected[i];
    double overall = (entry->transformed ? 1e-4 : 1e-5) * sqrt(squares / (double)entry->output_count) + 1e-6;
    for (size_t i = 0; i < entry->output_count; i++) {
        double got = element_at(output, entry->output_type, (int64_t)i), expected = entry->expected[i];
        double slack = entry->output_type != TYPE_FLOAT32 ? 0
                       : entry->trial->input              ? own_slack(entry->trial, expected)
                                                          : overall;
        bool is_near = isfinite(expected) && fabs(got - expected) <= slack;
        if (isnan(expected) ? !isnan(got) : got != expected && !is_near)
            FAIL("%.900s\n%s, %s: output %zu is %.10g, expected %.10g", text_string(&entry->spec), entry->choice.text,
                 how, i, got, expected);
    }
}
