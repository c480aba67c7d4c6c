/* `convgen bench`: how long a layer or a network takes to compile and to run. */
#include "cli/commands.h"
#include "cli/stopwatch.h"

#include <inttypes.h>

enum { MOST_TURNS = 101, LEAST_TURNS = 3 };

static const double BUDGET_SECONDS = 0.5;

struct timing {
    double compile_seconds, call_seconds;
    const char *target, *compiler;
};

static double median_call_seconds(struct thread_pool *pool) {
    int64_t calls = calls_per_turn(pool);
    double times[MOST_TURNS], end = now() + BUDGET_SECONDS;
    int turns = 0;
    while (turns < LEAST_TURNS || (turns < MOST_TURNS && now() < end)) times[turns++] = seconds_per_call(pool, calls);
    return median(times, turns);
}

static bool time_kernel(const struct job *job, convgen_kernel *kernel, struct timing *timing) {
    struct samples samples;
    bool ok = make_samples(job->layer, &samples, job->error);
    if (ok && !job->layer->layer.weights.values) convgen_set_weights(kernel, samples.weights, NULL);
    int threads = job->arguments->options.threads;
    struct thread_pool *pool = ok ? start_threads(kernel, threads, &samples.io, job->error) : NULL;
    ok = pool != NULL;
    if (ok) timing->call_seconds = median_call_seconds(pool);
    stop_threads(pool);
    free_samples(&samples);
    return ok;
}

static void report(struct job *job, const struct timing *timing) {
    int threads = job->arguments->options.threads ? job->arguments->options.threads : 1;
    int64_t work =
        is_network(job->layer) ? graph_multiply_adds(graph_of(job->layer)) : multiply_adds(&job->layer->geometry);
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
    convgen_kernel *kernel = compile_job(job);
    if (!kernel) return false;
    struct timing timing = {.compile_seconds = now() - start,
                            .target = convgen_kernel_target(kernel),
                            .compiler = convgen_kernel_compiler(kernel) == CONVGEN_COMPILER_TCC ? "tcc" : "cc"};
    bool ok = time_kernel(job, kernel, &timing);
    if (ok) report(job, &timing);
    convgen_kernel_free(kernel);
    return ok;
}
