/* `convgen tune`, for a layer or for each kernel of a network. */
#include "cli/output.h"
#include "cli/stopwatch.h"
#include "cli/tuner.h"
#include "kernel/cost.h"
#include "tools/tune/file.h"

/* It takes the file. `outcome` ends the note, unless nothing was tried. */
static bool save(struct job *job, struct text file, const struct tuning *tuning, struct phrase outcome) {
    bool ok = (!file.failed || OUT_OF_MEMORY(job->error)) &&
              (!job->arguments->output || write_outputs(&(struct output){job->arguments->output, &file}, 1, job));
    if (!job->arguments->output) text_take(&job->printed, &file);
    text_free(&file);
    job->note =
        phrase("%s", tuning->tried ? outcome.text
                                   : "the default is saved, since it alone used up the time; give a larger --budget");
    if (tuning->wrong > 0)
        phrase_append(&job->note, "\nwarning: %d gave a wrong output and were left out; that is a bug in convgen",
                      tuning->wrong);
    return ok;
}

static bool tune_layer(struct job *job, const struct options *options, struct tuning *tuning) {
    if (!tune_layer_job(job, options, job->arguments->budget, tuning)) return false;
    return save(job,
                print_schedule_file(&job->layer->layer, &job->layer->geometry, &tuning->choice, options->machine.isa),
                tuning,
                tuning->speed > 1 ? phrase("the best (%s) is %.2fx as fast as the default",
                                           algorithm_name(&tuning->choice).text, tuning->speed)
                                  : phrase("none is clearly faster than the default, so that is the one saved"));
}

/* The kernel stands alone here, as a layer. */
static bool tune_kernel(const struct job *job, const struct kernel *kernel, const struct options *options,
                        double budget, struct tuning *tuning) {
    convgen_layer layer = {.origin = job->layer->origin,
                           .layer = layer_of_node(graph_of(job->layer), kernel->node),
                           .geometry = kernel->geometry};
    layer.layer.weights.values = layer.layer.bias.values = NULL;
    struct job alone = *job;
    alone.layer = &layer;
    bool ok = layer_graph(&layer.layer, &layer.geometry, &layer.network.graph, job->error) &&
              tune_layer_job(&alone, options, budget, tuning);
    graph_free(&layer.network.graph);
    return ok;
}

static const struct kernel *earlier_equal(const struct program *program, int step) {
    for (int i = 0; i < step; i++)
        if (program->steps[i].kernel &&
            same_for_schedules(program->graph, program->steps[i].kernel, program->steps[step].kernel))
            return program->steps[i].kernel;
    return NULL;
}

/* A kernel may have the scratch that it was given, or what the whole arena leaves of the limit. */
static struct options within_arena(const struct program *program, const struct step *step, struct options options) {
    int64_t spare = options.limits_scratch ? options.max_scratch - program->scratch_bytes - program->alignment : 0;
    options.limits_scratch = program->reserves_scratch;
    options.max_scratch = max64(spare, step->scratch == NO_BUFFER ? 0 : program->buffers[step->scratch].bytes);
    options.optimizes_ram = options.shares_io = false;
    return options;
}

/* Each kernel has a share of the time that is left, by its own share of the work that is left. */
static bool tune_kernels(const struct job *job, const struct program *program, const struct options *options,
                         struct tuning *all, int *faster) {
    double work = 0, end = now() + job->arguments->budget;
    for (int i = 0; i < program->step_count; i++)
        if (program->steps[i].kernel && !earlier_equal(program, i))
            work += estimate_cycles(&program->steps[i].kernel->schedule);
    for (int i = 0; i < program->step_count; i++) {
        struct kernel *kernel = program->steps[i].kernel;
        const struct kernel *equal = kernel ? earlier_equal(program, i) : NULL;
        if (equal) kernel->schedule.choice = equal->schedule.choice;
        if (!kernel || equal || now() >= end) continue;
        struct tuning tuning;
        double own = estimate_cycles(&kernel->schedule);
        struct options limited = within_arena(program, &program->steps[i], *options);
        if (!tune_kernel(job, kernel, &limited, (end - now()) * own / (work > own ? work : own), &tuning)) return false;
        work -= own;
        kernel->schedule.choice = tuning.choice;
        all->tried += tuning.tried;
        all->wrong += tuning.wrong;
        *faster += tuning.speed > 1;
    }
    return true;
}

static bool tune_network(struct job *job, struct options options, struct tuning *tuning) {
    struct program program;
    int faster = 0;
    options.keeps_layers_whole = true;
    bool ok = program_job(job, &options, &program);
    ok = ok && tune_kernels(job, &program, &options, tuning, &faster) &&
         save(job, print_network_schedule(&program), tuning,
              phrase("%s got a faster one than the default", counted(faster, "kernel").text));
    program_free(&program);
    return ok;
}

static bool check_tunable(const struct job *job, struct options options) {
    options.follows_choice = true;
    return check_request(job->layer, &options, job->arguments->options.compiler, job->error);
}

bool tune_command(struct job *job) {
    struct options options;
    struct tuning tuning = {0};
    double start = now();
    if (!resolve_options(job->layer, &job->arguments->options, "native", &options, job->error) ||
        !check_tunable(job, options) || (job->arguments->output && !check_output(job->arguments->output, job)) ||
        !(is_network(job->layer) ? tune_network(job, options, &tuning) : tune_layer(job, &options, &tuning)))
        return false;
    job->note = phrase("%s in %.1f s, target %s: %s", counted(tuning.tried, "schedule").text, now() - start,
                       options.machine.isa->name, job->note.text);
    return true;
}
