#include "cli/tuner.h"

#include "cli/benchmark.h"
#include "tools/tune/candidates.h"

#include <stdlib.h>
#include <string.h>

enum { FINALISTS = 5, BRIEF_TURNS = 3, FINAL_TURNS = 31 };

/* Shares of the budget, by which each round ends. */
static const double CANDIDATES_END = 0.6, NEIGHBOURS_END = 0.75;

/* A smaller lead may be noise, and the default is the better guess for other machines. */
static const double WORTHWHILE = 1.02, HOPELESS = 0.7;

struct tuner {
    const struct job *job;
    const struct kernel *kernel;
    struct benchmark benchmark;
    struct timed_kernel standard, finalists[FINALISTS]; /* the latter from the fastest down */
    double start, budget;
    int tried, wrong;
};

static double share_spent(const struct tuner *tuner) {
    return (now() - tuner->start) / tuner->budget;
}

static void show_progress(const struct tuner *tuner) {
    double best = tuner->finalists[0].speed > 1 ? tuner->finalists[0].speed : 1;
    tuner->job->show_progress(phrase("tuning: %.1f of %g s, %s, the best at %.2fx", now() - tuner->start, tuner->budget,
                                     counted(tuner->tried, "schedule").text, best)
                                  .text);
}

static void keep_if_fast(struct tuner *tuner, struct timed_kernel candidate) {
    for (int i = 0; i < FINALISTS; i++) {
        if (candidate.speed <= tuner->finalists[i].speed) continue;
        struct timed_kernel displaced = tuner->finalists[i];
        tuner->finalists[i] = candidate;
        candidate = displaced;
    }
    free_candidate(&candidate);
}

static bool time_briefly(struct tuner *tuner, struct choice choice) {
    struct timed_kernel candidate = {.choice = choice};
    bool ok = compile_candidate(&tuner->benchmark, &candidate),
         right = ok && gives_right_output(&tuner->benchmark, &candidate);
    double speeds[BRIEF_TURNS] = {0};
    int turns = 0;
    while (right && turns < BRIEF_TURNS && (turns == 0 || speeds[turns - 1] > HOPELESS))
        speeds[turns++] = relative_speed(&tuner->benchmark, &candidate, &tuner->standard);
    candidate.speed = median(speeds, turns);
    keep_if_fast(tuner, candidate);
    tuner->tried++;
    tuner->wrong += !right;
    show_progress(tuner);
    return ok;
}

static bool try_candidates(struct tuner *tuner) {
    struct candidates all = list_candidates(&tuner->kernel->stencil, &tuner->benchmark.options);
    bool ok = !all.failed || OUT_OF_MEMORY(tuner->job->error);
    for (size_t i = 0; ok && i < all.count && share_spent(tuner) < CANDIDATES_END; i++)
        ok = time_briefly(tuner, all.list[i].choice);
    free(all.list);
    return ok;
}

static bool plan_choice(const struct tuner *tuner, struct choice choice, struct schedule *schedule) {
    struct options options = tuner->benchmark.options;
    convgen_error ignored;
    options.follows_choice = true;
    options.choice = choice;
    return plan_schedule(&tuner->kernel->stencil, &options, schedule, &ignored);
}

static bool try_neighbours(struct tuner *tuner, struct choice choice) {
    struct schedule schedule;
    struct choice neighbours[MAX_NEIGHBOURS];
    int count = plan_choice(tuner, choice, &schedule) ? list_neighbours(&schedule, neighbours) : 0;
    for (int i = 0; i < count && share_spent(tuner) < NEIGHBOURS_END; i++)
        if (plan_choice(tuner, neighbours[i], &schedule) && !time_briefly(tuner, neighbours[i])) return false;
    return true;
}

/* The brief times are left out, since those of the finalists are the lucky ones. */
static const struct timed_kernel *run_final(struct tuner *tuner) {
    double speeds[FINALISTS][FINAL_TURNS];
    int turns = 0;
    for (; turns < FINAL_TURNS && share_spent(tuner) < 1; turns++) {
        for (int i = 0; i < FINALISTS && tuner->finalists[i].kernel; i++)
            speeds[i][turns] = relative_speed(&tuner->benchmark, &tuner->finalists[i], &tuner->standard);
        show_progress(tuner);
    }
    const struct timed_kernel *winner = &tuner->standard;
    for (int i = 0; i < FINALISTS && tuner->finalists[i].kernel; i++) {
        struct timed_kernel *finalist = &tuner->finalists[i];
        if (turns > 0) finalist->speed = median(speeds[i], turns);
        if (finalist->speed > WORTHWHILE && finalist->speed > winner->speed) winner = finalist;
    }
    return winner;
}

static bool tune(struct tuner *tuner) {
    if (!compile_candidate(&tuner->benchmark, &tuner->standard)) return false;
    if (!gives_right_output(&tuner->benchmark, &tuner->standard))
        return REFUSE(tuner->job->error, "the default schedule and a direct one disagree; that is a bug in convgen");
    if (!try_candidates(tuner)) return false;
    struct timed_kernel best = tuner->finalists[0], second = tuner->finalists[1];
    return (!best.kernel || try_neighbours(tuner, best.choice)) &&
           (!second.kernel || try_neighbours(tuner, second.choice));
}

static bool tune_kernel(const struct job *job, const struct kernel *kernel, const struct options *options,
                        double budget, struct tuning *tuning) {
    struct tuner tuner = {.job = job,
                          .kernel = kernel,
                          .standard = {kernel->schedule.choice, .speed = 1},
                          .start = now(),
                          .budget = budget};
    bool ok = open_benchmark(&tuner.benchmark, job, options) && tune(&tuner);
    const struct timed_kernel *winner = ok ? run_final(&tuner) : &tuner.standard;
    *tuning = (struct tuning){winner->choice, winner->speed, tuner.tried, tuner.wrong};
    for (int i = 0; i < FINALISTS; i++) free_candidate(&tuner.finalists[i]);
    free_candidate(&tuner.standard);
    close_benchmark(&tuner.benchmark);
    return ok;
}

bool tune_layer_job(const struct job *job, const struct options *options, double budget, struct tuning *tuning) {
    struct program program;
    struct options own = *options;
    bool ok = program_job(job, options, &program);
    own.reserved_scratch = program.scratch_bytes;
    ok = ok && tune_kernel(job, layer_kernel(&program), &own, budget, tuning);
    program_free(&program);
    return ok;
}
