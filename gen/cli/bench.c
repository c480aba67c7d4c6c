/* `convgen bench`: how long a layer takes to compile and to run. */
#include "base/arith.h"
#include "cli/commands.h"
#include "cli/crew.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_TURNS = 101, LEAST_TURNS = 3 };

static const double TURN_SECONDS = 0.003, BUDGET_SECONDS = 0.5;

struct timing {
    double compile_seconds, call_seconds;
    const char *target, *compiler;
};

static double now(void) {
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double time_calls(struct crew *crew, int64_t calls) {
    double start = now();
    run_crew(crew, calls);
    return now() - start;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_call_seconds(struct crew *crew) {
    int64_t calls = 1;
    run_crew(crew, 1);
    while (time_calls(crew, calls) < TURN_SECONDS) calls *= 2;
    double times[MOST_TURNS], end = now() + BUDGET_SECONDS;
    int turns = 0;
    while (turns < LEAST_TURNS || (turns < MOST_TURNS && now() < end))
        times[turns++] = time_calls(crew, calls) / (double)calls;
    qsort(times, (size_t)turns, sizeof times[0], compare_times);
    return times[turns / 2];
}

/* On a cache line, as frameworks allocate their tensors, with values between -1 and 1. */
static float *filled_tensor(const struct job *job, convgen_tensor tensor) {
    size_t bytes = convgen_layer_bytes(job->layer, tensor);
    float *values = aligned_alloc(CACHE_LINE, (size_t)round_up((int64_t)bytes + 1, CACHE_LINE));
    for (size_t i = 0; values && i < bytes / sizeof(float); i++) values[i] = (float)(i * 37 % 255) / 127 - 1;
    return values;
}

static bool time_kernel(const struct job *job, convgen_kernel *kernel, struct timing *timing) {
    float *input = filled_tensor(job, CONVGEN_INPUT), *output = filled_tensor(job, CONVGEN_OUTPUT);
    float *weights = filled_tensor(job, CONVGEN_WEIGHTS);
    bool ok = (input && output && weights) || OUT_OF_MEMORY(job->error);
    if (ok && !job->layer->layer.weights.values) convgen_set_weights(kernel, weights, NULL);
    struct crew *crew = ok ? start_crew(kernel, job->arguments->options.threads, input, output, job->error) : NULL;
    ok = crew != NULL;
    if (ok) timing->call_seconds = median_call_seconds(crew);
    stop_crew(crew);
    free(weights);
    free(output);
    free(input);
    return ok;
}

static void report(struct job *job, const struct timing *timing) {
    int threads = job->arguments->options.threads ? job->arguments->options.threads : 1;
    int64_t work = multiply_adds(&job->layer->geometry);
    double gflops = (is_pool(job->layer->layer.op) ? 1e-9 : 2e-9) * (double)work / timing->call_seconds;
    if (job->arguments->json)
        text_printf(
            &job->printed,
            "{\n  \"target\": \"%s\",\n  \"compiler\": \"%s\",\n  \"threads\": %d,\n  \"multiply_adds\": %" PRId64
            ",\n  \"seconds_per_call\": %.6g,\n  \"gflops\": %.6g,\n  \"compile_seconds\": %.6g\n}\n",
            timing->target, timing->compiler, threads, work, timing->call_seconds, gflops, timing->compile_seconds);
    else
        text_printf(&job->printed, "%.3f us per call, %.1f GFLOP/s (%s, %s); %s compiled it in %.1f ms\n",
                    timing->call_seconds * 1e6, gflops, timing->target, counted(threads, "thread").text,
                    timing->compiler, timing->compile_seconds * 1e3);
}

bool bench_command(struct job *job) {
    double start = now();
    convgen_kernel *kernel = convgen_compile(job->layer, &job->arguments->options, job->error);
    if (!kernel) return false;
    struct timing timing = {.compile_seconds = now() - start,
                            .target = convgen_kernel_target(kernel),
                            .compiler = convgen_kernel_compiler(kernel) == CONVGEN_COMPILER_TCC ? "tcc" : "cc"};
    bool ok = time_kernel(job, kernel, &timing);
    if (ok) report(job, &timing);
    convgen_kernel_free(kernel);
    return ok;
}
