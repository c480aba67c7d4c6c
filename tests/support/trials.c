#include "support/trials.h"

#include "support/emulator.h"
#include "support/entry.h"
#include "support/library.h"
#include "support/testing.h"

#include <dlfcn.h>

struct build kernel_build = {.flags = ""};

typedef void pack_function(const void *, const void *, void *);
typedef void packed_whole(const void *, const void *, void *, void *);
typedef void packed_part(const void *, const void *, void *, void *, int, int);
typedef void baked_whole(const void *, void *, void *);
typedef void baked_part(const void *, void *, void *, int, int);

/* The result is a copy, at another alignment, of what was packed. */
static struct fenced pack(const struct entry *entry, void *library, bool at_start) {
    if (entry->packed_bytes == 0) return (struct fenced){0};
    struct fenced weights = fenced_copy(entry->weights.start, entry->weights.count, at_start);
    struct fenced bias = fenced_copy(entry->bias.start, entry->bias.count, at_start);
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

/* `parts` of 0 calls the whole kernel. The output starts with the entry's addends, or else with `fill` in each byte.
 * The caller frees it. */
static struct fenced call_kernel(const struct entry *entry, void *library, const void *packed, int part, int parts,
                                 int fill) {
    bool at_start = parts > 0;
    size_t scratch_size = parts ? entry->part_scratch_bytes : entry->scratch_bytes;
    struct fenced input = fenced_copy(entry->input.start, entry->input.count, at_start);
    struct fenced output = fenced_copy(NULL, entry->output_bytes, at_start);
    struct fenced scratch = fenced_copy(NULL, scratch_size, at_start);
    memset(output.bytes, fill, entry->output_bytes);
    if (entry->addends.start) memcpy(output.bytes, entry->addends.start, entry->output_bytes);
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
    struct fenced packed = pack(entry, library, false), output = call_kernel(entry, library, packed.bytes, 0, 0, 0xFF);
    compare_output(entry, output.bytes, "whole");
    fenced_free(&output);
    fenced_free(&packed);
}

/* Each part adds to what the others left, so an element that two of them write comes out wrong. */
static void check_accumulating_parts(const struct entry *entry, void *library, int parts) {
    struct fenced packed = pack(entry, library, true),
                  so_far = fenced_copy(entry->addends.start, entry->output_bytes, true);
    struct entry next = *entry;
    for (int part = parts - 1; part >= 0; part--) {
        next.addends.start = so_far.bytes;
        struct fenced output = call_kernel(&next, library, packed.bytes, part, parts, 0);
        fenced_free(&so_far);
        so_far = output;
    }
    compare_output(entry, so_far.bytes, "in parts");
    fenced_free(&so_far);
    fenced_free(&packed);
}

/* Each part gets outputs of its own, to show that no two write the same element. What it writes is the same in both. */
static void check_parts(const struct entry *entry, void *library, int parts) {
    if (entry->trial->accumulates) {
        check_accumulating_parts(entry, library, parts);
        return;
    }
    struct fenced packed = pack(entry, library, true);
    unsigned char *joined = zeroed(entry->output_bytes, 1), *writers = zeroed(entry->output_bytes, 1);
    for (int part = parts - 1; part >= 0; part--) {
        struct fenced low = call_kernel(entry, library, packed.bytes, part, parts, 0);
        struct fenced high = call_kernel(entry, library, packed.bytes, part, parts, 0xFF);
        const unsigned char *share = low.bytes, *again = high.bytes;
        for (size_t i = 0; i < entry->output_bytes; i++)
            if (share[i] == again[i]) joined[i] = share[i], writers[i]++;
        fenced_free(&low);
        fenced_free(&high);
    }
    for (size_t i = 0; i < entry->output_bytes; i++)
        if (writers[i] != 1)
            FAIL("%.600s\n%s: %d parts write byte %zu", text_string(&entry->spec), entry->choice.text, writers[i], i);
    compare_output(entry, joined, "in parts");
    free(joined);
    free(writers);
    fenced_free(&packed);
}

/* It takes the entries and the library. */
static void check_library(struct entry *entries, int count, void *library, struct dice *dice) {
    for (int i = 0; i < count; i++) {
        assert_int_equal(((int (*)(void))find_function(library, entries[i].name.text, "_supported"))(), 1);
        check_whole(&entries[i], library);
        check_parts(&entries[i], library, (int)roll(dice, 1, 7));
        free_entry(&entries[i]);
    }
    (void)dlclose(library);
    free(entries);
}

void run_cuda_trials(const struct trial *trials, int count, struct dice *dice) {
    struct entry *entries = zeroed((size_t)count, sizeof *entries);
    struct text code = {0};
    for (int i = 0; i < count; i++) {
        entries[i] = make_entry(&trials[i], i, dice);
        generate_cuda_entry(&entries[i], dice, &code);
    }
    check_library(entries, count, load_cuda_library(&code), dice);
    text_free(&code);
}

void run_trials(const struct trial *trials, int count, const struct isa *target, struct dice *dice) {
    struct entry *entries = zeroed((size_t)count, sizeof *entries);
    struct text code = {0};
    bool openmp = false;
    for (int i = 0; i < count; i++) {
        entries[i] = make_entry(&trials[i], i, dice);
        generate_entry(&entries[i], target, dice, &code);
        openmp |= trials[i].threads > 1;
    }
    check_library(entries, count, load_library(&code, host_runs(target, trials[0].layer.integers.input), openmp), dice);
    text_free(&code);
}

static bool runs_machine_code(const struct isa *target, bool integers) {
    return host_runs(target, integers) ||
           ((target->for_floats.features & FEATURE_AVX512F) && !host_runs(target, false) &&
            host_runs(&avx2_isa, false) && emulate_avx512());
}

void run_jit_trials(const struct trial *trials, int count, const struct isa *target, struct dice *dice) {
    if (!runs_machine_code(target, trials[0].layer.integers.input)) skip();
    for (int i = 0; i < count; i++) {
        struct entry entry = make_entry(&trials[i], 0, dice);
        compile_entry(&entry, target, dice);
        check_whole(&entry, NULL);
        check_parts(&entry, NULL, (int)roll(dice, 1, 7));
        free_entry(&entry);
    }
}

void add_trial(struct trials *trials, struct trial trial) {
    assert_in_range(trials->count, 0, MOST_TRIALS - 1);
    trials->list[trials->count++] = trial;
}

static struct runner sampled;

static void run_sample(const struct trial *trials, int count, const struct isa *target, struct dice *dice) {
    enum { ONE_IN = 5 };
    struct trials sample = {0};
    for (int i = 0; i < count; i += ONE_IN) add_trial(&sample, trials[i]);
    sampled.run(sample.list, sample.count, target, dice);
}

int choose_runner(int argc, char **argv, bool integers, struct runner *runner) {
    enum { JIT_ROUNDS = 8, MESON_SKIP = 77 };
    convgen_error error;
    *runner = (struct runner){find_isa(argc > 1 ? argv[1] : "portable", false, &error), run_trials, 1};
    if (argc > 2 && strcmp(argv[2], "jit") == 0) {
        runner->run = run_jit_trials;
        runner->rounds = JIT_ROUNDS;
    } else if (argc > 2) {
        runner->run = run_board_trials;
        board_name = argv[2];
    }
    if (!runner->target) return 1;
    if (runner->run == run_jit_trials && !runs_machine_code(runner->target, integers)) return MESON_SKIP;
    sampled = *runner;
    if (getenv("CONVGEN_TEST_SAMPLE")) runner->run = run_sample;
    return 0;
}

void run_random_trials(const struct runner *runner, uint64_t seed, int count, long most_multiply_adds,
                       struct trial kind, bool integers) {
    struct dice dice = seeded_dice(seed);
    for (int round = 0; round < runner->rounds; round++) {
        struct trials trials = {0};
        for (int i = 0; i < count; i++) {
            kind.layer = random_layer(&dice, most_multiply_adds);
            if (integers) quantise(&kind.layer, &dice);
            kind.baked = roll(&dice, 0, 1);
            add_trial(&trials, kind);
        }
        runner->run(trials.list, trials.count, runner->target, &dice);
    }
}
