/* `jit SPEC TARGET ROUNDS` races a spec's libtcc kernel against its `cc -O2` kernel, through the public library. It
 * prints the median seconds of a call of each, and of going from the spec to the libtcc kernel. */
#include <convgen.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_ROUNDS = 1000, COMPILES = 5, KERNELS = 2, MOST_TENSORS = 64 };

struct race {
    convgen_kernel *kernels[KERNELS];
    void *inputs[MOST_TENSORS], *outputs[KERNELS][MOST_TENSORS];
    float *weights, *scratch;
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare);
    return values[count / 2];
}

static float *filled(size_t bytes) {
    float *values = aligned_alloc(64, bytes / 64 * 64 + 64);
    for (size_t i = 0; values && i < bytes / sizeof(float); i++) values[i] = (float)(i * 37 % 129) / 64 - 1;
    return values;
}

static convgen_kernel *compile(const char *spec, const char *target, convgen_compiler compiler, convgen_error *error) {
    convgen_options options = {.target = target, .compiler = compiler};
    convgen_layer *layer = convgen_layer_load(spec, error);
    convgen_kernel *kernel = layer ? convgen_compile(layer, &options, error) : NULL;
    convgen_layer_free(layer);
    return kernel;
}

static double compile_seconds(const char *spec, const char *target) {
    double times[COMPILES];
    for (int i = 0; i < COMPILES; i++) {
        double start = now();
        convgen_kernel *kernel = compile(spec, target, CONVGEN_COMPILER_TCC, NULL);
        times[i] = now() - start;
        convgen_kernel_free(kernel);
    }
    return median(times, COMPILES);
}

static void run(const struct race *race, int kernel, int outputs) {
    convgen_run_many(race->kernels[kernel], (const void *const *)race->inputs, race->outputs[outputs], NULL,
                     race->scratch);
}

/* Both write the same output while they are timed, since where a buffer lies can matter as much as the code. */
static double turn(const struct race *race, int kernel, long calls) {
    run(race, kernel, 0);
    double start = now();
    for (long i = 0; i < calls; i++) run(race, kernel, 0);
    return (now() - start) / (double)calls;
}

static void run_race(const struct race *race, int rounds) {
    static double times[KERNELS][MOST_ROUNDS];
    long calls = 1;
    while (turn(race, 0, calls) * (double)calls < 0.002) calls *= 2;
    for (int round = 0; round < rounds; round++)
        for (int kernel = 0; kernel < KERNELS; kernel++) times[kernel][round] = turn(race, kernel, calls);
    printf("%g %g ", median(times[0], rounds), median(times[1], rounds));
}

/* Floats may differ by a thousandth of the largest. */
static bool same_output(const struct race *race, const convgen_layer *layer, int index) {
    const float *first = race->outputs[0][index], *second = race->outputs[1][index];
    size_t bytes = convgen_layer_bytes_at(layer, CONVGEN_OUTPUT, index);
    float largest = 1;
    if (convgen_layer_type_at(layer, CONVGEN_OUTPUT, index) != CONVGEN_FLOAT32)
        return memcmp(race->outputs[0][index], race->outputs[1][index], bytes) == 0;
    for (size_t i = 0; i < bytes / sizeof(float); i++) largest = fabsf(first[i]) > largest ? fabsf(first[i]) : largest;
    for (size_t i = 0; i < bytes / sizeof(float); i++)
        if (!(fabsf(first[i] - second[i]) < 1e-3F * (convgen_steps(race->kernels[0]) ? largest : 1))) return false;
    return true;
}

static bool outputs_agree(const struct race *race, const convgen_layer *layer) {
    for (int i = 0; i < KERNELS; i++) {
        convgen_set_weights(race->kernels[i], race->weights, NULL);
        run(race, i, i);
    }
    for (int i = 0; i < convgen_layer_count(layer, CONVGEN_OUTPUT); i++)
        if (!same_output(race, layer, i)) return false;
    return true;
}

/* A model's own integers may be indices, so they are all 0. */
static bool fill_tensors(const convgen_layer *layer, convgen_tensor kind, void **tensors) {
    for (int i = 0; i < convgen_layer_count(layer, kind); i++) {
        size_t bytes = convgen_layer_bytes_at(layer, kind, i);
        tensors[i] = filled(bytes);
        if (!tensors[i]) return false;
        if (convgen_layer_type_at(layer, kind, i) == CONVGEN_INT32) memset(tensors[i], 0, bytes);
    }
    return true;
}

static bool measure(struct race *race, const convgen_layer *layer, int rounds) {
    race->weights = filled(convgen_layer_bytes(layer, CONVGEN_WEIGHTS));
    race->scratch = filled(convgen_scratch_bytes(race->kernels[0]) + convgen_scratch_bytes(race->kernels[1]));
    bool ok = race->weights && race->scratch && fill_tensors(layer, CONVGEN_INPUT, race->inputs) &&
              fill_tensors(layer, CONVGEN_OUTPUT, race->outputs[0]) &&
              fill_tensors(layer, CONVGEN_OUTPUT, race->outputs[1]) && outputs_agree(race, layer);
    if (ok) run_race(race, rounds);
    for (int i = 0; i < MOST_TENSORS; i++) {
        free(race->inputs[i]);
        for (int kernel = 0; kernel < KERNELS; kernel++) free(race->outputs[kernel][i]);
    }
    free(race->scratch);
    free(race->weights);
    return ok;
}

int main(int argc, char **argv) {
    long rounds = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
    if (rounds < 1 || rounds > MOST_ROUNDS) return 2;
    convgen_error error = {""};
    convgen_layer *layer = convgen_layer_load(argv[1], &error);
    struct race race = {.kernels = {compile(argv[1], argv[2], CONVGEN_COMPILER_TCC, &error)}};
    if (race.kernels[0]) race.kernels[1] = compile(argv[1], argv[2], CONVGEN_COMPILER_CC, &error);
    bool compiled = layer && race.kernels[1], ok = compiled && measure(&race, layer, (int)rounds);
    if (ok) printf("%g\n", compile_seconds(argv[1], argv[2]));
    if (!ok) (void)fprintf(stderr, "%s\n", compiled ? "the two kernels disagree, or memory ran out" : error.message);
    for (int i = 0; i < KERNELS; i++) convgen_kernel_free(race.kernels[i]);
    convgen_layer_free(layer);
    return !ok;
}
