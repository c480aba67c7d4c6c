/* Runs a conformance case's kernel on a board, both whole and in parts, and fails unless the two agree. */
#include "../tests/boards/files.h"
#include "layer.h"

#define BUFFER(name, bytes) static char name[(bytes) + 1] __attribute__((aligned(LAYER_ALIGNMENT)))

BUFFER(input, LAYER_INPUT_BYTES);
BUFFER(whole, LAYER_OUTPUT_BYTES);
BUFFER(scratch, LAYER_SCRATCH_BYTES);

static bool load(const char *path, void *bytes, size_t count) {
    intptr_t file = open_file(path, TO_READ);
    return file >= 0 && transfer(SYS_READ, file, bytes, count);
}

#ifdef PACKS
BUFFER(weights, LAYER_WEIGHTS_BYTES);
BUFFER(packed, LAYER_PACKED_BYTES);
BUFFER(bias, 1 << 14);
#define TENSORS (void *)input, packed, (void *)whole
#else
#define TENSORS (void *)input, (void *)whole
#endif

static uint32_t checksum(void) {
    uint32_t sum = 0;
    for (size_t i = 0; i < LAYER_OUTPUT_BYTES; i++) sum = sum * 31 + (unsigned char)whole[i];
    return sum;
}

int main(void) {
    static const int32_t shape[] = LAYER_OUTPUT_SHAPE;
    if (!load("input.bin", input, LAYER_INPUT_BYTES)) return 1;
#ifdef PACKS
    if (!load("weights.bin", weights, LAYER_WEIGHTS_BYTES)) return 1;
    (void)load("bias.bin", bias, sizeof bias); /* it is shorter than that, or absent and so zeros */
    layer_pack((void *)weights, (void *)bias, packed);
#endif
    layer(TENSORS, scratch);
    uint32_t expected = checksum();
    __builtin_memset(whole, 0xFF, sizeof whole);
    for (int part = 2; part >= 0; part--) layer_part(TENSORS, scratch, part, 3);
    for (size_t i = 0; i < sizeof shape / sizeof *shape; i++) {
        board_print(i ? "," : "[");
        board_print_number(shape[i]);
    }
    board_print("]\n");
    return checksum() != expected || !transfer(SYS_WRITE, open_file("output.bin", TO_WRITE), whole, LAYER_OUTPUT_BYTES);
}
