/* What the page calls. The model takes one picture and gives a score for each class. */
#include "model.h"

#define EXPORT(name) __attribute__((export_name(name)))

static const int shape[] = MODEL_INPUT_SHAPE;
static _Alignas(64) char packed[MODEL_PACKED_BYTES], scratch[MODEL_SCRATCH_BYTES + 1];
static uint8_t pixels[MODEL_INPUT_COUNT];
static float scores[MODEL_OUTPUT_COUNT];

EXPORT("size") int picture_size(int axis) {
    return shape[axis];
}

EXPORT("classes") int class_count(void) {
    return MODEL_OUTPUT_COUNT;
}

EXPORT("pixels") uint8_t *picture(void) {
    return pixels;
}

EXPORT("load") int load(const void *file, size_t bytes) {
    return model_pack(file, bytes, packed);
}

EXPORT("classify") const float *classify(void) {
    model(pixels, packed, scores, scratch);
    return scores;
}
