#include "support/trials.h"

#include "handles.h"
#include "support/emulator.h"
#include "support/library.h"
#include "support/testing.h"

#include <dlfcn.h>
#include <math.h>

typedef void pack_function(const float *, const float *, void *);
typedef void packed_whole(const float *, const void *, float *, void *);
typedef void packed_part(const float *, const void *, float *, void *, int, int);
typedef void baked_whole(const float *, float *, void *);
typedef void baked_part(const float *, float *, void *, int, int);

struct entry {
    const struct trial *trial;
    struct phrase name, choice;
    bool transformed;
    struct text spec;
    size_t input_count, weights_count, output_count;
    size_t packed_bytes, scratch_bytes, part_scratch_bytes;
    float *input, *weights, *bias;
    double *expected;
    convgen_kernel *kernel; /* if it was compiled in memory */
};

static float *values_or_random(const float *given, size_t count, struct dice *dice) {
    float *values = random_values(dice, (long)count);
    if (given) memcpy(values, given, count * sizeof(float));
    return values;
}

static void draw_tensors(struct entry *entry, struct dice *dice) {
    const struct trial *trial = entry->trial;
    long shape[5];
    entry->input_count = (size_t)naive_input_count(&trial->layer);
    entry->weights_count = (size_t)naive_weights_shape(&trial->layer, shape);
    entry->output_count = (size_t)naive_output_count(&trial->layer);
    entry->input = values_or_random(trial->input, entry->input_count, dice);
    entry->weights = values_or_random(trial->weights, entry->weights_count, dice);
    for (size_t i = 0; i < entry->weights_count && trial->full_unroll && !trial->weights; i++)
        if (roll(dice, 0, 3)) entry->weights[i] = 0;

    /* A bias that is given at run time may be left out. */
    if (trial->layer.has_bias && (trial->baked || roll(dice, 0, 7)))
        entry->bias = random_values(dice, trial->layer.outputs);
    entry->expected = zeroed(entry->output_count, sizeof(double));
    naive_compute(&trial->layer, entry->input, entry->weights, entry->bias, entry->expected);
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
    return DIRECT_KINDS + 2 * (choice->forms[0].taps > 1) + (choice->forms[1].taps > 1);
}

static void enter_lottery(const struct schedule *schedule, void *context) {
    struct lottery *lottery = context;
    int kind = kind_of(&schedule->choice);
    if (roll(lottery->dice, 0, lottery->seen[kind]++) == 0) lottery->drawn[kind] = schedule->choice;
}

static struct choice draw_choice(const struct design *design, const struct options *options, bool prefers_patches,
                                 struct dice *dice) {
    struct lottery lottery = {.dice = dice};
    each_schedule(&design->stencil, &(struct search){options, enter_lottery, &lottery, NULL});
    long patches = 0;
    for (int kind = DIRECT_KINDS; kind < KINDS; kind++) patches += lottery.seen[kind];
    for (;;) {
        long kind = roll(dice, prefers_patches && patches ? DIRECT_KINDS : 0, KINDS - 1);
        if (lottery.seen[kind] > 0) return lottery.drawn[kind];
    }
}

/* `options` gets a choice to follow. */
static convgen_layer *choose_schedule(struct entry *entry, struct options *options, struct dice *dice) {
    struct choice *choice = &options->choice;
    const struct trial *trial = entry->trial;
    if (trial->spec)
        text_add(&entry->spec, trial->spec);
    else
        entry->spec = spec_for(&trial->layer, trial->baked ? entry->weights : NULL, entry->bias);
    convgen_error error;
    struct design design;
    char *json = double_quoted(text_string(&entry->spec));
    convgen_layer *layer = convgen_layer_parse(json, &error);
    free(json);
    if (!layer || !design_kernel(&layer->layer, options, &design, &error))
        FAIL("%.600s\nwas refused: %s", text_string(&entry->spec), error.message);
    assert_int_equal(shape_count(&design.geometry.output_shape), entry->output_count);

    *choice =
        trial->any_schedule ? draw_choice(&design, options, trial->prefers_patches, dice) : design.schedule.choice;
    if (trial->choice) *choice = *trial->choice;
    entry->transformed = is_transformed(choice);
    options->follows_choice = trial->any_schedule || trial->choice;
    entry->choice =
        phrase("%s, %s, %s, walk %d, %d x %d vectors, staging %d, span %d, chunk %d", options->target->name,
               algorithm_name(choice).text, lanes_name(choice->lanes), choice->inner, choice->channel_vectors,
               choice->pixel_vectors, (int)choice->staging, choice->span, choice->chunk);
    return layer;
}

static struct options options_for(const struct entry *entry, const struct target *target) {
    const struct trial *trial = entry->trial;
    return (struct options){.name = entry->name.text,
                            .target = target,
                            .full_unroll = trial->full_unroll,
                            .threads = trial->threads ? trial->threads : 1};
}

static void generate(struct entry *entry, const struct target *target, struct dice *dice, struct text *code) {
    struct options options = options_for(entry, target);
    convgen_layer *layer = choose_schedule(entry, &options, dice);
    struct design design;
    struct source source;
    convgen_error error;
    if (!design_kernel(&layer->layer, &options, &design, &error) ||
        !generate_source(&design, &options, &source, &error))
        FAIL("%.600s\n%s: %s", text_string(&entry->spec), entry->choice.text, error.message);
    entry->packed_bytes = (size_t)packed_bytes(&design.schedule);
    entry->scratch_bytes = (size_t)scratch_bytes(&design.schedule, &options);
    entry->part_scratch_bytes = (size_t)part_scratch_bytes(&design.schedule);
    text_take(code, &source.code);
    source_free(&source);
    convgen_layer_free(layer);
}

static void compile_in_memory(struct entry *entry, const struct target *target, struct dice *dice) {
    struct target as_tcc_sees_it = tcc_target(target);
    struct options options = options_for(entry, &as_tcc_sees_it);
    convgen_error error;
    convgen_layer *layer = choose_schedule(entry, &options, dice);
    options.target = target;
    entry->kernel = compile_kernel(layer, options, CONVGEN_COMPILER_TCC, &error);
    convgen_layer_free(layer);
    if (!entry->kernel) FAIL("%.600s\n%s: %s", text_string(&entry->spec), entry->choice.text, error.message);
    entry->scratch_bytes = entry->part_scratch_bytes = convgen_scratch_bytes(entry->kernel);
    if (entry->weights_count > 0 && !entry->trial->baked)
        assert_int_equal(convgen_set_weights(entry->kernel, entry->weights, entry->bias), 0);
}

static void compare(const struct entry *entry, const float *output, const char *how) {
    double squares = 0;
    for (size_t i = 0; i < entry->output_count; i++) squares += entry->expected[i] * entry->expected[i];
    double overall = (entry->transformed ? 1e-4 : 1e-5) * sqrt(squares / (double)entry->output_count) + 1e-6;
    for (size_t i = 0; i < entry->output_count; i++) {
        double expected = entry->expected[i], slack = entry->trial->input ? 1e-6 * fabs(expected) + 1e-35 : overall;
        if (isnan(expected) ? !isnan(output[i]) : !(output[i] == expected || fabs(output[i] - expected) <= slack))
            FAIL("%.600s\n%s, %s: output %zu is %.9g, expected %.9g", text_string(&entry->spec), entry->choice.text,
                 how, i, (double)output[i], expected);
    }
}

/* The result is a copy, at another alignment, of what was packed. */
static struct fenced pack(const struct entry *entry, void *library, bool at_start) {
    if (entry->packed_bytes == 0) return (struct fenced){0};
    struct fenced weights = fenced_copy(entry->weights, entry->weights_count * sizeof(float), at_start);
    struct fenced bias =
        fenced_copy(entry->bias, entry->bias ? (size_t)entry->trial->layer.outputs * sizeof(float) : 0, at_start);
    struct fenced first = fenced_copy(NULL, entry->packed_bytes + (at_start ? 0 : 16), false);
    ((pack_function *)find_function(library, entry->name.text, "_pack"))(weights.bytes, bias.bytes, first.bytes);
    struct fenced packed = fenced_copy(first.bytes, entry->packed_bytes, at_start);
    fenced_free(&first);
    fenced_free(&bias);
    fenced_free(&weights);
    return packed;
}

struct buffers {
    const void *input, *packed;
    void *output, *scratch;
};

static void call_function(any_function *function, const struct buffers *at, int part, int parts) {
    if (at->packed && parts) ((packed_part *)function)(at->input, at->packed, at->output, at->scratch, part, parts);
    if (at->packed && !parts) ((packed_whole *)function)(at->input, at->packed, at->output, at->scratch);
    if (!at->packed && parts) ((baked_part *)function)(at->input, at->output, at->scratch, part, parts);
    if (!at->packed && !parts) ((baked_whole *)function)(at->input, at->output, at->scratch);
}

/* `parts` of 0 calls the whole kernel. The caller frees the output. */
static struct fenced call_kernel(const struct entry *entry, void *library, const void *packed, int part, int parts) {
    bool at_start = parts > 0;
    size_t scratch_size = parts ? entry->part_scratch_bytes : entry->scratch_bytes;
    struct fenced input = fenced_copy(entry->input, entry->input_count * sizeof(float), at_start);
    struct fenced output = fenced_copy(NULL, entry->output_count * sizeof(float), at_start);
    struct fenced scratch = fenced_copy(NULL, scratch_size, at_start);
    struct buffers buffers = {input.bytes, packed, output.bytes, scratch.bytes};
    if (!entry->kernel)
        call_function(find_function(library, entry->name.text, parts ? "_part" : ""), &buffers, part, parts);
    else if (parts)
        convgen_run_part(entry->kernel, input.bytes, output.bytes, scratch.bytes, part, parts);
    else
        convgen_run(entry->kernel, input.bytes, output.bytes, scratch.bytes);
    fenced_free(&scratch);
    fenced_free(&input);
    return output;
}

static void check_whole(const struct entry *entry, void *library) {
    struct fenced packed = pack(entry, library, false), output = call_kernel(entry, library, packed.bytes, 0, 0);
    compare(entry, output.bytes, "whole");
    fenced_free(&output);
    fenced_free(&packed);
}

/* Each part gets an output of its own, to show that no two write the same element. */
static void check_parts(const struct entry *entry, void *library, int parts) {
    struct fenced packed = pack(entry, library, true);
    struct fenced joined = fenced_copy(NULL, entry->output_count * sizeof(float), true);
    uint32_t *all = joined.bytes;
    for (int part = parts - 1; part >= 0; part--) {
        struct fenced output = call_kernel(entry, library, packed.bytes, part, parts);
        const uint32_t *share = output.bytes;
        for (size_t i = 0; i < entry->output_count; i++) {
            if (share[i] == UINT32_MAX) continue;
            if (all[i] != UINT32_MAX)
                FAIL("%.600s\n%s: two parts write output %zu", text_string(&entry->spec), entry->choice.text, i);
            memcpy(&all[i], &share[i], sizeof all[i]);
        }
        fenced_free(&output);
    }
    compare(entry, joined.bytes, "in parts");
    fenced_free(&joined);
    fenced_free(&packed);
}

static void free_entry(struct entry *entry) {
    convgen_kernel_free(entry->kernel);
    text_free(&entry->spec);
    free(entry->input);
    free(entry->weights);
    free(entry->bias);
    free(entry->expected);
}

void run_trials(const struct trial *trials, int count, const struct target *target, struct dice *dice) {
    struct entry *entries = zeroed((size_t)count, sizeof *entries);
    struct text code = {0};
    bool openmp = false;
    for (int i = 0; i < count; i++) {
        entries[i] = (struct entry){.trial = &trials[i], .name = phrase("trial%d", i)};
        draw_tensors(&entries[i], dice);
        generate(&entries[i], target, dice, &code);
        openmp |= trials[i].threads > 1;
    }
    void *library = load_library(&code, target, openmp);
    for (int i = 0; i < count; i++) {
        assert_int_equal(((int (*)(void))find_function(library, entries[i].name.text, "_supported"))(), 1);
        check_whole(&entries[i], library);
        check_parts(&entries[i], library, (int)roll(dice, 1, 7));
        free_entry(&entries[i]);
    }
    (void)dlclose(library);
    text_free(&code);
    free(entries);
}

void run_jit_trials(const struct trial *trials, int count, const struct target *target, struct dice *dice) {
    if (!cpu_runs(target) && !(target == &avx512_target && cpu_runs(&avx2_target) && emulate_avx512())) skip();
    for (int i = 0; i < count; i++) {
        struct entry entry = {.trial = &trials[i], .name = phrase("trial")};
        draw_tensors(&entry, dice);
        compile_in_memory(&entry, target, dice);
        check_whole(&entry, NULL);
        check_parts(&entry, NULL, (int)roll(dice, 1, 7));
        free_entry(&entry);
    }
}
