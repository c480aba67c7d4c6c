/* Runs a network with one input and one output, from input.bin to output.bin. */
#include "files.h"
#include "layer.h"

static _Alignas(LAYER_ALIGNMENT) char input[LAYER_INPUT_BYTES], output[LAYER_OUTPUT_BYTES];
static _Alignas(LAYER_ALIGNMENT) char scratch[LAYER_SCRATCH_BYTES + 1];

int main(void) {
    if (!transfer(SYS_READ, open_file("input.bin", TO_READ), input, sizeof input)) return 1;
    layer((const void *)input, (void *)output, scratch);
    return !transfer(SYS_WRITE, open_file("output.bin", TO_WRITE), output, sizeof output);
}
