/* The benchmark's inner loops, in C because some layers take nanoseconds. */
#include <stdint.h>
#include <time.h>

/* Every contestant takes up to four pointers, and the calling conventions let it ignore the rest. */
typedef void contestant(void *, void *, void *, void *);

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double seconds_per_call(contestant *run, void *const arguments[4], int64_t calls) {
    double start = now();
    for (int64_t i = 0; i < calls; i++) run(arguments[0], arguments[1], arguments[2], arguments[3]);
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
