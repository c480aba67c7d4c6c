/* A block as AArch64 machine code, and its instructions that go from memory to memory. */
#include "target/arm/machine_code.h"

#include "target/arm/assembler.h"

static void lower_copy(struct a64_assembler *assembler, const struct instruction *copy) {
    struct lane_range range = {0, copy->count, type_bytes(copy->type)};
    struct instruction store = *copy, load = source_of_copy(copy);
    store.stride = 1;
    if (range.count * range.lane_bytes > A64_VECTOR_BYTES) cannot_print(assembler->subroutine.block, copy);
    if (copy->opcode == V_FILL)
        load_repeated(assembler, A64_SPARE, copy->indices[0], range.lane_bytes);
    else
        load_lane_range(assembler, A64_SPARE, &load, range);
    store_lane_range(assembler, A64_SPARE, &store, range);
}

/* As templates/target/neon_look_up.c.in does it, on the first and the last 16 bytes. */
static void lower_look_up(struct a64_assembler *assembler, const struct instruction *look_up) {
    enum { ENTRIES = 0, INDICES = QUAD, RESULTS = INDICES + 2, QUARTER = QUAD * A64_VECTOR_BYTES };
    const int starts[] = {0, look_up->count - A64_VECTOR_BYTES};
    struct instruction store = *look_up;
    store.stride = 1;
    for (int i = 0; i < 2; i++)
        load_bytes_at(assembler, INDICES + i, look_up->source.pointer, look_up->source.offset + starts[i],
                      A64_VECTOR_BYTES);
    load_repeated(assembler, A64_SPARE, QUARTER, 1);
    for (int first = 0; first < BYTE_VALUES; first += QUARTER) {
        for (int i = 0; i < QUAD; i++)
            load_bytes_at(assembler, ENTRIES + i, look_up->table, first + i * A64_VECTOR_BYTES, A64_VECTOR_BYTES);
        for (int i = 0; i < 2; i++) {
            a64_emit(assembler, A64_TBX_4, RESULTS + i, ENTRIES, INDICES + i);
            a64_emit(assembler, A64_SUB_8, INDICES + i, INDICES + i, A64_SPARE);
        }
    }
    for (int i = 0; i < 2; i++)
        store_lane_range(assembler, RESULTS + i, &store, (struct lane_range){starts[i], A64_VECTOR_BYTES, 1});
}

void print_a64_code(struct text *out, const struct block *block, const struct vector_mode *mode) {
    struct a64_assembler assembler = {.subroutine = {.out = out, .block = block}, .mode = mode};
    if (computes_integers(mode)) a64_place_integers(&assembler);
    for (const struct instruction *at = block->instructions; at < block->instructions + block->count; at++) {
        if (block->unprinted->is_found) break;
        if (at->opcode == V_COPY || at->opcode == V_FILL)
            lower_copy(&assembler, at);
        else if (at->opcode == V_LOOK_UP)
            lower_look_up(&assembler, at);
        else
            (computes_integers(mode) ? a64_lower_integers : a64_lower_floats)(&assembler, at);
    }
    end_subroutine(&assembler.subroutine);
}
