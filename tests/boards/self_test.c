/* Runs the self-test of a network that was generated with --share-io. */
#include "layer.h"

static _Alignas(LAYER_ALIGNMENT) char scratch[LAYER_SCRATCH_BYTES];

int main(void) {
    return !layer_self_test((void *)(scratch + LAYER_INPUT_OFFSET), (void *)(scratch + LAYER_OUTPUT_OFFSET), scratch);
}
