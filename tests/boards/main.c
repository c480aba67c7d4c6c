/* Runs each kernel whole and in parts, on what tensors.bin holds, and writes both results to outputs.bin. */
#include "files.h"
#include "kernels.h"

#ifdef __arm__
#define ARENA_BYTES (3900 << 10)
#else
#define ARENA_BYTES (256 << 20)
#endif

enum { ALIGNMENT = 16, FENCE_BYTES = 32, PARTS = 3 };

static unsigned char arena[ARENA_BYTES] __attribute__((aligned(ALIGNMENT)));
static size_t used;

/* A buffer of bytes is put at an odd address. NULL if it is empty, or if there is no room. */
static unsigned char *take(size_t bytes, size_t alignment) {
    size_t start = (used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + alignment % ALIGNMENT;
    used = start + bytes + FENCE_BYTES;
    if (bytes == 0 || used > ARENA_BYTES) return NULL;
    __builtin_memset(&arena[start], 0xFF, bytes + FENCE_BYTES);
    return &arena[start];
}

static bool has_whole_fence(const unsigned char *buffer, size_t bytes) {
    for (size_t i = 0; buffer && i < FENCE_BYTES; i++)
        if (buffer[bytes + i] != 0xFF) return false;
    return true;
}

static void call(const struct kernel *kernel, void *input, void *packed, void *output, void *scratch, int parts) {
    if (!parts && packed) ((void (*)(void *, void *, void *, void *))kernel->whole)(input, packed, output, scratch);
    if (!parts && !packed) ((void (*)(void *, void *, void *))kernel->whole)(input, output, scratch);
    for (int i = parts - 1; i >= 0 && packed; i--)
        ((void (*)(void *, void *, void *, void *, int, int))kernel->part)(input, packed, output, scratch, i, parts);
    for (int i = parts - 1; i >= 0 && !packed; i--)
        ((void (*)(void *, void *, void *, int, int))kernel->part)(input, output, scratch, i, parts);
}

static size_t least_alignment(size_t bytes) {
    return bytes % 4 ? 1 : 4;
}

static const char *try_kernel(const struct kernel *kernel, intptr_t tensors, intptr_t outputs) {
    used = 0;
    unsigned char *input = take(kernel->input, least_alignment(kernel->input));
    unsigned char *output = take(kernel->output, least_alignment(kernel->output));
    unsigned char *weights = take(kernel->weights, least_alignment(kernel->weights)), *bias = take(kernel->bias, 4);
    unsigned char *packed = take(kernel->packed, ALIGNMENT), *scratch = take(kernel->scratch, ALIGNMENT);
    if (used > ARENA_BYTES) return "the tensors do not fit the board";
    if (!transfer(SYS_READ, tensors, input, kernel->input) || !transfer(SYS_READ, tensors, weights, kernel->weights) ||
        !transfer(SYS_READ, tensors, bias, kernel->bias))
        return "cannot read the tensors";
    if (packed) ((void (*)(void *, void *, void *))kernel->pack)(weights, bias, packed);
    for (int parts = 0; parts <= PARTS; parts += PARTS) {
        __builtin_memset(output, parts, kernel->output);
        call(kernel, input, packed, output, scratch, parts);
        if (!has_whole_fence(output, kernel->output) || !has_whole_fence(scratch, kernel->scratch) ||
            !has_whole_fence(packed, kernel->packed))
            return "the kernel wrote past a buffer";
        if (!transfer(SYS_WRITE, outputs, output, kernel->output)) return "cannot write the output";
    }
    return NULL;
}

int main(void) {
    intptr_t tensors = open_file("tensors.bin", TO_READ), outputs = open_file("outputs.bin", TO_WRITE);
    const char *fault = NULL;
    for (const struct kernel *kernel = kernels; kernel->whole && !fault; kernel++)
        fault = try_kernel(kernel, tensors, outputs);
    if (fault) board_print(fault);
    return fault != NULL;
}
