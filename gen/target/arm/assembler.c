/* Loads, stores and constants, in lanes of any width. */
#include "target/arm/assembler.h"

#include "target/pool.h"

void a64_emit_lane(struct a64_assembler *assembler, enum a64_form form, int d, int n, int m, int lane) {
    assembler->contents[d] = A64_ANYTHING;
    add_word(&assembler->subroutine, (struct a64_instruction){form, d, n, m, lane});
}

void a64_emit(struct a64_assembler *assembler, enum a64_form form, int d, int n, int m) {
    a64_emit_lane(assembler, form, d, n, m, 0);
}

static void transfer(struct a64_assembler *assembler, enum a64_form form, int reg, struct a64_address address) {
    add_word(&assembler->subroutine, (struct a64_instruction){form, reg, address.base, 0, address.displacement});
}

/* The forms for lanes of 1, 2 and 4 bytes follow each other. */
static enum a64_form sized(enum a64_form for_bytes, int lane_bytes) {
    return (enum a64_form)((int)for_bytes + lane_bytes / 2);
}

void load_bytes_at(struct a64_assembler *assembler, int to, const char *pointer, int64_t bytes_on, int bytes) {
    enum a64_form form = bytes == A64_VECTOR_BYTES ? A64_LOAD_16 : bytes == 8 ? A64_LOAD_8 : A64_LOAD_4;
    transfer(assembler, form, to, address_for(&assembler->subroutine, form, pointer, bytes_on));
    assembler->contents[to] = A64_ANYTHING;
}

void load_words(struct a64_assembler *assembler, int to, const void *words) {
    size_t offset = pool_offset(assembler->subroutine.block->pool, words, QUAD);
    load_bytes_at(assembler, to, NULL, (int64_t)offset, A64_VECTOR_BYTES);
}

/* Activations ask for the same constant for every sum. */
void load_repeated(struct a64_assembler *assembler, int to, int32_t value, int lane_bytes) {
    uint32_t word = repeated_in_word(value, lane_bytes);
    if (assembler->contents[to] == A64_CONSTANT && assembler->constants[to] == word) return;
    if (word == 0)
        a64_emit(assembler, A64_ZERO, to, 0, 0);
    else
        load_words(assembler, to, (const uint32_t[]){word, word, word, word});
    assembler->contents[to] = A64_CONSTANT;
    assembler->constants[to] = word;
}

/* It goes to a general register, less its zero point. */
static void load_element(struct a64_assembler *assembler, const struct instruction *load, int64_t index) {
    int bytes = type_bytes(load->type);
    enum a64_form form = bytes == 4 ? A64_LDR : bytes == 2 ? A64_LDRSH : load->type == TYPE_INT8 ? A64_LDRSB : A64_LDRB;
    transfer(assembler, form, A64_ELEMENT,
             address_for(&assembler->subroutine, form, load->pointer, (load->offset + index) * bytes));
    add_number(&assembler->subroutine, A64_ELEMENT, A64_ELEMENT, -load->zero_point);
}

void insert_lane(struct a64_assembler *assembler, int to, const struct instruction *load, int lane,
                 struct lane_range range) {
    load_element(assembler, load, lane_index(load, range.first + lane));
    a64_emit_lane(assembler, sized(A64_INS_8, range.lane_bytes), to, A64_ELEMENT, 0, lane);
}

/* How many lanes from the first on one load can fill: they lie side by side, in 4, 8 or 16 bytes. */
static int leading_lanes(const struct instruction *load, struct lane_range range) {
    int count = 0, size = type_bytes(load->type);
    while (count < range.count && has_lane(load->mask, range.first + count) &&
           lane_index(load, range.first + count) == lane_index(load, range.first) + count)
        count++;
    for (int bytes = A64_VECTOR_BYTES; bytes >= 4; bytes /= 2)
        if (count * size >= bytes) return bytes / size;
    return 0;
}

static void widen(struct a64_assembler *assembler, int reg, enum type type, int lane_bytes) {
    if (type_bytes(type) == 1 && lane_bytes > 1)
        a64_emit(assembler, type == TYPE_INT8 ? A64_SXTL_8 : A64_UXTL_8, reg, reg, 0);
    if (type_bytes(type) < 4 && lane_bytes == 4) a64_emit(assembler, A64_SXTL_16, reg, reg, 0);
}

/* A lane that is left out must stay 0, so a zero point is taken off the whole vector only if that has them all. */
void load_lane_range(struct a64_assembler *assembler, int to, const struct instruction *load, struct lane_range range) {
    if (load->opcode == V_BROADCAST) {
        load_element(assembler, load, 0);
        a64_emit(assembler, sized(A64_DUP_8, range.lane_bytes), to, A64_ELEMENT, 0);
        return;
    }
    int size = type_bytes(load->type), leading = leading_lanes(load, range);
    if (load->zero_point && leading < range.count) leading = 0;
    if (leading == 0) {
        a64_emit(assembler, A64_ZERO, to, 0, 0);
    } else {
        load_bytes_at(assembler, to, load->pointer, (load->offset + lane_index(load, range.first)) * size,
                      leading * size);
        widen(assembler, to, load->type, range.lane_bytes);
    }
    if (leading > 0 && load->zero_point) {
        load_repeated(assembler, A64_ZERO_POINT, load->zero_point, range.lane_bytes);
        a64_emit(assembler, sized(A64_SUB_8, range.lane_bytes), to, to, A64_ZERO_POINT);
    }
    for (int lane = leading; lane < range.count; lane++)
        if (has_lane(load->mask, range.first + lane)) insert_lane(assembler, to, load, lane, range);
}

/* Only the start of a vector register can be stored as it is. The rest goes through a general one. */
static void store_piece(struct a64_assembler *assembler, int from, int start, int bytes, const char *pointer,
                        int64_t bytes_on) {
    bool is_direct = start == 0 && bytes >= 4;
    enum a64_form form = bytes == A64_VECTOR_BYTES ? A64_STORE_16 : bytes == 8 ? A64_STORE_8 : A64_STORE_4;
    if (!is_direct) form = bytes == 4 ? A64_STR : bytes == 2 ? A64_STRH : A64_STRB;
    struct a64_address address = address_for(&assembler->subroutine, form, pointer, bytes_on);
    if (!is_direct)
        add_word(&assembler->subroutine,
                 (struct a64_instruction){sized(A64_UMOV_8, bytes), A64_ELEMENT, from, 0, start / bytes});
    transfer(assembler, form, is_direct ? from : A64_ELEMENT, address);
}

void store_lane_range(struct a64_assembler *assembler, int from, const struct instruction *store,
                      struct lane_range range) {
    int size = range.lane_bytes, total = range.count * size;
    for (int done = 0, bytes = 0; done < total; done += bytes) {
        for (bytes = store->stride != 1 ? size : done == 0 ? A64_VECTOR_BYTES : 4; done + bytes > total;) bytes /= 2;
        store_piece(assembler, from, done, bytes, store->pointer,
                    (store->offset + (range.first + done / size) * store->stride) * size);
    }
}
