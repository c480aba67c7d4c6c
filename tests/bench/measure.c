/* Runs a baked kernel once on a Cortex-M board, and prints how much stack that took. */
#include "../boards/files.h"
#include "layer.h"

enum { PAINTED_WORDS = 4096, PAINT = 0x5AC3A53C };

static _Alignas(LAYER_ALIGNMENT) int8_t input[LAYER_INPUT_COUNT], output[LAYER_OUTPUT_COUNT];
static _Alignas(LAYER_ALIGNMENT) char scratch[LAYER_SCRATCH_BYTES + 1];

int main(void) {
    if (!transfer(SYS_READ, open_file("input.bin", TO_READ), input, sizeof input)) return 1;
    volatile uint32_t *top = NULL;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int i = 1; i <= PAINTED_WORDS; i++) top[-i] = PAINT;
    layer(input, output, scratch);
    int used = PAINTED_WORDS;
    while (used > 0 && top[-used] == PAINT) used--;
    board_print_number(4 * used);
    return !transfer(SYS_WRITE, open_file("output.bin", TO_WRITE), output, sizeof output);
}
