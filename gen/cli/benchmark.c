#include "cli/benchmark.h"

#include <stdlib.h>
#include <string.h>

static const double TOLERANCE = 2e-4; /* of the root mean square that the sums are expected to have */

static size_t output_bytes(const struct contest *contest) {
    return convgen_layer_bytes(contest->job->layer, CONVGEN_OUTPUT);
}

/* Baked weights give way to the samples, which are sure to use every tap. */
static convgen_kernel *compile_with_samples(const struct contest *contest, struct options options) {
    const struct job *job = contest->job;
    convgen_kernel *kernel = compile_kernel(job->layer, options, job->arguments->options.compiler, job->error);
    convgen_set_weights(kernel, contest->samples.weights, job->layer->geometry.has_bias ? contest->samples.bias : NULL);
    return kernel;
}

bool enter(const struct contest *contest, struct entrant *entrant) {
    struct options options = contest->options;
    options.follows_choice = true;
    options.choice = entrant->choice;
    entrant->kernel = compile_with_samples(contest, options);
    return entrant->kernel && make_room(contest->crew, entrant->kernel, contest->job->error);
}

void withdraw(struct entrant *entrant) {
    convgen_kernel_free(entrant->kernel);
    entrant->kernel = NULL;
}

/* The output starts as NaNs, which show where nothing is written; or as addends, if the kernel accumulates. */
static void run_afresh(const struct contest *contest) {
    float *output = contest->samples.ends.outputs[0];
    size_t addends = contest->job->layer->geometry.accumulates ? output_bytes(contest) / sizeof *output : 0;
    memset(output, 0xFF, output_bytes(contest));
    for (size_t i = 0; i < addends; i++) output[i] = (float)(i % 251) / 128 - 1;
    run_crew(contest->crew, 1);
}

static bool record_expected(struct contest *contest) {
    const struct samples *samples = &contest->samples;
    struct options options = contest->options;
    options.exact = true;
    convgen_kernel *kernel = compile_with_samples(contest, options);
    if (kernel) contest->crew = start_crew(kernel, options.threads, &samples->ends, contest->job->error);
    if (contest->crew) {
        contest->calls = calls_per_turn(contest->crew);
        run_afresh(contest);
        memcpy(contest->expected, samples->ends.outputs[0], output_bytes(contest));
    }
    convgen_kernel_free(kernel);
    return contest->crew != NULL;
}

bool open_contest(struct contest *contest, const struct job *job, const struct options *options) {
    *contest = (struct contest){.job = job, .options = *options};
    contest->expected = malloc(output_bytes(contest));
    return make_samples(job->layer, &contest->samples, job->error) &&
           (contest->expected || OUT_OF_MEMORY(job->error)) && record_expected(contest);
}

void close_contest(struct contest *contest) {
    stop_crew(contest->crew);
    free_samples(&contest->samples);
    free(contest->expected);
}

/* An activation may squash the outputs, but not the errors of the sums, whose terms have a variance of 1/9. */
static bool floats_agree(const struct contest *contest, const float *output, const float *expected) {
    size_t count = output_bytes(contest) / sizeof(float);
    double mean_square = (double)multiply_adds(&contest->job->layer->geometry) / (double)count / 9;
    for (size_t i = 0; i < count; i++) {
        double difference = (double)output[i] - expected[i];
        if (!(difference * difference <= TOLERANCE * TOLERANCE * mean_square)) return false;
    }
    return true;
}

bool gives_right_output(const struct contest *contest, const struct entrant *entrant) {
    void *output = contest->samples.ends.outputs[0];
    switch_kernel(contest->crew, entrant->kernel);
    run_afresh(contest);
    if (is_integer(&contest->job->layer->layer.quantization))
        return memcmp(output, contest->expected, output_bytes(contest)) == 0;
    return floats_agree(contest, output, contest->expected);
}

/* A call before the turn gives the kernel its caches back. */
static double time_turn(const struct contest *contest, const struct entrant *entrant) {
    switch_kernel(contest->crew, entrant->kernel);
    run_crew(contest->crew, 1);
    return seconds_per_call(contest->crew, contest->calls);
}

double race(const struct contest *contest, const struct entrant *entrant, const struct entrant *rival) {
    double seconds = time_turn(contest, rival);
    return seconds / time_turn(contest, entrant);
}
