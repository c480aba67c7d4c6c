/* `sharpen in.ppm out.ppm` sharpens a binary PPM or PGM image with a kernel that is compiled for its size.
 * Most image programs can save those, as in `magick photo.jpg in.ppm`. */
#include <convgen.h>
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

struct image {
    long width, height, channels, brightest;
    float *values;
};

static size_t count_of(const struct image *image) {
    return (size_t)image->width * (size_t)image->height * (size_t)image->channels;
}

/* Skips blanks and comments, and eats the one blank after the number. 0 if there is none, or it is absurd. */
static long read_number(FILE *file) {
    int c = fgetc(file);
    for (bool in_comment = false; c != EOF && (in_comment || c == '#' || isspace(c)); c = fgetc(file))
        in_comment = c == '#' || (in_comment && c != '\n');
    long number = 0;
    for (; isdigit(c) && number < 100000; c = fgetc(file)) number = 10 * number + c - '0';
    return isspace(c) ? number : 0;
}

static bool read_image(FILE *file, struct image *image) {
    int kind = fgetc(file) == 'P' ? fgetc(file) : 0;
    image->channels = kind == '6' ? 3 : kind == '5';
    image->width = read_number(file);
    image->height = read_number(file);
    image->brightest = read_number(file);
    size_t count = count_of(image);
    if (count == 0 || image->brightest == 0 || image->brightest > 255) return false;
    image->values = calloc(count, sizeof(float));
    for (size_t i = 0; image->values && i < count && !feof(file); i++) image->values[i] = (float)fgetc(file);
    return image->values && !feof(file) && !ferror(file);
}

static bool write_image(const char *path, const struct image *image, const float *values) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    (void)fprintf(file, "P%d\n%ld %ld\n%ld\n", image->channels == 3 ? 6 : 5, image->width, image->height,
                  image->brightest);
    for (size_t i = 0; i < count_of(image); i++) (void)fputc((int)values[i], file);
    bool ok = !ferror(file);
    return fclose(file) == 0 && ok;
}

static convgen_kernel *compile_filter(const struct image *image, convgen_error *error) {
    char spec[320];
    (void)snprintf(spec, sizeof spec,
                   "{\"op\": \"depthwise_conv\", \"layout\": \"NHWC\", \"input\": [1, %ld, %ld, %ld], \"kernel\": 3,"
                   " \"padding\": \"same\", \"padding_mode\": \"replicate\","
                   " \"activation\": {\"type\": \"clip\", \"min\": 0, \"max\": %ld}}",
                   image->height, image->width, image->channels, image->brightest);
    convgen_layer *layer = convgen_layer_parse(spec, error);
    convgen_kernel *kernel = layer ? convgen_compile(layer, NULL, error) : NULL;
    convgen_layer_free(layer);

    static const float taps[9] = {0, -1, 0, -1, 5, -1, 0, -1, 0};
    float weights[3 * 9]; /* the same taps for each channel */
    for (int i = 0; i < 3 * 9; i++) weights[i] = taps[i % 9];
    if (kernel) convgen_set_weights(kernel, weights, NULL);
    return kernel;
}

static bool sharpen(const struct image *image, const char *path) {
    convgen_error error;
    convgen_kernel *kernel = compile_filter(image, &error);
    if (!kernel) {
        (void)fprintf(stderr, "%s\n", error.message);
        return false;
    }
    float *output = calloc(count_of(image), sizeof(float));
    void *scratch = malloc(convgen_scratch_bytes(kernel) + 1); /* malloc(0) may fail */
    if (output && scratch) convgen_run(kernel, image->values, output, scratch);
    bool ok = output && scratch && write_image(path, image, output);
    if (ok)
        printf("sharpened %ldx%ld pixels on %s\n", image->width, image->height, convgen_kernel_target(kernel));
    else
        perror(path);
    free(scratch);
    free(output);
    convgen_kernel_free(kernel);
    return ok;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        (void)fputs("Usage: sharpen in.ppm out.ppm\n", stderr);
        return 2;
    }
    FILE *file = fopen(argv[1], "rb");
    if (!file) {
        perror(argv[1]);
        return 1;
    }
    struct image image = {0};
    bool ok = read_image(file, &image);
    (void)fclose(file);
    if (!ok) (void)fprintf(stderr, "%s: not a whole binary PPM or PGM image with 8 bits a sample\n", argv[1]);
    ok = ok && sharpen(&image, argv[2]);
    free(image.values);
    return !ok;
}
