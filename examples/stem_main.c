/* Runs the kernel made from stem.json. With all inputs and weights at 1, an output counts the taps that met the image,
 * which shows where TensorFlow's "same" padding went: below and to the right. */
#include "stem.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const int shape[] = STEM_OUTPUT_SHAPE;
static float input[STEM_INPUT_COUNT], weights[STEM_WEIGHTS_COUNT], output[STEM_OUTPUT_COUNT];

static double at(int row, int column) {
    int index = (row * shape[2] + column) * shape[3];
    return output[index];
}

static void run(void *packed, void *scratch) {
    enum { CALLS = 200 };
    for (int i = 0; i < STEM_INPUT_COUNT; i++) input[i] = 1;
    for (int i = 0; i < STEM_WEIGHTS_COUNT; i++) weights[i] = 1;
    stem_pack(weights, NULL, packed);

    clock_t start = clock();
    for (int call = 0; call < CALLS; call++) stem(input, packed, output, scratch);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC / CALLS;

    int bottom = shape[1] - 1, right = shape[2] - 1;
    printf("taps at the corners of the %dx%d output:\n", shape[1], shape[2]);
    printf("  %g .. %g\n  %g .. %g\n", at(0, 0), at(0, right), at(bottom, 0), at(bottom, right));
    printf("%.2f ms per call\n", seconds * 1e3);
}

int main(void) {
    void *packed = malloc(STEM_PACKED_BYTES), *scratch = malloc(STEM_SCRATCH_BYTES + 1); /* malloc(0) may fail */
    int ready = packed && scratch && stem_supported();
    if (ready)
        run(packed, scratch);
    else
        (void)fputs("out of memory, or the kernel was generated for another CPU\n", stderr);
    free(scratch);
    free(packed);
    return !ready;
}
