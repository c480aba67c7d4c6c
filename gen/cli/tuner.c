#include "cli/tuner.h"

#include "cli/benchmark.h"
#include "tools/tune/candidates.h"

#include <stdlib.h>
#include <string.h>

enum { FINALISTS = 5, HEAT_TURNS = 3, FINAL_TURNS = 31 };

/* Shares of the budget, by which each round ends. */
static const double HEATS_END = 0.6, NEIGHBOURS_END = 0.75;

/* A smaller lead may be noise, and the default is the better guess for other machines. */
static const double WORTHWHILE = 1.02, HOPELESS = 0.7;

struct tuner {
    const struct job *job;
    const struct design *design;
    struct contest contest;
    struct entrant standard, finalists[FINALISTS]; /* the latter from the fastest down */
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

static void keep_if_fast(struct tuner *tuner, struct entrant entrant) {
    for (int i = 0; i < FINALISTS; i++) {
        if (entrant.speed <= tuner->finalists[i].speed) continue;
        struct entrant displaced = tuner->finalists[i];
        tuner->finalists[i] = entrant;
        entrant = displaced;
    }
    withdraw(&entrant);
}

static bool run_heat(struct tuner *tuner, struct choice choice) {
    struct entrant entrant = {.choice = choice};
    bool ok = enter(&tuner->contest, &entrant), right = ok && gives_right_output(&tuner->contest, &entrant);
    double speeds[HEAT_TURNS] = {0};
    int turns = 0;
    while (right && turns < HEAT_TURNS && (turns == 0 || speeds[turns - 1] > HOPELESS))
        speeds[turns++] = race(&tuner->contest, &entrant, &tuner->standard);
    entrant.speed = median(speeds, turns);
    keep_if_fast(tuner, entrant);
    tuner->tried++;
    tuner->wrong += !right;
    show_progress(tuner);
    return ok;
}

static bool try_candidates(struct tuner *tuner) {
    struct candidates all = list_candidates(&tuner->design->stencil, &tuner->contest.options);
    bool ok = !all.failed || OUT_OF_MEMORY(tuner->job->error);
    for (size_t i = 0; ok && i < all.count && share_spent(tuner) < HEATS_END; i++)
        ok = run_heat(tuner, all.list[i].choice);
    free(all.list);
    return ok;
}

static bool plan_choice(const struct tuner *tuner, struct choice choice, struct schedule *schedule) {
    struct options options = tuner->contest.options;
    convgen_error ignored;
    options.follows_choice = true;
    options.choice = choice;
    return plan_schedule(&tuner->design->stencil, &options, schedule, &ignored);
}

static bool try_neighbours(struct tuner *tuner, struct choice choice) {
    struct schedule schedule;
    struct choice neighbours[MAX_NEIGHBOURS];
    int count = plan_choice(tuner, choice, &schedule) ? list_neighbours(&schedule, neighbours) : 0;
    for (int i = 0; i < count && share_spent(tuner) < NEIGHBOURS_END; i++)
        if (plan_choice(tuner, neighbours[i], &schedule) && !run_heat(tuner, neighbours[i])) return false;
    return true;
}

/* The heats' times are left out, since those of the finalists are the lucky ones. */
static const struct entrant *run_final(struct tuner *tuner) {
    double speeds[FINALISTS][FINAL_TURNS];
    int turns = 0;
    for (; turns < FINAL_TURNS && share_spent(tuner) < 1; turns++) {
        for (int i = 0; i < FINALISTS && tuner->finalists[i].kernel; i++)
            speeds[i][turns] = race(&tuner->contest, &tuner->finalists[i], &tuner->standard);
        show_progress(tuner);
    }
    const struct entrant *winner = &tuner->standard;
    for (int i = 0; i < FINALISTS && tuner->finalists[i].kernel; i++) {
        struct entrant *finalist = &tuner->finalists[i];
        if (turns > 0) finalist->speed = median(speeds[i], turns);
        if (finalist->speed > WORTHWHILE && finalist->speed > winner->speed) winner = finalist;
    }
    return winner;
}

static bool tune(struct tuner *tuner) {
    if (!enter(&tuner->contest, &tuner->standard)) return false;
    if (!gives_right_output(&tuner->contest, &tuner->standard))
        return REFUSE(tuner->job->error, "the default schedule and a direct one disagree; that is a bug in convgen");
    if (!try_candidates(tuner)) return false;
    struct entrant best = tuner->finalists[0], second = tuner->finalists[1];
    return (!best.kernel || try_neighbours(tuner, best.choice)) &&
           (!second.kernel || try_neighbours(tuner, second.choice));
}

bool tune_design(const struct job *job, const struct design *design, const struct options *options, double budget,
                 struct verdict *verdict) {
    struct tuner tuner = {.job = job,
                          .design = design,
                          .standard = {design->schedule.choice, .speed = 1},
                          .start = now(),
                          .budget = budget};
    bool ok = open_contest(&tuner.contest, job, options) && tune(&tuner);
    const struct entrant *winner = ok ? run_final(&tuner) : &tuner.standard;
    *verdict = (struct verdict){winner->choice, winner->speed, tuner.tried, tuner.wrong};
    for (int i = 0; i < FINALISTS; i++) withdraw(&tuner.finalists[i]);
    withdraw(&tuner.standard);
    close_contest(&tuner.contest);
    return ok;
}
