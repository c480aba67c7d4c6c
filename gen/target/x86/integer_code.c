/* The integer instructions as machine code: the same as x86/integers.c has as intrinsics. */
#include "target/x86/integer_code.h"

#include "target/pool.h"

enum { ODD_LANES = 0xAAAA, COPY_ODD_LANES = 0xF5 };

static bool holds_bytes(const struct assembler *assembler) {
    return assembler->lanes == MAX_LANES && !assembler->statement.avx512;
}

/* A vector of the target's width with this word in the lanes of the mask, and 0 in the others. */
static struct x86_operand masked_words(struct assembler *assembler, uint32_t word, uint32_t mask) {
    uint32_t words[MAX_LANES];
    for (int lane = 0; lane < MAX_LANES; lane++) words[lane] = has_lane(mask, lane) ? word : 0;
    return constant_operand(&assembler->statement, words, assembler->statement.avx512 ? MAX_LANES : MAX_LANES / 2);
}

struct x86_operand repeated(struct assembler *assembler, int32_t value, int bytes) {
    return masked_words(assembler, repeated_in_word(value, bytes), first_lanes(MAX_LANES));
}

static bool has_four_in_a_row(const struct instruction *load, int first) {
    for (int i = 0; i < QUAD; i++)
        if (first % QUAD || !has_lane(load->mask, first + i) ||
            lane_index(load, first + i) != lane_index(load, first) + i)
            return false;
    return true;
}

/* One byte for each lane, where an instruction can read them: in memory if they lie so, or else put together in `to`.
 */
static struct x86_operand lane_bytes(struct assembler *assembler, const struct instruction *load, int lanes) {
    int to = load->to;
    if (load->opcode == V_LOAD && load->mask == first_lanes(lanes)) return element(assembler, load, 0);
    if (load->opcode == V_BROADCAST) {
        emit(assembler, X86_BROADCAST_BYTE, to, 0, element(assembler, load, 0));
        return in_register(to);
    }
    emit(assembler, X86_XOR, to, to, in_register(to));
    for (int lane = 0; lane < lanes; lane++) {
        if (!has_lane(load->mask, lane)) continue;
        struct x86_operand from = element(assembler, load, lane_index(load, lane));
        bool is_word = has_four_in_a_row(load, lane);
        emit_with(assembler, is_word ? X86_INSERT_LANE : X86_INSERT_BYTE, to, to, from,
                  is_word ? lane / QUAD << 4 : lane);
        lane += is_word ? QUAD - 1 : 0;
    }
    return in_register(to);
}

void load_bytes(struct assembler *assembler, const struct instruction *load, enum type as, int lanes) {
    bool is_signed = load->type == TYPE_INT8;
    enum x86_form form = is_signed ? X86_INT8_TO_INT32 : X86_UINT8_TO_INT32, subtract = X86_SUB_INT32;
    if (as == TYPE_INT16) form = is_signed ? X86_INT8_TO_INT16 : X86_UINT8_TO_INT16;
    if (as != TYPE_INT32) subtract = as == TYPE_INT16 ? X86_SUB_INT16 : X86_SUB_INT8;
    bool is_masked =
        assembler->statement.avx512 && as == TYPE_INT32 && load->opcode == V_LOAD && load->mask != first_lanes(lanes);
    if (is_masked) set_mask(assembler, load->mask);
    struct x86_operand bytes = is_masked ? element(assembler, load, 0) : lane_bytes(assembler, load, lanes);
    if (is_masked)
        emit_masked(assembler, form, load->to, bytes, true);
    else if (type_bytes(as) > 1 || bytes.in_memory)
        emit(assembler, type_bytes(as) > 1 ? form : X86_LOAD_QUAD, load->to, 0, bytes);
    if (load->zero_point == 0) return;
    bool has_zeros = as == TYPE_INT32 && load->opcode != V_BROADCAST;
    emit(assembler, subtract, load->to, load->to,
         has_zeros ? masked_words(assembler, (uint32_t)load->zero_point, load->mask)
                   : repeated(assembler, load->zero_point, type_bytes(as)));
}

static bool lower_load(struct assembler *assembler, const struct instruction *load) {
    const struct multiplier *multiplier = &assembler->mode->multiplier;
    bool is_dot = multiplier->step > 1;
    if (type_bytes(load->type) > 1 || (is_dot && type_bytes(multiplier->staged) == 1)) return false;
    load_bytes(assembler, load,
               is_dot                   ? TYPE_INT16
               : holds_bytes(assembler) ? TYPE_INT8
                                        : TYPE_INT32,
               assembler->lanes);
    return true;
}

void store_bytes(struct assembler *assembler, const struct instruction *store, int from, int start, int count) {
    int64_t stride = store->opcode == V_STORE ? store->stride : 1;
    for (int done = 0, size = 1; done < count; done += size) {
        for (size = QUAD_BYTES; size > 1; size /= 2)
            if (stride == 1 && size != 2 && done + size <= count && (done == 0 || (size == 4 && done % 4 == 0))) break;
        struct x86_operand to = element(assembler, store, stride == 1 ? 0 : done * stride);
        if (stride == 1) to.displacement += start + done;
        if (size > 4) emit(assembler, size == QUAD_BYTES ? X86_STORE_QUAD : X86_STORE_PAIR, from, 0, to);
        if (size <= 4) emit_with(assembler, size == 4 ? X86_STORE_LANE : X86_STORE_BYTE, from, 0, to, done / size);
    }
}

static void lower_store(struct assembler *assembler, const struct instruction *store) {
    int from = store->a, bytes = holds_bytes(assembler) ? from : assembler->last;
    bool is_signed = store->type == TYPE_INT8;
    if (assembler->statement.avx512) {
        if (!is_signed) emit(assembler, X86_MAX_INT32, from, from, repeated(assembler, 0, 4));
        enum x86_form form = is_signed ? X86_INT32_TO_INT8 : X86_UINT32_TO_UINT8;
        if (store->stride == 1 && store->count > 1 && store->count < MAX_LANES) {
            set_mask(assembler, first_lanes(store->count));
            emit_masked(assembler, form, from, element(assembler, store, 0), false);
            return;
        }
        emit(assembler, form, from, 0, in_register(bytes));
    } else if (bytes != from) {
        emit_with(assembler, X86_EXTRACT_QUAD, from, 0, in_register(bytes), 1);
        emit(assembler, X86_PACK_INT16, bytes, from, in_register(bytes));
        emit(assembler, is_signed ? X86_PACK_INT8 : X86_PACK_UINT8, bytes, bytes, in_register(bytes));
    }
    store_bytes(assembler, store, bytes, 0, store->count);
}

static void lower_multiply_add(struct assembler *assembler, const struct instruction *fma) {
    const struct multiplier *multiplier = &assembler->mode->multiplier;
    bool has_signs = multiplier->step == 1 && fma->type == TYPE_INT8;
    if (multiplier->step == QUAD || (assembler->mode->fuses_pairs && !has_signs)) {
        emit(assembler, multiplier->step == QUAD ? X86_DOT_BYTES : X86_ADD_DOT_PAIRS, fma->to, fma->a,
             in_register(fma->b));
        return;
    }
    emit(assembler, has_signs ? X86_MUL_INT32 : X86_DOT_PAIRS, assembler->last, fma->a, in_register(fma->b));
    emit(assembler, X86_ADD_INT32, fma->to, fma->to, in_register(assembler->last));
}

/* vpmuldq multiplies the even lanes, so the odd ones take a second turn. */
static void lower_multiply_high(struct assembler *assembler, const struct instruction *multiply) {
    int even = multiply->to, odd = assembler->last, other = odd - 1;
    emit_with(assembler, X86_PERMUTE_WITHIN_QUADS, odd, 0, in_register(multiply->a), COPY_ODD_LANES);
    emit_with(assembler, X86_PERMUTE_WITHIN_QUADS, other, 0, in_register(multiply->b), COPY_ODD_LANES);
    emit(assembler, X86_MUL_TO_INT64, odd, odd, in_register(other));
    emit(assembler, X86_MUL_TO_INT64, even, multiply->a, in_register(multiply->b));
    if (multiply->opcode == V_MULTIPLY_HIGH) {
        emit(assembler, X86_ADD_INT64, odd, odd, masked_words(assembler, 1 << 30, ODD_LANES >> 1));
        emit(assembler, X86_ADD_INT64, even, even, masked_words(assembler, 1 << 30, ODD_LANES >> 1));
    }
    emit_with(assembler, X86_SHIFT_RIGHT_64, 0, even, in_register(even), 31);
    emit(assembler, X86_ADD_INT64, odd, odd, in_register(odd));
    lower_blend(assembler,
                &(struct instruction){.to = even, .a = odd, .mask = ODD_LANES & first_lanes(assembler->lanes)}, false);
}

static void lower_round(struct assembler *assembler, const struct instruction *round) {
    int to = round->to, from = round->a;
    if (round->opcode == V_ROUND_AWAY) {
        emit_with(assembler, X86_SHIFT_RIGHT, 0, assembler->last, in_register(from), 31);
        emit(assembler, X86_ADD_INT32, to, from, in_register(assembler->last));
        from = to;
    }
    emit(assembler, X86_SHIFT_RIGHT_BY_LANES, to, from, in_register(round->b));
    emit(assembler, X86_ADD_INT32, to, to, repeated(assembler, 1, 4));
    emit_with(assembler, X86_SHIFT_RIGHT, 0, to, in_register(to), 1);
}

static void lower_scale(struct assembler *assembler, const struct instruction *scale) {
    emit(assembler, X86_TO_FLOATS, scale->to, 0, in_register(scale->a));
    emit(assembler, X86_MUL, scale->to, scale->to, in_register(scale->b));
    emit(assembler, X86_TO_NEAREST_INTEGERS, scale->to, 0, in_register(scale->to));
}

static bool lower_arithmetic(struct assembler *assembler, const struct instruction *instruction) {
    static const enum x86_form of_words[OPCODE_COUNT] = {
        [V_ADD] = X86_ADD_INT32, [V_SUB] = X86_SUB_INT32, [V_MUL] = X86_MUL_INT32,
        [V_MIN] = X86_MIN_INT32, [V_MAX] = X86_MAX_INT32, [V_SHIFT_DOWN] = X86_SHIFT_RIGHT_BY_LANES,
        [V_REAL_ADD] = X86_ADD,  [V_REAL_SUB] = X86_SUB,  [V_REAL_MUL] = X86_MUL,
        [V_REAL_DIV] = X86_DIV,  [V_REAL_MIN] = X86_MIN,  [V_REAL_MAX] = X86_MAX};
    static const enum x86_form of_bytes[OPCODE_COUNT] = {
        [V_ADD] = X86_ADD_INT8, [V_SUB] = X86_SUB_INT8, [V_MIN] = X86_MIN_INT8, [V_MAX] = X86_MAX_INT8};
    enum x86_form form = (holds_bytes(assembler) ? of_bytes : of_words)[instruction->opcode];
    if (form) emit(assembler, form, instruction->to, instruction->a, in_register(instruction->b));
    return form != 0;
}

bool lower_integer(struct assembler *assembler, const struct instruction *instruction) {
    int to = instruction->to;
    switch (instruction->opcode) {
    case V_LOAD:
    case V_BROADCAST:
    case V_GATHER: return lower_load(assembler, instruction);
    case V_CONSTANT:
        if (holds_bytes(assembler)) emit(assembler, X86_LOAD, to, 0, repeated(assembler, instruction->indices[0], 1));
        return holds_bytes(assembler);
    case V_STORE:
        if (type_bytes(instruction->type) == 1) lower_store(assembler, instruction);
        return type_bytes(instruction->type) == 1;
    case V_TO_REAL: emit(assembler, X86_TO_FLOATS, to, 0, in_register(instruction->a)); return true;
    case V_TO_INTEGER: emit(assembler, X86_TO_INTEGERS, to, 0, in_register(instruction->a)); return true;
    case V_TO_NEAREST: emit(assembler, X86_TO_NEAREST_INTEGERS, to, 0, in_register(instruction->a)); return true;
    case V_FMA: lower_multiply_add(assembler, instruction); return true;
    case V_SUM_LANES: lower_across_lanes(assembler, to, X86_ADD_INT32); return true;
    case V_MULTIPLY_HIGH:
    case V_MULTIPLY_FLOOR: lower_multiply_high(assembler, instruction); return true;
    case V_ROUND_UP:
    case V_ROUND_AWAY: lower_round(assembler, instruction); return true;
    case V_SCALE: lower_scale(assembler, instruction); return true;
    case V_CORRECT: emit(assembler, X86_ADD_INT32, to, to, element(assembler, instruction, 0)); return true;
    case V_BEGIN_DOTS:
    case V_END_DOTS: return true;
    default: return lower_arithmetic(assembler, instruction);
    }
}
