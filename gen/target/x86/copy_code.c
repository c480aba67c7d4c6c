/* The instructions that go from memory to memory, as machine code. AVX2 serves every target for them. */
#include "target/x86/integer_code.h"

static void lower_line(struct assembler *assembler, const struct instruction *copy) {
    int bytes = copy->count * type_bytes(copy->type);
    struct instruction load = source_of_copy(copy);
    if (copy->opcode == V_FILL)
        emit(assembler, X86_LOAD, 0, 0, repeated(assembler, copy->indices[0], type_bytes(copy->type)));
    else
        load_bytes(assembler, &load, copy->type, MAX_LANES);
    if (bytes == 2 * QUAD_BYTES) emit(assembler, X86_STORE, 0, 0, element(assembler, copy, 0));
    for (int done = 0; done < bytes && bytes < 2 * QUAD_BYTES; done += QUAD_BYTES) {
        if (done > 0) emit_with(assembler, X86_EXTRACT_QUAD, 0, 0, in_register(0), 1);
        store_bytes(assembler, copy, 0, done, bytes - done < QUAD_BYTES ? bytes - done : QUAD_BYTES);
    }
}

/* Register 0 holds two lines of a square. */
static void store_two_lines(struct assembler *assembler, const struct instruction *copy, int64_t first) {
    bool is_wide = type_bytes(copy->type) > 1;
    if (is_wide)
        emit(assembler, copy->source.type == TYPE_INT8 ? X86_INT8_TO_INT16 : X86_UINT8_TO_INT16, 0, 0, in_register(0));
    if (copy->zero_point != 0)
        emit(assembler, is_wide ? X86_SUB_INT16 : X86_SUB_INT8, 0, 0,
             repeated(assembler, copy->zero_point, type_bytes(copy->type)));
    emit(assembler, is_wide ? X86_STORE_QUAD : X86_STORE_PAIR, 0, 0,
         element(assembler, copy, first * copy->source.spacing));
    struct x86_operand second = element(assembler, copy, (first + 1) * copy->source.spacing);
    emit_with(assembler, is_wide ? X86_EXTRACT_QUAD : X86_STORE_HIGH_PAIR, 0, 0, second, 1);
}

/* Three rounds of zips, as in templates/target/x86_transpose.c.in. */
static void lower_square(struct assembler *assembler, const struct instruction *copy) {
    struct instruction load = {
        .pointer = copy->source.pointer, .offset = copy->source.offset, .type = copy->source.type};
    for (int i = 0; i < SQUARE; i++) emit(assembler, X86_LOAD_PAIR, i, 0, element(assembler, &load, i * copy->stride));
    for (int i = 0; i < QUAD; i++) emit(assembler, X86_ZIP_LOW_BYTES, i, i, in_register(QUAD + i));
    for (int i = 0; i < QUAD; i++)
        emit(assembler, i % 2 ? X86_ZIP_HIGH_BYTES : X86_ZIP_LOW_BYTES, QUAD + i, i / 2, in_register(i / 2 + 2));
    for (int i = 0; i < QUAD; i++) {
        emit(assembler, i % 2 ? X86_ZIP_HIGH_BYTES : X86_ZIP_LOW_BYTES, 0, QUAD + i / 2, in_register(QUAD + i / 2 + 2));
        store_two_lines(assembler, copy, (int64_t)2 * i);
    }
}

/* The registers of a look-up, which works as templates/target/x86_look_up.c.in does. */
enum { LOW, HIGH, BIT4, BIT5, BIT6, RESULT };

static void shuffle_row(struct assembler *assembler, const char *table, int row, int to, int indices) {
    emit(assembler, X86_BROADCAST_QUAD, to, 0,
         element_operand(&assembler->statement, table, (int64_t)row * QUAD_BYTES, TYPE_UINT8));
    emit(assembler, X86_SHUFFLE_BYTES, to, to, in_register(indices));
}

/* Chooses among the rows from `first` on, by this bit and the lower ones. It overwrites the registers after `to`. */
static void choose_row(struct assembler *assembler, const char *table, int first, int bit, int to) {
    if (bit < BIT4) {
        shuffle_row(assembler, table, first, to, LOW);
        shuffle_row(assembler, table, first + SQUARE, to + 1, HIGH);
        emit(assembler, X86_XOR, to, to, in_register(to + 1));
        return;
    }
    choose_row(assembler, table, first, bit - 1, to);
    choose_row(assembler, table, first + (1 << (bit - BIT4)), bit - 1, to + 1);
    emit_with(assembler, X86_BLEND_BYTES, to, to, in_register(to + 1), bit << 4);
}

static void lower_look_up(struct assembler *assembler, const struct instruction *look_up) {
    struct instruction from = {
        .pointer = look_up->source.pointer, .offset = look_up->source.offset, .type = TYPE_UINT8};
    emit(assembler, X86_LOAD_QUAD, LOW, 0, element(assembler, &from, 0));
    emit_with(assembler, X86_INSERT_QUAD, LOW, LOW, element(assembler, &from, look_up->count - QUAD_BYTES), 1);
    emit(assembler, X86_XOR, HIGH, LOW, repeated(assembler, INT8_MIN, 1));
    for (int bit = BIT4; bit <= BIT6; bit++)
        emit_with(assembler, X86_SHIFT_LEFT, 0, bit, in_register(LOW), RESULT - bit);
    choose_row(assembler, look_up->table, 0, BIT6, RESULT);
    emit(assembler, X86_STORE_QUAD, RESULT, 0, element(assembler, look_up, 0));
    emit_with(assembler, X86_EXTRACT_QUAD, RESULT, 0, element(assembler, look_up, look_up->count - QUAD_BYTES), 1);
}

void lower_copy(struct assembler *assembler, const struct instruction *copy) {
    bool avx512 = assembler->statement.avx512;
    assembler->statement.avx512 = false;
    if (copy->opcode == V_LOOK_UP)
        lower_look_up(assembler, copy);
    else
        (copy->opcode == V_COPY_SQUARE ? lower_square : lower_line)(assembler, copy);
    assembler->statement.avx512 = avx512;
}
