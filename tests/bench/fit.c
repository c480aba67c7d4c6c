/* Fits the cost model's constants to times from collect.c: `bench_fit TARGET CPU SWEEPS TIMES...`. It starts from the
 * CPU's own, fits on every other layer, reports on the rest, and prints a row for gen/target/costs.c. */
#include "base/array.h"
#include "handles.h"
#include "kernel/cost.h"
#include "tools/tune/file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COST_NAME(name) #name,
static const char *const names[] = {EACH_COST(COST_NAME)};

enum { MOST_TIMED = 256, MOST_LAYERS = 4096, COSTS = COUNT_OF(names) };

/* Estimates within SOFTNESS of each other count as about equally likely picks, which makes the loss smooth. It also has
 * the error of the estimates, since the planner sees schedules that were not timed, and the distance from the start. */
static const double SOFTNESS = 0.02, ERROR_WEIGHT = 0.25, DISTANCE_WEIGHT = 1.5e-4;

union constants {
    struct costs costs;
    double at[COSTS];
};

struct timed_layer {
    char *spec;
    convgen_layer *layer;
    struct stencil stencil;
    struct options options;
    struct schedule *schedules;
    double log_speeds[MOST_TIMED], goal; /* the third fastest, since the fastest had luck */
    int count;
};

static union constants trial;
static struct cpu cpu;
static struct timed_layer layers[MOST_LAYERS];
static int layer_count;

static int descending(const void *a, const void *b) {
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* The planner leaves a direct schedule's span and chunk to its rules, so others only count towards the goal. */
static bool read_times(struct timed_layer *one, const json_t *timed, convgen_error *error) {
    double speeds[MOST_TIMED] = {0};
    size_t count = (size_t)min64((int64_t)json_array_size(timed), MOST_TIMED);
    struct options options = one->options;
    options.follows_choice = true;
    one->schedules = calloc(MOST_TIMED, sizeof *one->schedules);
    for (size_t i = 0; one->schedules && i < count; i++) {
        const struct choice *choice = &options.choice;
        speeds[i] = json_number_value(json_array_get(json_array_get(timed, i), 0));
        if (!read_choice_json(json_array_get(json_array_get(timed, i), 1), &options.choice, error)) return false;
        if (choice->algorithm == ALGORITHM_DIRECT && (choice->span || choice->chunk)) continue;
        if (plan_schedule(&one->stencil, &options, &one->schedules[one->count], error))
            one->log_speeds[one->count++] = log(speeds[i]);
    }
    qsort(speeds, count, sizeof *speeds, descending);
    one->goal = log(speeds[count > 2 ? 2 : 0]);
    return one->count > 0 || REFUSE(error, "a layer has no schedule that fits");
}

static bool read_layer(const json_t *line, const convgen_options *given, convgen_error *error) {
    struct timed_layer *one = &layers[layer_count++];
    one->spec = json_dumps(json_object_get(line, "spec"), JSON_COMPACT);
    one->layer = convgen_layer_parse(one->spec, error);
    if (!one->layer || !resolve_options(one->layer, given, "", &one->options, error)) return false;
    one->stencil = make_stencil(&one->layer->geometry);
    one->options.machine = through_tcc(one->options.machine);
    struct schedule blank = blank_schedule(&one->stencil, &one->options);
    trial.costs = *costs_of(&blank);
    cpu = *one->options.machine.cpu;
    cpu.costs = cpu.wide_costs = &trial.costs;
    one->options.machine.cpu = &cpu;
    return read_times(one, json_object_get(line, "timed"), error);
}

static bool read_file_of_times(const char *path, const convgen_options *given, convgen_error *error) {
    FILE *file = fopen(path, "r");
    if (!file) return REFUSE(error, "%s: cannot open", path);
    bool ok = true;
    for (json_t *line = NULL;
         ok && layer_count < MOST_LAYERS && (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(line))
        ok = read_layer(line, given, error);
    (void)fclose(file);
    return ok;
}

/* Gives the index of the least. */
static int estimate_all(const struct timed_layer *one, double *log_cycles) {
    int pick = 0;
    for (int i = 0; i < one->count; i++) {
        log_cycles[i] = log(estimate_cycles(&one->schedules[i]));
        if (log_cycles[i] < log_cycles[pick]) pick = i;
    }
    return pick;
}

static double layer_loss(const struct timed_layer *one) {
    double log_cycles[MOST_TIMED] = {0}, least = log_cycles[estimate_all(one, log_cycles)];
    double odds = 0, regret = 0, weights = 0, errors = 0, squares = 0;
    for (int i = 0; i < one->count; i++) {
        double chance = exp((least - log_cycles[i]) / SOFTNESS), behind = one->goal - one->log_speeds[i];
        odds += chance;
        regret += chance * (behind + behind * fabs(behind));

        /* Errors matter in schedules that are fast, or seem so. */
        double weight = exp(-3 * fmin(fmax(behind, 0), log_cycles[i] - least)), error = log_cycles[i] - least - behind;
        weights += weight;
        errors += weight * error;
        squares += weight * error * error;
    }
    return regret / odds + ERROR_WEIGHT * sqrt(fmax(0, squares / weights - pow(errors / weights, 2)));
}

static double loss(const union constants *start) {
    double sum = 0, distance = 0;
    for (int i = 0; i < layer_count; i += 2) sum += layer_loss(&layers[i]);
    for (int i = 0; i < COSTS; i++) distance += pow(log(trial.at[i] / start->at[i]), 2);
    return sum / (double)ceil_div(layer_count, 2) + DISTANCE_WEIGHT * distance;
}

/* Keeps the factor on one constant if that lowers the loss. */
static bool try_factor(int index, double factor, const union constants *start, double *least) {
    double old = trial.at[index];
    trial.at[index] *= factor;
    double found = loss(start);
    if (found >= *least) trial.at[index] = old;
    *least = fmin(found, *least);
    return trial.at[index] != old;
}

/* One constant at a time, in steps that shrink from one sweep to the next. A constant of 0 could never grow. */
static void fit(int sweeps) {
    for (int i = 0; i < COSTS; i++) trial.at[i] = fmax(trial.at[i], 0.1 * (trial.at[i] == 0));
    const union constants start = trial;
    double least = loss(&start);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        double factor = 1 + 0.8 * pow(0.08, (double)sweep / sweeps);
        for (int i = 0; i < COSTS; i++) {
            double way = try_factor(i, factor, &start, &least) ? factor : 1 / factor;
            for (int steps = 0; steps < 4 && try_factor(i, way, &start, &least);) steps++;
        }
    }
}

static bool was_timed(const struct timed_layer *one, int pick) {
    struct schedule planned;
    return plan_schedule(&one->stencil, &one->options, &planned, &(convgen_error){{0}}) &&
           estimate_cycles(&planned) >= estimate_cycles(&one->schedules[pick]);
}

static void show_miss(const struct timed_layer *one, const double *log_cycles, int pick) {
    int best = 0;
    for (int i = 0; i < one->count; i++)
        if (one->log_speeds[i] > one->log_speeds[best]) best = i;
    (void)fprintf(stderr, "%s\n", one->spec);
    for (int i = 0; i < 2; i++) {
        int shown = i ? best : pick;
        json_t *choice = choice_json(&one->schedules[shown].choice);
        (void)fprintf(stderr, "  %.2fx the time, estimated at %.2fx: ", exp(one->goal - one->log_speeds[shown]),
                      exp(log_cycles[shown] - log_cycles[pick]));
        (void)json_dumpf(choice, stderr, JSON_COMPACT);
        (void)fputs("\n", stderr);
        json_decref(choice);
    }
}

static void report(const char *title, int first) {
    double log_cycles[MOST_TIMED] = {0}, sum = 0, worst = -INFINITY;
    int count = 0, timed = 0;
    for (int i = first; i < layer_count; i += 2, count++) {
        int pick = estimate_all(&layers[i], log_cycles);
        double behind = layers[i].goal - layers[i].log_speeds[pick];
        if (behind > log(1.15)) show_miss(&layers[i], log_cycles, pick);
        sum += behind;
        worst = fmax(worst, behind);
        timed += was_timed(&layers[i], pick);
    }
    (void)fprintf(stderr,
                  "%s: the pick takes %.3fx the third fastest, and %.2fx at worst. On %d of %d it is the planner's\n",
                  title, exp(sum / count), exp(worst), timed, count);
}

int main(int argc, char **argv) {
    convgen_error error = {"usage: bench_fit TARGET CPU SWEEPS TIMES..."};
    bool ok = argc > 4;
    for (int i = 4; ok && i < argc; i++)
        ok = read_file_of_times(argv[i], &(convgen_options){.target = argv[1], .cpu = argv[2]}, &error);
    if (!ok || layer_count < 2) return fprintf(stderr, "%s\n", error.message) != 0;
    int sweeps = (int)strtol(argv[3], NULL, 10);
    if (sweeps > 0) fit(sweeps);
    report("fitted half", 0);
    report("held-out half", 1);
    for (int i = 0; sweeps > 0 && i < COSTS; i++) (void)printf("%s.%s = %.3g", i ? ", " : "{", names[i], trial.at[i]);
    return sweeps > 0 && puts("};") < 0;
}
