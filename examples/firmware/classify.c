/* The model is generated with --share-io and --self-test, so this one buffer is all the RAM that it takes. */
#include "classify.h"

#include "model.h"

static _Alignas(MODEL_ALIGNMENT) int8_t arena[MODEL_SCRATCH_BYTES];

int classify_self_test(void) {
    return model_self_test(arena + MODEL_INPUT_OFFSET, arena + MODEL_OUTPUT_OFFSET, arena);
}

int8_t *classify_samples(void) {
    return arena + MODEL_INPUT_OFFSET;
}

int classify(void) {
    int8_t *scores = arena + MODEL_OUTPUT_OFFSET;
    int best = 0;
    model(classify_samples(), scores, arena);
    for (int i = 1; i < MODEL_OUTPUT_COUNT; i++)
        if (scores[i] > scores[best]) best = i;
    return best;
}
