#include "cli/benchmark.h"

#include <stdlib.h>
#include <string.h>

static const double TOLERANCE = 2e-4; /* of the root mean square that the sums are expected to have */

static size_t output_bytes(const struct benchmark *benchmark) {
    return convgen_layer_bytes(benchmark->job->layer, CONVGEN_OUTPUT);
}

/* Baked weights give way to the samples, which are sure to use every tap. */
static convgen_kernel *compile_with_samples(const struct benchmark *benchmark, struct options options) {
    const struct job *job = benchmark->job;
    convgen_kernel *kernel = compile_kernel(job->layer, options, job->arguments->options.compiler, job->error);
    convgen_set_weights(kernel, benchmark->samples.weights,
                        job->layer->geometry.has_bias ? benchmark->samples.bias : NULL);
    return kernel;
}

bool compile_candidate(const struct benchmark *benchmark, struct timed_kernel *candidate) {
    struct options options = benchmark->options;
    options.follows_choice = true;
    options.choice = candidate->choice;
    candidate->kernel = compile_with_samples(benchmark, options);
    return candidate->kernel && make_room(benchmark->runner, candidate->kernel, benchmark->job->error);
}

void free_candidate(struct timed_kernel *candidate) {
    convgen_kernel_free(candidate->kernel);
    candidate->kernel = NULL;
}

/* The output starts as NaNs, which show where nothing is written; or as addends, if the kernel accumulates. */
static void run_afresh(const struct benchmark *benchmark) {
    float *output = benchmark->samples.io.outputs[0];
    size_t addends = accumulates(&benchmark->job->layer->geometry) ? output_bytes(benchmark) / sizeof *output : 0;
    memset(output, 0xFF, output_bytes(benchmark));
    for (size_t i = 0; i < addends; i++) output[i] = (float)(i % 251) / 128 - 1;
    run_calls(benchmark->runner, 1);
}

static bool record_expected(struct benchmark *benchmark) {
    const struct samples *samples = &benchmark->samples;
    struct options options = benchmark->options;
    options.exact = true;
    convgen_kernel *kernel = compile_with_samples(benchmark, options);
    if (kernel) benchmark->runner = open_runner(kernel, options.threads, &samples->io, benchmark->job->error);
    if (benchmark->runner) {
        benchmark->calls = calls_per_turn(benchmark->runner);
        run_afresh(benchmark);
        memcpy(benchmark->expected, samples->io.outputs[0], output_bytes(benchmark));
    }
    convgen_kernel_free(kernel);
    return benchmark->runner != NULL;
}

bool open_benchmark(struct benchmark *benchmark, const struct job *job, const struct options *options) {
    *benchmark = (struct benchmark){.job = job, .options = *options};
    benchmark->expected = malloc(output_bytes(benchmark));
    return make_samples(job->layer, &benchmark->samples, job->error) &&
           (benchmark->expected || OUT_OF_MEMORY(job->error)) && record_expected(benchmark);
}

void close_benchmark(struct benchmark *benchmark) {
    close_runner(benchmark->runner);
    free_samples(&benchmark->samples);
    free(benchmark->expected);
}

/* An activation may squash the outputs, but not the errors of the sums, whose terms have a variance of 1/9. */
static bool floats_agree(const struct benchmark *benchmark, const float *output, const float *expected) {
    size_t count = output_bytes(benchmark) / sizeof(float);
    double mean_square = (double)multiply_adds(&benchmark->job->layer->geometry) / (double)count / 9;
    for (size_t i = 0; i < count; i++) {
        double difference = (double)output[i] - expected[i];
        if (!(difference * difference <= TOLERANCE * TOLERANCE * mean_square)) return false;
    }
    return true;
}

bool gives_right_output(const struct benchmark *benchmark, const struct timed_kernel *candidate) {
    void *output = benchmark->samples.io.outputs[0];
    switch_kernel(benchmark->runner, candidate->kernel);
    run_afresh(benchmark);
    if (is_integer(&benchmark->job->layer->layer.quantization))
        return memcmp(output, benchmark->expected, output_bytes(benchmark)) == 0;
    return floats_agree(benchmark, output, benchmark->expected);
}

/* A call before the turn gives the kernel its caches back. */
static double time_turn(const struct benchmark *benchmark, const struct timed_kernel *candidate) {
    switch_kernel(benchmark->runner, candidate->kernel);
    run_calls(benchmark->runner, 1);
    return seconds_per_call(benchmark->runner, benchmark->calls);
}

double relative_speed(const struct benchmark *benchmark, const struct timed_kernel *candidate,
                      const struct timed_kernel *rival) {
    double seconds = time_turn(benchmark, rival);
    return seconds / time_turn(benchmark, candidate);
}
