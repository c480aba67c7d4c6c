/* The benchmark's inner loops, in C because some layers take nanoseconds. */
#include <stdint.h>
#include <time.h>

/* Every contestant takes up to eight pointers or counts, and the calling conventions let it ignore the rest. */
typedef void contestant(void *, void *, void *, void *, void *, void *, void *, void *);

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double seconds_per_call(contestant *run, void *const with[8], int64_t calls) {
    double start = now();
    for (int64_t i = 0; i < calls; i++) run(with[0], with[1], with[2], with[3], with[4], with[5], with[6], with[7]);
    return (now() - start) / (double)calls;
}

#if defined(__AVX512F__)
enum { LANES = 16 };
#elif defined(__AVX__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

enum { CHAINS = 12, STEPS = 4096 };

typedef float vector __attribute__((vector_size(LANES * sizeof(float))));

const int64_t peak_multiply_adds = (int64_t)LANES * CHAINS * STEPS;

/* Independent multiply-adds on registers alone. `values` is read and written so that none can be left out. */
void peak(float values[CHAINS]) {
    vector sums[CHAINS], half = (vector){0} + 0.5F;
    for (int i = 0; i < CHAINS; i++) sums[i] = half + values[i];
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 12
        for (int i = 0; i < CHAINS; i++) sums[i] = sums[i] * half + half;
    }
    for (int i = 0; i < CHAINS; i++) values[i] = sums[i][0] + sums[i][LANES - 1];
}

static vector sum_of(const vector *values, int64_t count) {
    vector sums[4] = {{0}};
    for (int64_t i = 0; i + 4 <= count; i += 4) {
#pragma GCC unroll 4
        for (int j = 0; j < 4; j++) sums[j] += values[i + j];
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* The least memory traffic that a layer can have: each tensor once, front to back, from whichever cache it fits. */
void stream(const vector *input, int64_t inputs, const vector *weights, int64_t weight_count, vector *output,
            int64_t outputs) {
    vector sum = sum_of(input, inputs / LANES) + sum_of(weights, weight_count / LANES);
    for (int64_t i = 0; i < outputs / LANES; i++) output[i] = sum;
}
