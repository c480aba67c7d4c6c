/* `convgen bench`: how long a layer or a network takes to compile and to run. */
#include "cli/profile.h"
#include "cli/stopwatch.h"

enum { MOST_TURNS = 101, LEAST_TURNS = 3 };

static const double BUDGET_SECONDS = 0.5;

struct timing {
    double compile_seconds, call_seconds;
    const char *target, *compiler;
    struct profile profile; /* without timings, unless it was asked for */
};

static double median_call_seconds(struct runner *runner) {
    int64_t calls = calls_per_turn(runner);
    double times[MOST_TURNS], end = now() + BUDGET_SECONDS;
    int turns = 0;
    while (turns < LEAST_TURNS || (turns < MOST_TURNS && now() < end)) times[turns++] = seconds_per_call(runner, calls);
    return median(times, turns);
}

static bool time_kernel(const struct job *job, convgen_kernel *kernel, struct timing *timing) {
    struct samples samples;
    bool ok = make_samples(job->layer, &samples, job->error);
    if (ok && !job->layer->layer.weights.values) convgen_set_weights(kernel, samples.weights, NULL);
    int threads = job->arguments->options.threads;
    struct runner *runner = ok ? open_runner(kernel, threads, &samples.io, job->error) : NULL;
    ok = runner != NULL;
    if (ok) timing->call_seconds = median_call_seconds(runner);
    ok = ok && (!job->arguments->steps || take_profile(job, kernel, runner, &timing->profile));
    close_runner(runner);
    free_samples(&samples);
    return ok;
}

static int threads_of(const struct job *job) {
    return job->arguments->options.threads ? job->arguments->options.threads : 1;
}

static int64_t work_of(const convgen_layer *layer) {
    return is_network(layer) ? graph_multiply_adds(graph_of(layer)) : multiply_adds(&layer->geometry);
}

static double gflops_of(const struct job *job, const struct timing *timing) {
    return (is_pool(job->layer->layer.op) ? 1e-9 : 2e-9) * (double)work_of(job->layer) / timing->call_seconds;
}

static struct text report_json(const struct job *job, const struct timing *timing) {
    const struct profile *profile = &timing->profile;
    json_t *json =
        json_pack("{ss ss si sI sf sf sf}", "target", timing->target, "compiler", timing->compiler, "threads",
                  threads_of(job), "multiply_adds", (json_int_t)work_of(job->layer), "seconds_per_call",
                  timing->call_seconds, "gflops", gflops_of(job, timing), "compile_seconds", timing->compile_seconds);
    bool ok = !profile->timings || set_member(json, "steps", profile_json(&profile->program, profile->timings));
    struct text out = print_json(json);
    out.failed |= !ok;
    return out;
}

static struct text report_text(const struct job *job, const struct timing *timing) {
    const struct profile *profile = &timing->profile;
    struct text out = profile->timings ? report_profile(&profile->program, profile->timings) : (struct text){0};
    text_printf(&out, "%s%.3f us per call, %.1f GFLOP/s (%s, %s); %s compiled it in %.1f ms\n", out.length ? "\n" : "",
                timing->call_seconds * 1e6, gflops_of(job, timing), timing->target,
                counted(threads_of(job), "thread").text, timing->compiler, timing->compile_seconds * 1e3);
    return out;
}

bool bench_command(struct job *job) {
    if (job->arguments->steps && !is_network(job->layer)) {
        error_set(job->error, "--steps is for networks, and this is one layer");
        return blame_spec(job);
    }
    double start = now();
    convgen_kernel *kernel = compile_job(job);
    if (!kernel) return false;
    struct timing timing = {.compile_seconds = now() - start,
                            .target = convgen_kernel_target(kernel),
                            .compiler = convgen_kernel_compiler(kernel) == CONVGEN_COMPILER_TCC ? "tcc" : "cc"};
    bool ok = time_kernel(job, kernel, &timing);
    if (ok) job->printed = (job->arguments->json ? report_json : report_text)(job, &timing);
    free_profile(&timing.profile);
    convgen_kernel_free(kernel);
    return ok;
}
