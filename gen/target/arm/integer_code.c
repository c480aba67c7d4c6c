/* The integer instructions as machine code: the same as neon.c has as intrinsics. */
#include "base/arith.h"
#include "target/arm/assembler.h"

enum { LOW_REGISTERS = 16 /* from which smlal can take a lane */ };

static enum register_use use_of(const struct a64_assembler *assembler, int vector) {
    return assembler->subroutine.block->names[vector].use;
}

/* Inputs and weights are narrower than sums, unless the mode has one type for all. */
static bool is_operand(const struct a64_assembler *assembler, int vector) {
    return assembler->mode->input.type &&
           (use_of(assembler, vector) == FOR_INPUTS || use_of(assembler, vector) == FOR_WEIGHTS);
}

static int registers_of(const struct a64_assembler *assembler, int vector) {
    const struct vector_mode *mode = assembler->mode;
    if (!is_operand(assembler, vector)) return (int)max64(1, mode->sum_registers);
    return use_of(assembler, vector) == FOR_WEIGHTS ? (int)max64(1, mode->weight_registers) : 1;
}

static int lane_bytes_of(const struct a64_assembler *assembler, int vector) {
    return type_bytes(is_operand(assembler, vector) ? assembler->mode->multiplier.staged : assembler->mode->lane_type);
}

static int count_vectors(const struct block *block) {
    int64_t last = 0;
    for (const struct instruction *at = block->instructions; at < block->instructions + block->count; at++)
        last = max64(last, max64(max64(at->to, at->a), max64(at->b, at->c)));
    return (int)last + 1;
}

/* Sums go from the top down, so that they stay where they are from block to block. Inputs get the lowest registers. */
void a64_place_integers(struct a64_assembler *assembler) {
    const struct block *block = assembler->subroutine.block;
    int count = count_vectors(block), bottom = 0, top = A64_INTEGER_REGISTERS;
    for (int vector = 0; vector < block->kept; vector++)
        assembler->homes[vector] = top -= registers_of(assembler, vector);
    for (int round = 0; round < 2; round++) {
        for (int vector = block->kept; vector < count; vector++) {
            if ((use_of(assembler, vector) == FOR_INPUTS) != (round == 0)) continue;
            assembler->homes[vector] = bottom;
            bottom += registers_of(assembler, vector);
        }
    }
    if (bottom > top) cannot_print(block, block->instructions);
}

/* The weights of a dot product's step fill several registers, and its inputs half of one. */
static void lower_load(struct a64_assembler *assembler, const struct instruction *load) {
    int to = assembler->homes[load->to], lane_bytes = lane_bytes_of(assembler, load->to),
        lanes = A64_VECTOR_BYTES / lane_bytes;
    bool is_step = is_operand(assembler, load->to) && assembler->mode->multiplier.step > 1;
    if (is_step && load->opcode == V_BROADCAST) {
        load_bytes_at(assembler, to, load->pointer, load->offset * type_bytes(load->type), A64_VECTOR_BYTES / 2);
        return;
    }
    struct instruction piece = *load;
    if (is_step) piece.mask = first_lanes(lanes);
    for (int i = 0; i < registers_of(assembler, load->to); i++, piece.offset += is_step ? lanes : 0)
        load_lane_range(assembler, to + i, &piece, (struct lane_range){is_step ? 0 : i * lanes, lanes, lane_bytes});
}

static void lower_store(struct a64_assembler *assembler, const struct instruction *store) {
    int from = assembler->homes[store->a], size = type_bytes(store->type), lanes = A64_VECTOR_BYTES / size;
    if (size < lane_bytes_of(assembler, store->a)) {
        a64_emit(assembler, A64_SQXTN_32, A64_SPARE, from, 0);
        a64_emit(assembler, A64_SQXTN2_32, A64_SPARE, from + 1, 0);
        if (size == 1)
            a64_emit(assembler, store->type == TYPE_INT8 ? A64_SQXTN_16 : A64_SQXTUN_16, A64_SPARE, A64_SPARE, 0);
        from = A64_SPARE;
    }
    for (int first = 0; first < store->count; first += lanes, from++)
        store_lane_range(assembler, from, store,
                         (struct lane_range){first, (int)min64(lanes, store->count - first), size});
}

static void lower_multiply_add(struct a64_assembler *assembler, const struct instruction *fma) {
    const struct multiplier *multiplier = &assembler->mode->multiplier;
    int sum = assembler->homes[fma->to], input = assembler->homes[fma->a], weights = assembler->homes[fma->b];
    if (!is_operand(assembler, fma->a) || (multiplier->step == QUAD && input >= LOW_REGISTERS))
        cannot_print(assembler->subroutine.block, fma);
    if (multiplier->step == 1) {
        a64_emit(assembler, A64_SMLAL, sum, input, weights);
        a64_emit(assembler, A64_SMLAL2, sum + 1, input, weights);
    }
    for (int i = 0; i < QUAD && multiplier->step == QUAD; i++) {
        a64_emit_lane(assembler, A64_SMLAL_LANE, sum, weights + i, input, i);
        a64_emit_lane(assembler, A64_SMLAL2_LANE, sum + 1, weights + i, input, i);
    }
    for (int i = 0; i < QUAD && multiplier->step > QUAD; i++)
        a64_emit_lane(assembler, A64_SDOT_LANE, sum + i % 2, weights + i, input, i / 2);
}

static void lower_sum_of_lanes(struct a64_assembler *assembler, int sum) {
    a64_emit(assembler, A64_ADD_32, sum, sum, sum + 1);
    for (int round = 0; round < 2; round++) a64_emit(assembler, A64_ADDP, sum, sum, sum);
}

static enum a64_form plain_form(const struct a64_assembler *assembler, enum opcode opcode) {
    static const enum a64_form of_words[OPCODE_COUNT] = {[V_ADD] = A64_ADD_32,
                                                         [V_SUB] = A64_SUB_32,
                                                         [V_MUL] = A64_MUL_32,
                                                         [V_MIN] = A64_SMIN_32,
                                                         [V_MAX] = A64_SMAX_32,
                                                         [V_MULTIPLY_HIGH] = A64_SQRDMULH,
                                                         [V_MULTIPLY_FLOOR] = A64_SQDMULH,
                                                         [V_REAL_ADD] = A64_FADD,
                                                         [V_REAL_SUB] = A64_FSUB,
                                                         [V_REAL_MUL] = A64_FMUL,
                                                         [V_REAL_DIV] = A64_FDIV,
                                                         [V_REAL_MIN] = A64_FMINNM,
                                                         [V_REAL_MAX] = A64_FMAXNM};
    static const enum a64_form of_bytes[OPCODE_COUNT] = {
        [V_ADD] = A64_ADD_8, [V_SUB] = A64_SUB_8, [V_MIN] = A64_SMIN_8, [V_MAX] = A64_SMAX_8};
    return (assembler->mode->lane_type == TYPE_INT8 ? of_bytes : of_words)[opcode];
}

/* Shifts to the right are shifts to the left by a negative count, and the complement of b is -(b + 1). */
static void lower_shift(struct a64_assembler *assembler, enum opcode opcode, int to, int a, int b) {
    a64_emit(assembler, opcode == V_SHIFT_DOWN ? A64_NEG : A64_NOT, A64_SPARE, b, 0);
    if (opcode == V_ROUND_AWAY && to != a) a64_emit(assembler, A64_ORR, to, a, a);
    if (opcode == V_ROUND_AWAY) a64_emit(assembler, A64_SSRA_31, to, to, 0);
    a64_emit(assembler, opcode == V_SHIFT_DOWN ? A64_SSHL : A64_SRSHL, to, opcode == V_ROUND_AWAY ? to : a, A64_SPARE);
}

static void lower_scale(struct a64_assembler *assembler, int to, int a, int b) {
    a64_emit(assembler, A64_SCVTF, A64_SPARE, a, 0);
    a64_emit(assembler, A64_FMUL, to, A64_SPARE, b);
    a64_emit(assembler, A64_FCVTNS, to, to, 0);
}

/* One of the registers of a vector, for an instruction whose lanes do not meet. */
static void lower_register(struct a64_assembler *assembler, const struct instruction *instruction, int index) {
    enum opcode opcode = instruction->opcode;
    const int *homes = assembler->homes;
    int to = homes[instruction->to] + index, a = homes[instruction->a] + index, b = homes[instruction->b] + index;
    switch (opcode) {
    case V_CONSTANT:
    case V_REAL_CONSTANT:
        load_repeated(assembler, to, instruction->indices[0], lane_bytes_of(assembler, instruction->to));
        break;
    case V_VALUES: load_words(assembler, to, &instruction->indices[(ptrdiff_t)index * QUAD]); break;
    case V_TO_REAL: a64_emit(assembler, A64_SCVTF, to, a, 0); break;
    case V_TO_INTEGER: a64_emit(assembler, A64_FCVTZS, to, a, 0); break;
    case V_TO_NEAREST: a64_emit(assembler, A64_FCVTNS, to, a, 0); break;
    case V_ROUND_UP:
    case V_ROUND_AWAY:
    case V_SHIFT_DOWN: lower_shift(assembler, opcode, to, a, b); break;
    case V_SCALE: lower_scale(assembler, to, a, b); break;
    case V_CORRECT:
        load_bytes_at(assembler, A64_SPARE, instruction->pointer,
                      instruction->offset + (int64_t)index * A64_VECTOR_BYTES, A64_VECTOR_BYTES);
        a64_emit(assembler, A64_ADD_32, to, to, A64_SPARE);
        break;
    default:
        if (opcode == V_ADD && is_operand(assembler, instruction->b))
            a64_emit(assembler, index ? A64_SADDW2 : A64_SADDW, to, a, homes[instruction->b]);
        else if (plain_form(assembler, opcode) && !is_operand(assembler, instruction->b))
            a64_emit(assembler, plain_form(assembler, opcode), to, a, b);
        else if (!is_hint(opcode))
            cannot_print(assembler->subroutine.block, instruction);
    }
}

void a64_lower_integers(struct a64_assembler *assembler, const struct instruction *instruction) {
    switch (instruction->opcode) {
    case V_LOAD:
    case V_BROADCAST:
    case V_GATHER: lower_load(assembler, instruction); break;
    case V_STORE: lower_store(assembler, instruction); break;
    case V_FMA: lower_multiply_add(assembler, instruction); break;
    case V_SUM_LANES: lower_sum_of_lanes(assembler, assembler->homes[instruction->to]); break;
    default:
        for (int i = 0; i < registers_of(assembler, instruction->to); i++) lower_register(assembler, instruction, i);
    }
}
