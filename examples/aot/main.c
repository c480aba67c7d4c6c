/* Smooths a step with the kernel that the build generates from smooth.json and weights.npy. */
#include "smooth.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    const float input[SMOOTH_INPUT_COUNT] = {0, 0, 0, 0, 8, 8, 8, 8};
    float output[SMOOTH_OUTPUT_COUNT];
    void *scratch = malloc(SMOOTH_SCRATCH_BYTES + 1); /* malloc(0) may fail */
    if (!scratch) return 1;
    smooth(input, output, scratch);
    free(scratch);
    for (int i = 0; i < SMOOTH_OUTPUT_COUNT; i++) printf("%g%c", output[i], i + 1 < SMOOTH_OUTPUT_COUNT ? ' ' : '\n');
    return 0;
}
