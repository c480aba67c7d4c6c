/* A host from outside the project. Built as a program it has main; as a plugin, loader.c calls the same function.
 * It prints the compiler that it got, and defines names that the library also has inside. */
#include <convgen.h>
#include <stdio.h>

int load, line, tcc_new;

int main(void) {
    convgen_error error;
    convgen_layer *layer =
        convgen_layer_parse("{\"op\": \"conv\", \"input\": [1, 1, 3], \"weights\": [[[10, 1]]]}", &error);
    convgen_kernel *kernel = layer ? convgen_compile(layer, NULL, &error) : NULL;
    convgen_layer_free(layer);
    if (!kernel) {
        puts(error.message);
        return 1;
    }
    float input[] = {1, 2, 3}, output[2] = {0};
    if (convgen_scratch_bytes(kernel) == 0) convgen_run(kernel, input, output, NULL);
    printf("%s %g %g\n", convgen_kernel_compiler(kernel) == CONVGEN_COMPILER_TCC ? "tcc" : "cc", output[0], output[1]);
    convgen_kernel_free(kernel);
    return 0;
}
