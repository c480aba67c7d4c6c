/* The vector vocabulary for floats as machine code: the same as neon.c has as intrinsics. */
#include "target/arm/assembler.h"

#include <math.h>

static const struct lane_range all_lanes = {0, QUAD, sizeof(float)};

/* A broadcast is put off, since fmla can take a factor from one lane. */
static int whole(struct a64_assembler *assembler, int reg) {
    if (assembler->contents[reg] == A64_SCALAR) a64_emit(assembler, A64_DUP_FIRST, reg, reg, 0);
    return reg;
}

static void move(struct a64_assembler *assembler, int to, int from) {
    if (to != from) a64_emit(assembler, A64_ORR, to, from, from);
}

static void lower_broadcast(struct a64_assembler *assembler, const struct instruction *load) {
    load_bytes_at(assembler, load->to, load->pointer, load->offset * all_lanes.lane_bytes, all_lanes.lane_bytes);
    assembler->contents[load->to] = A64_SCALAR;
    if (load->to < assembler->subroutine.block->kept) whole(assembler, load->to);
}

static void lower_multiply_add(struct a64_assembler *assembler, const struct instruction *fma) {
    bool swaps = assembler->contents[fma->a] == A64_SCALAR;
    int addend = whole(assembler, fma->c), vector = whole(assembler, swaps ? fma->b : fma->a),
        other = swaps ? fma->a : fma->b;
    int sum = fma->to != addend && (fma->to == vector || fma->to == other) ? A64_SPARE : fma->to;
    move(assembler, sum, addend);
    a64_emit(assembler, assembler->contents[other] == A64_SCALAR ? A64_FMLA_FIRST : A64_FMLA, sum, vector, other);
    move(assembler, fma->to, sum);
}

static void lower_comparison(struct a64_assembler *assembler, const struct instruction *comparison) {
    int a = whole(assembler, comparison->a), b = whole(assembler, comparison->b);
    a64_emit(assembler, comparison->opcode == V_LESS ? A64_FCMGT : A64_FCMEQ, comparison->to, b, a);
    load_repeated(assembler, A64_SPARE, float_bits(1), all_lanes.lane_bytes);
    a64_emit(assembler, A64_AND, comparison->to, comparison->to, A64_SPARE);
}

static void lower_select(struct a64_assembler *assembler, const struct instruction *select) {
    int condition = whole(assembler, select->a), b = whole(assembler, select->b), c = whole(assembler, select->c);
    a64_emit(assembler, A64_FCMGT_ZERO, A64_SPARE, condition, 0);
    a64_emit(assembler, A64_BSL, A64_SPARE, b, c);
    move(assembler, select->to, A64_SPARE);
}

/* The spare register gets all ones in the lanes of the mask. */
static void load_mask(struct a64_assembler *assembler, uint32_t mask) {
    int32_t lanes[QUAD];
    for (int lane = 0; lane < QUAD; lane++) lanes[lane] = -has_lane(mask, lane);
    load_words(assembler, A64_SPARE, lanes);
}

static void lower_blend(struct a64_assembler *assembler, const struct instruction *blend) {
    whole(assembler, blend->to);
    for (int lane = 0; lane < QUAD; lane++)
        if (has_lane(blend->mask, lane)) insert_lane(assembler, blend->to, blend, lane, all_lanes);
}

static void lower_permute(struct a64_assembler *assembler, const struct instruction *permute) {
    uint32_t bytes[QUAD];
    for (int lane = 0; lane < QUAD; lane++) bytes[lane] = 0x03020100 + 0x04040404 * (uint32_t)permute->indices[lane];
    load_words(assembler, A64_SPARE, bytes);
    a64_emit(assembler, A64_TBL, permute->to, whole(assembler, permute->a), A64_SPARE);
}

static void lower_across_lanes(struct a64_assembler *assembler, int reg, enum a64_form of_pairs) {
    whole(assembler, reg);
    for (int round = 0; round < 2; round++) a64_emit(assembler, of_pairs, reg, reg, reg);
}

static void lower_count(struct a64_assembler *assembler, const struct instruction *count) {
    a64_emit(assembler, A64_DUP_32, count->to, argument_register(&assembler->subroutine, count->pointer), 0);
    a64_emit(assembler, A64_SCVTF, count->to, count->to, 0);
}

static void lower_arithmetic(struct a64_assembler *assembler, const struct instruction *instruction) {
    static const enum a64_form binary[OPCODE_COUNT] = {
        [V_ADD] = A64_FADD, [V_SUB] = A64_FSUB, [V_MUL] = A64_FMUL,     [V_DIV] = A64_FDIV,
        [V_MIN] = A64_FMIN, [V_MAX] = A64_FMAX, [V_ZIP_LOW] = A64_ZIP1, [V_ZIP_HIGH] = A64_ZIP2};
    static const enum a64_form unary[OPCODE_COUNT][2] = {[V_TRUNCATE] = {A64_FRINTM},
                                                         [V_FLOOR] = {A64_FRINTM},
                                                         [V_SQRT] = {A64_FSQRT},
                                                         [V_EXPONENT] = {A64_FCVTZS, A64_SHL_23},
                                                         [V_FIELD] = {A64_SSHR_23, A64_SCVTF}};
    enum opcode opcode = instruction->opcode;
    int to = instruction->to;
    if (binary[opcode]) {
        int a = whole(assembler, instruction->a);
        a64_emit(assembler, binary[opcode], to, a, whole(assembler, instruction->b));
    } else if (unary[opcode][0]) {
        a64_emit(assembler, unary[opcode][0], to, whole(assembler, instruction->a), 0);
        if (unary[opcode][1]) a64_emit(assembler, unary[opcode][1], to, to, 0);
    } else if (!is_hint(opcode)) {
        cannot_print(assembler->subroutine.block, instruction);
    }
}

static void lower_activation(struct a64_assembler *assembler, int value) {
    const struct block *block = assembler->subroutine.block;
    for (int i = 0; i < block->activation_length; i++) {
        struct instruction step = activation_step(block, i, value);
        a64_lower_floats(assembler, &step);
    }
}

void a64_lower_floats(struct a64_assembler *assembler, const struct instruction *instruction) {
    int to = instruction->to, size = all_lanes.lane_bytes;
    switch (instruction->opcode) {
    case V_LOAD:
    case V_GATHER: load_lane_range(assembler, to, instruction, all_lanes); break;
    case V_LOAD_QUADS:
        load_bytes_at(assembler, to, instruction->pointer, instruction->offset * size, A64_VECTOR_BYTES);
        break;
    case V_BROADCAST: lower_broadcast(assembler, instruction); break;
    case V_CONSTANT: load_repeated(assembler, to, instruction->indices[0], size); break;
    case V_LOWEST: load_repeated(assembler, to, float_bits(-INFINITY), size); break;
    case V_VALUES: load_words(assembler, to, instruction->values); break;
    case V_COUNT: lower_count(assembler, instruction); break;
    case V_STORE:
        store_lane_range(assembler, whole(assembler, instruction->a), instruction,
                         (struct lane_range){0, instruction->count, size});
        break;
    case V_FMA: lower_multiply_add(assembler, instruction); break;
    case V_LESS:
    case V_EQUAL: lower_comparison(assembler, instruction); break;
    case V_SELECT: lower_select(assembler, instruction); break;
    case V_SUM_LANES: lower_across_lanes(assembler, to, A64_FADDP); break;
    case V_MAX_LANES: lower_across_lanes(assembler, to, A64_FMAXP); break;
    case V_ACTIVATE: lower_activation(assembler, to); break;
    case V_BLEND: lower_blend(assembler, instruction); break;
    case V_PERMUTE: lower_permute(assembler, instruction); break;
    case V_KEEP:
        load_mask(assembler, instruction->mask);
        a64_emit(assembler, A64_AND, to, whole(assembler, to), A64_SPARE);
        break;
    default: lower_arithmetic(assembler, instruction);
    }
}
