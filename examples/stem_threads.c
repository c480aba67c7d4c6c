/* Spreads the kernel made from stem.json over POSIX threads with stem_part, and checks that against one whole call. */
#include "stem.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 4 };

static float input[STEM_INPUT_COUNT], weights[STEM_WEIGHTS_COUNT];
static float output[STEM_OUTPUT_COUNT], expected[STEM_OUTPUT_COUNT];
static _Alignas(STEM_ALIGNMENT) char packed[STEM_PACKED_BYTES];

static struct share {
    pthread_t thread;
    int part;
    _Alignas(STEM_ALIGNMENT) char scratch[STEM_SCRATCH_BYTES + 1]; /* an array cannot be empty */
} shares[THREADS];

static void *compute(void *context) {
    struct share *share = context;
    stem_part(input, packed, output, share->scratch, share->part, THREADS);
    return NULL;
}

int main(void) {
    for (int i = 0; i < STEM_INPUT_COUNT; i++) input[i] = (float)(i % 7);
    for (int i = 0; i < STEM_WEIGHTS_COUNT; i++) weights[i] = (float)(i % 5 - 1);
    stem_pack(weights, NULL, packed);
    stem(input, packed, expected, shares[0].scratch);

    for (int part = 0; part < THREADS; part++) {
        shares[part].part = part;
        if (pthread_create(&shares[part].thread, NULL, compute, &shares[part]) != 0) return 1;
    }
    for (int part = 0; part < THREADS; part++) pthread_join(shares[part].thread, NULL);

    int wrong = 0;
    for (int i = 0; i < STEM_OUTPUT_COUNT; i++) wrong += output[i] != expected[i];
    printf("%d threads: %d of %d outputs differ from one call's\n", THREADS, wrong, STEM_OUTPUT_COUNT);
    return wrong > 0;
}
