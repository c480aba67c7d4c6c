/* Names what is in a photograph: `classify labels.txt photo.ppm`. */
#include "resnet18.h"

#include <stdio.h>
#include <string.h>

enum { CLASSES = RESNET18_OUTPUT_COUNT, SHOWN = 3 };

static _Alignas(64) char scratch[RESNET18_SCRATCH_BYTES + 1];
static uint8_t pixels[RESNET18_INPUT_COUNT];
static float probabilities[CLASSES];
static char labels[CLASSES][160];

static int read_labels(const char *path) {
    FILE *file = fopen(path, "r");
    int count = 0;
    while (file && count < CLASSES && fgets(labels[count], sizeof labels[count], file)) count++;
    return file && fclose(file) == 0 && count == CLASSES;
}

static int read_photo(const char *path) {
    static const char wanted[] = "P6\n224 224\n255\n";
    char head[sizeof wanted] = "";
    FILE *file = fopen(path, "rb");
    int is_whole = file && fread(head, sizeof head - 1, 1, file) && fread(pixels, sizeof pixels, 1, file);
    return file && fclose(file) == 0 && is_whole && strcmp(head, wanted) == 0;
}

int main(int argc, char **argv) {
    if (argc != 3 || !read_labels(argv[1]) || !read_photo(argv[2])) {
        (void)fputs("Give the labels, and a binary PPM of 224x224 pixels.\n", stderr);
        return 1;
    }
    resnet18(pixels, probabilities, scratch);
    for (int shown = 0; shown < SHOWN; shown++) {
        int best = 0;
        for (int i = 0; i < CLASSES; i++) best = probabilities[i] > probabilities[best] ? i : best;
        printf("%4.1f%%  %s", 100.0 * probabilities[best], labels[best]);
        probabilities[best] = -1;
    }
    return 0;
}
