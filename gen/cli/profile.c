#include "cli/profile.h"

#include "cli/stopwatch.h"
#include "tools/report/step.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TURNS = 101, LEAST_TURNS = 3, LIMIT_TURNS = 5 };

static const double BUDGET_SECONDS = 1, SHORTEST_SECONDS = 1e-9;

/* The steps run in their order, so that each finds in the caches what it would find in a whole call. */
static bool time_steps(struct runner *runner, struct profile *profile) {
    int steps = profile->program.step_count, turns = 0;
    double(*times)[MOST_TURNS] = calloc((size_t)steps + 1, sizeof *times), end = now() + BUDGET_SECONDS;
    for (; times && (turns < LEAST_TURNS || (turns < MOST_TURNS && now() < end)); turns++) {
        for (int step = 0; step < steps; step++) {
            double start = now();
            run_step(runner, step);
            times[step][turns] = larger(now() - start, SHORTEST_SECONDS);
        }
    }
    for (int step = 0; times && step < steps; step++) profile->timings[step].taken = median(times[step], turns);
    free(times);
    return turns > 0;
}

/* A pointwise layer that stays in the cache and has long sums: nothing that convgen writes multiplies faster. */
static struct phrase peak_spec(bool in_integers) {
    return phrase("{\"op\": \"conv\", \"layout\": \"NWC\", \"input\": [1, 96, %d], \"filters\": 192, \"kernel\": 1%s}",
                  in_integers ? 512 : 128, in_integers ? ", \"dtype\": \"uint8\", \"output_dtype\": \"int32\"" : "");
}

static double least_seconds(struct runner *runner) {
    int64_t calls = calls_per_turn(runner);
    double least = seconds_per_call(runner, calls);
    for (int turn = 1; turn < LIMIT_TURNS; turn++) least = smaller(least, seconds_per_call(runner, calls));
    return least;
}

/* On one thread. 0 after a failure. */
static double seconds_per_multiply_add(const convgen_kernel *like, bool in_integers, convgen_error *error) {
    convgen_options options = {.target = convgen_kernel_target(like), .compiler = convgen_kernel_compiler(like)};
    convgen_layer *layer = convgen_layer_parse(peak_spec(in_integers).text, error);
    convgen_kernel *kernel = layer ? convgen_compile(layer, &options, error) : NULL;
    struct samples samples = {0};
    struct runner *runner =
        kernel && make_samples(layer, &samples, error) ? open_runner(kernel, 1, &samples.io, error) : NULL;
    if (runner) convgen_set_weights(kernel, samples.weights, NULL);
    double seconds = runner ? least_seconds(runner) / (double)multiply_adds(&layer->geometry) : 0;
    close_runner(runner);
    free_samples(&samples);
    convgen_kernel_free(kernel);
    convgen_layer_free(layer);
    return seconds;
}

/* To read half of so many bytes and to write the other half, in whichever cache they fit. 0 if memory runs out. */
static double copying_seconds(int64_t bytes) {
    void *(*volatile copy)(void *, const void *, size_t) = memcpy; /* or the compiler would drop the unread copies */
    size_t half = (size_t)round_up(bytes / 2 + 1, CACHE_LINE);
    char *memory = aligned_alloc(CACHE_LINE, 2 * half);
    double least = 0;
    if (memory) memset(memory, 1, 2 * half);
    for (int turn = 0; memory && turn < LIMIT_TURNS; turn++) {
        double start = now();
        copy(memory, memory + half, half);
        double seconds = larger(now() - start, SHORTEST_SECONDS);
        least = turn ? smaller(least, seconds) : seconds;
    }
    free(memory);
    return least;
}

static bool time_limits(const convgen_kernel *kernel, struct profile *profile, convgen_error *error) {
    const struct program *program = &profile->program;
    double peaks[2] = {0};
    for (int i = 0; i < program->step_count; i++) {
        const struct step *step = &program->steps[i];
        bool in_integers = !is_float_type(step->refs.at[REF_OUTPUT].element_type.type);
        double *peak = &peaks[in_integers], work = (double)step_multiply_adds(step);
        if (work > 0 && *peak == 0) *peak = seconds_per_multiply_add(kernel, in_integers, error);
        if (work > 0 && *peak == 0) return false;
        profile->timings[i].arithmetic = work * *peak / program->slots;
        profile->timings[i].memory = copying_seconds(step_bytes(program, step) / program->slots);
        if (profile->timings[i].memory == 0) return OUT_OF_MEMORY(error);
    }
    return true;
}

bool take_profile(const struct job *job, const convgen_kernel *kernel, struct runner *runner, struct profile *profile) {
    struct options options;
    *profile = (struct profile){0};
    if (!resolve_options(job->layer, &job->arguments->options, "native", &options, job->error)) return false;
    options = hosted_options(options, convgen_kernel_compiler(kernel));
    if (!program_job(job, &options, &profile->program)) return false;
    profile->timings = calloc((size_t)profile->program.step_count + 1, sizeof *profile->timings);
    return ((profile->timings && time_steps(runner, profile)) || OUT_OF_MEMORY(job->error)) &&
           time_limits(kernel, profile, job->error);
}

void free_profile(struct profile *profile) {
    program_free(&profile->program);
    free(profile->timings);
}
