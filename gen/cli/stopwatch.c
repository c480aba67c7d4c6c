#include "cli/stopwatch.h"

#include "base/arith.h"
#include "handles.h"

#include <stdlib.h>
#include <time.h>

static const double TURN_SECONDS = 0.002;

double now(void) {
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The values have no period, so that a kernel which reads the wrong ones gives another result. */
static void *sample(const convgen_layer *layer, convgen_tensor tensor, int index) {
    enum type type = describe_tensor(layer, tensor, index).type;
    int64_t bytes = (int64_t)convgen_layer_bytes_at(layer, tensor, index);
    void *values = aligned_alloc(CACHE_LINE, (size_t)round_up(bytes + 1, CACHE_LINE));
    uint32_t state = (uint32_t)tensor;
    for (int64_t i = 0; values && i < bytes / type_bytes(type); i++) {
        state = state * 1664525U + 1013904223U;
        int32_t byte = (int32_t)(state >> 24) + (type == TYPE_UINT8 ? 0 : INT8_MIN);
        set_element(values, type, i, type == TYPE_FLOAT32 ? (double)(state >> 16) / (1 << 15) - 1 : byte);
    }
    return values;
}

bool make_samples(const convgen_layer *layer, struct samples *samples, convgen_error *error) {
    *samples = (struct samples){.weights = sample(layer, CONVGEN_WEIGHTS, 0), .bias = sample(layer, CONVGEN_BIAS, 0)};
    bool ok = samples->weights && samples->bias;
    for (convgen_tensor kind = CONVGEN_INPUT; kind <= CONVGEN_OUTPUT; kind++) {
        void **tensors = kind == CONVGEN_INPUT ? samples->io.inputs : samples->io.outputs;
        for (int i = 0; ok && i < convgen_layer_count(layer, kind); i++) {
            tensors[i] = sample(layer, kind, i);
            ok = tensors[i] != NULL;
        }
    }
    return ok || OUT_OF_MEMORY(error);
}

void free_samples(struct samples *samples) {
    for (int i = 0; i < MAX_IO; i++) {
        free(samples->io.inputs[i]);
        free(samples->io.outputs[i]);
    }
    free(samples->weights);
    free(samples->bias);
}

double seconds_per_call(struct runner *runner, int64_t calls) {
    double start = now();
    run_calls(runner, calls);
    return (now() - start) / (double)calls;
}

int64_t calls_per_turn(struct runner *runner) {
    int64_t calls = 1;
    run_calls(runner, 1);
    while (seconds_per_call(runner, calls) * (double)calls < TURN_SECONDS) calls *= 2;
    return calls;
}

static int compare_values(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare_values);
    return values[count / 2];
}
