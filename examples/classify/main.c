/* Names what is in a photograph: `classify resnet18.weights labels.txt photo.ppm`. */
#include "resnet18.h"

#include <stdio.h>
#include <string.h>

enum { SIDE = 224, PIXELS = SIDE * SIDE, CLASSES = RESNET18_OUTPUT_COUNT, SHOWN = 3 };

static _Alignas(64) char weights[RESNET18_PACKED_BYTES], scratch[RESNET18_SCRATCH_BYTES];
static float input[RESNET18_INPUT_COUNT], probabilities[CLASSES];
static char labels[CLASSES][160];

static int read_weights(const char *path) {
    FILE *file = fopen(path, "rb");
    size_t bytes = file ? fread(weights, 1, sizeof weights, file) : 0;
    return file && fclose(file) == 0 && resnet18_check(weights, bytes);
}

static int read_labels(const char *path) {
    FILE *file = fopen(path, "r");
    int count = 0;
    while (file && count < CLASSES && fgets(labels[count], sizeof labels[count], file)) count++;
    return file && fclose(file) == 0 && count == CLASSES;
}

/* The network takes a plane for each colour, less ImageNet's mean and divided by its deviation. */
static int read_photo(const char *path) {
    static const char head[] = "P6\n224 224\n255\n";
    static const float means[] = {0.485F, 0.456F, 0.406F}, deviations[] = {0.229F, 0.224F, 0.225F};
    static unsigned char bytes[sizeof head - 1 + RESNET18_INPUT_COUNT];
    FILE *file = fopen(path, "rb");
    size_t count = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    for (int i = 0; i < RESNET18_INPUT_COUNT; i++)
        input[i % 3 * PIXELS + i / 3] = ((float)bytes[sizeof head - 1 + i] / 255 - means[i % 3]) / deviations[i % 3];
    return file && fclose(file) == 0 && count == sizeof bytes && memcmp(bytes, head, sizeof head - 1) == 0;
}

int main(int argc, char **argv) {
    if (argc != 4 || !read_weights(argv[1]) || !read_labels(argv[2]) || !read_photo(argv[3])) {
        (void)fputs("Give this code's weights file, its labels, and a binary PPM of 224x224 pixels.\n", stderr);
        return 1;
    }
    resnet18(input, weights, probabilities, scratch);
    for (int shown = 0; shown < SHOWN; shown++) {
        int best = 0;
        for (int i = 0; i < CLASSES; i++) best = probabilities[i] > probabilities[best] ? i : best;
        printf("%4.1f%%  %s", 100.0 * probabilities[best], labels[best]);
        probabilities[best] = -1;
    }
    return 0;
}
