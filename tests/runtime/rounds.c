/* `rounds MODEL COUNT` reads a model from memory, fixes the last size of its input, compiles it, runs it on two threads
 * and frees it all, so many times. It prints the bytes that the process has mapped and resident, after a tenth of the
 * rounds and at the end. */
#include <convgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 20, LEAST_SIZE = 8, SIZES = 7 };

static char file[MOST_BYTES];
static float input[MOST_BYTES], output[MOST_BYTES];

static convgen_kernel *compile(size_t bytes, long round, convgen_error *error) {
    convgen_model *model = convgen_model_read(file, bytes, NULL, NULL, error);
    convgen_tensor_info declared;
    if (convgen_model_input(model, 0, &declared) != 0) return NULL;
    convgen_input shape = {.name = declared.name, .rank = declared.rank};
    for (int i = 0; i < shape.rank; i++)
        shape.sizes[i] = declared.sizes[i] < 0 ? LEAST_SIZE + round % SIZES : declared.sizes[i];
    convgen_layer *layer = convgen_model_layer(model, &(convgen_changes){.inputs = &shape, .input_count = 1}, error);
    convgen_model_free(model);
    convgen_kernel *kernel = layer ? convgen_compile(layer, &(convgen_options){.threads = 2}, error) : NULL;
    convgen_layer_free(layer);
    return kernel;
}

static bool run_round(size_t bytes, long round, convgen_error *error) {
    convgen_kernel *kernel = compile(bytes, round, error);
    convgen_threads *threads = kernel ? convgen_threads_start(2, error) : NULL;
    void *scratch = threads ? malloc(convgen_parallel_scratch_bytes(kernel) + 1) : NULL;
    bool ok = scratch != NULL;
    if (ok) convgen_run_parallel(kernel, (const void *[]){input}, (void *[]){output}, NULL, scratch, threads);
    free(scratch);
    convgen_threads_stop(threads);
    convgen_kernel_free(kernel);
    return ok;
}

static void print_memory(void) {
    char line[128] = "", *rest = line;
    FILE *status = fopen("/proc/self/statm", "r");
    if (!status) return;
    if (fgets(line, sizeof line, status))
        for (int i = 0; i < 2; i++) printf("%ld\n", strtol(rest, &rest, 10) * sysconf(_SC_PAGESIZE));
    (void)fclose(status);
}

int main(int argc, char **argv) {
    FILE *stream = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!stream) return 2;
    size_t bytes = fread(file, 1, sizeof file, stream);
    (void)fclose(stream);
    convgen_error error = {"out of memory"};
    for (long round = 1, count = strtol(argv[2], NULL, 10); round <= count; round++) {
        if (!run_round(bytes, round, &error)) return fprintf(stderr, "%s\n", error.message) != 0;
        if (round == count / 10 || round == count) print_memory();
    }
    return 0;
}
