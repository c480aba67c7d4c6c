/* The vector vocabulary as AVX2 or AVX-512 machine code. */
#include "target/x86/lowering.h"
#include "target/x86/x86.h"

int quad_permutation(const struct instruction *permute, int lanes) {
    int immediate = 0;
    for (int lane = 0; lane < lanes; lane++) {
        int within = permute->indices[lane % QUAD];
        if (within >= QUAD || permute->indices[lane] != lane - lane % QUAD + within) return -1;
        immediate |= within << 2 * (lane % QUAD);
    }
    return immediate;
}

/* The 128 bytes below the stack pointer are the function's own. */
static struct x86_operand spill_slot(int quad) {
    return (struct x86_operand){X86_RSP, true, -64 + 16 * quad};
}

static void set_mask(struct lowering *lowering, uint32_t mask) {
    emit(lowering, X86_LOAD_MASK, MASK_REGISTER, 0, constant_operand(&lowering->statement, &mask, 1));
}

static void emit_masked(struct lowering *lowering, enum x86_form form, int reg, struct x86_operand rm, bool zeroing) {
    add_instruction(&lowering->statement, (struct x86_instruction){form, reg, 0, rm, 0, MASK_REGISTER, zeroing});
}

static struct x86_operand mask_vector(struct lowering *lowering, uint32_t mask) {
    int32_t lanes[MAX_LANES];
    for (int lane = 0; lane < MAX_LANES; lane++) lanes[lane] = -has_lane(mask, lane);
    return constant_operand(&lowering->statement, lanes, lowering->lanes);
}

static void lower_load(struct lowering *lowering, const struct instruction *load) {
    if (load->mask == first_lanes(lowering->lanes)) {
        emit(lowering, X86_LOAD, load->to, 0, element(lowering, load, 0));
    } else if (lowering->statement.avx512) {
        set_mask(lowering, load->mask);
        emit_masked(lowering, X86_LOAD, load->to, element(lowering, load, 0), true);
    } else {
        emit(lowering, X86_LOAD, load->to, 0, mask_vector(lowering, load->mask));
        emit(lowering, X86_LOAD_MASKED, load->to, load->to, element(lowering, load, 0));
    }
}

void lower_blend(struct lowering *lowering, const struct instruction *blend, bool from_memory) {
    int to = blend->to;
    if (lowering->statement.avx512) set_mask(lowering, blend->mask);
    struct x86_operand rm = from_memory ? element(lowering, blend, 0) : in_register(blend->a);
    if (lowering->statement.avx512)
        emit_masked(lowering, X86_LOAD, to, rm, false);
    else
        emit_with(lowering, X86_BLEND, to, to, rm, (int)blend->mask);
}

static void lower_keep(struct lowering *lowering, const struct instruction *keep) {
    if (lowering->statement.avx512) {
        set_mask(lowering, keep->mask);
        emit_masked(lowering, X86_LOAD, keep->to, in_register(keep->to), true);
    } else {
        emit(lowering, X86_AND, keep->to, keep->to, mask_vector(lowering, keep->mask));
    }
}

static void lower_permute(struct lowering *lowering, const struct instruction *permute) {
    int to = permute->to, immediate = quad_permutation(permute, lowering->lanes);
    if (immediate >= 0) {
        emit_with(lowering, X86_PERMUTE_WITHIN_QUADS, to, 0, in_register(to), immediate);
        return;
    }
    /* With no register to spare for the indices, they take the place of the values. */
    bool spills = lowering->statement.block->names[lowering->last].text[0] != '\0';
    int indices = spills ? to : lowering->last;
    if (spills) emit(lowering, X86_STORE, to, 0, spill_slot(0));
    emit(lowering, X86_LOAD, indices, 0, constant_operand(&lowering->statement, permute->indices, lowering->lanes));
    emit(lowering, X86_PERMUTE, to, indices, spills ? spill_slot(0) : in_register(to));
}

/* Four lanes at a time, from the last four down; all but the first four wait on the stack. */
static void lower_gather(struct lowering *lowering, const struct instruction *gather) {
    int to = gather->to, quads = 1;
    while (gather->mask >> QUAD * quads) quads++;
    for (int quad = quads - 1; quad >= 0; quad--) {
        emit(lowering, X86_XOR, to, to, in_register(to));
        for (int lane = QUAD * quad; lane < QUAD * (quad + 1); lane++)
            if (has_lane(gather->mask, lane))
                emit_with(lowering, X86_INSERT_LANE, to, to, element(lowering, gather, gather->indices[lane]),
                          lane % QUAD << 4);
        if (quad > 0) emit(lowering, X86_EXTRACT_QUAD, to, 0, spill_slot(quad));
    }
    for (int quad = 1; quad < quads; quad++) emit_with(lowering, X86_INSERT_QUAD, to, to, spill_slot(quad), quad);
}

static void lower_load_quads(struct lowering *lowering, const struct instruction *load) {
    emit(lowering, X86_BROADCAST_QUAD, load->to, 0, element(lowering, load, 0));
    for (int quad = 1; quad < lowering->lanes / QUAD; quad++)
        emit_with(lowering, X86_INSERT_QUAD, load->to, load->to, element(lowering, load, quad * load->stride), quad);
}

static void store_by_quads(struct lowering *lowering, const struct instruction *store) {
    for (int lane = 0; lane < store->count;) {
        int from = lane < QUAD ? store->a : lowering->last, within = lane % QUAD;
        int adjacent = store->stride == 1 && within == 0 ? store->count - lane : 1;
        if (lane > 0 && within == 0) emit_with(lowering, X86_EXTRACT_QUAD, store->a, 0, in_register(from), lane / QUAD);
        struct x86_operand to = element(lowering, store, lane * store->stride);
        if (adjacent == 1) emit_with(lowering, X86_STORE_LANE, from, 0, to, within);
        if (adjacent > 1) emit(lowering, adjacent >= QUAD ? X86_STORE_QUAD : X86_STORE_PAIR, from, 0, to);
        lane += adjacent >= QUAD ? QUAD : 1 + (adjacent > 1);
    }
}

static void lower_store(struct lowering *lowering, const struct instruction *store) {
    if (store->stride == 1 && store->count == lowering->lanes) {
        emit(lowering, X86_STORE, store->a, 0, element(lowering, store, 0));
    } else if (store->stride == 1 && store->count > 1 && lowering->statement.avx512) {
        set_mask(lowering, first_lanes(store->count));
        emit_masked(lowering, X86_STORE, store->a, element(lowering, store, 0), false);
    } else {
        lowering->holds_constant[lowering->last] = false;
        store_by_quads(lowering, store);
    }
}

/* Activations ask for the same constant for every sum. */
static void lower_constant(struct lowering *lowering, int to, uint32_t bits) {
    if (lowering->holds_constant[to] && lowering->constants[to] == bits) return;
    if (bits == 0)
        emit(lowering, X86_XOR, to, to, in_register(to));
    else
        emit(lowering, X86_BROADCAST, to, 0, constant_operand(&lowering->statement, &bits, 1));
    lowering->holds_constant[to] = true;
    lowering->constants[to] = bits;
}

static void lower_multiply_add(struct lowering *lowering, const struct instruction *fma) {
    if (fma->to != fma->c && (fma->to == fma->a || fma->to == fma->b)) {
        emit(lowering, X86_FMA_TO_FACTOR, fma->to, fma->to == fma->a ? fma->b : fma->a, in_register(fma->c));
        return;
    }
    if (fma->to != fma->c) emit(lowering, X86_LOAD, fma->to, 0, in_register(fma->c));
    emit(lowering, X86_FMA_TO_SUM, fma->to, fma->a, in_register(fma->b));
}

void lower_across_lanes(struct lowering *lowering, int value, enum x86_form combine) {
    enum { SWAP_PAIRS = 0x4E, SWAP_NEIGHBOURS = 0xB1 };
    int other = lowering->last;
    lowering->holds_constant[other] = false;
    for (int distance = lowering->lanes / 2; distance > 0; distance /= 2) {
        int swap = distance == 2 || distance == 2 * QUAD ? SWAP_PAIRS : SWAP_NEIGHBOURS;
        if (distance < QUAD)
            emit_with(lowering, X86_PERMUTE_WITHIN_QUADS, other, 0, in_register(value), swap);
        else if (lowering->statement.avx512)
            emit_with(lowering, X86_PERMUTE_QUADS, other, value, in_register(value), swap);
        else
            emit_with(lowering, X86_PERMUTE_HALVES, other, value, in_register(value), 1);
        emit(lowering, combine, value, value, in_register(other));
    }
}

static void lower_conversion(struct lowering *lowering, const struct instruction *instruction) {
    int to = instruction->to;
    if (instruction->opcode == V_COUNT)
        emit(lowering, X86_BROADCAST, to, 0, variable_operand(&lowering->statement, instruction->pointer));
    else
        emit(lowering, X86_TO_INTEGERS, to, 0, in_register(instruction->a));
    if (instruction->opcode == V_EXPONENT)
        emit_with(lowering, X86_SHIFT_LEFT, 0, to, in_register(to), 23);
    else
        emit(lowering, X86_TO_FLOATS, to, 0, in_register(to));
}

/* Integer arithmetic that comes this far has no form of its own, and must not get that of floats. */
static void lower_binary(struct lowering *lowering, const struct instruction *instruction) {
    static const enum x86_form binary[OPCODE_COUNT] = {
        [V_ADD] = X86_ADD, [V_SUB] = X86_SUB, [V_MUL] = X86_MUL,         [V_DIV] = X86_DIV,
        [V_MIN] = X86_MIN, [V_MAX] = X86_MAX, [V_ZIP_LOW] = X86_ZIP_LOW, [V_ZIP_HIGH] = X86_ZIP_HIGH};
    enum opcode opcode = instruction->opcode;
    if (binary[opcode] && (!computes_integers(lowering->target) || opcode == V_ZIP_LOW || opcode == V_ZIP_HIGH))
        emit(lowering, binary[opcode], instruction->to, instruction->a, in_register(instruction->b));
    else if (!is_hint(opcode))
        cannot_print(lowering->statement.block, instruction);
}

static void lower(struct lowering *lowering, const struct instruction *instruction);

/* The activation's register 0 is the value, and its others are those after the sums. */
static void lower_activation(struct lowering *lowering, int value) {
    const struct block *block = lowering->statement.block;
    for (int i = 0; i < block->activation_length; i++) {
        struct instruction step = block->activation[i];
        int *registers[] = {&step.to, &step.a, &step.b, &step.c};
        for (int j = 0; j < 4; j++) *registers[j] = *registers[j] ? block->kept + *registers[j] - 1 : value;
        lower(lowering, &step);
    }
}

static void lower(struct lowering *lowering, const struct instruction *instruction) {
    int to = instruction->to;
    if (instruction->opcode != V_CONSTANT && instruction->opcode != V_LOWEST && instruction->opcode != V_STORE)
        lowering->holds_constant[to] = false;
    if (computes_integers(lowering->target) && lower_integer(lowering, instruction)) return;
    switch (instruction->opcode) {
    case V_LOAD: lower_load(lowering, instruction); break;
    case V_BROADCAST: emit(lowering, X86_BROADCAST, to, 0, element(lowering, instruction, 0)); break;
    case V_GATHER: lower_gather(lowering, instruction); break;
    case V_CONSTANT: lower_constant(lowering, to, (uint32_t)instruction->indices[0]); break;
    case V_LOWEST: lower_constant(lowering, to, 0xFF800000); break;
    case V_VALUES:
        emit(lowering, X86_LOAD, to, 0, constant_operand(&lowering->statement, instruction->values, lowering->lanes));
        break;
    case V_STORE: lower_store(lowering, instruction); break;
    case V_FMA: lower_multiply_add(lowering, instruction); break;
    case V_COUNT:
    case V_TRUNCATE:
    case V_EXPONENT: lower_conversion(lowering, instruction); break;
    case V_SUM_LANES: lower_across_lanes(lowering, to, X86_ADD); break;
    case V_MAX_LANES: lower_across_lanes(lowering, to, X86_MAX); break;
    case V_ACTIVATE: lower_activation(lowering, to); break;
    case V_BLEND: lower_blend(lowering, instruction, true); break;
    case V_PERMUTE: lower_permute(lowering, instruction); break;
    case V_KEEP: lower_keep(lowering, instruction); break;
    case V_LOAD_QUADS: lower_load_quads(lowering, instruction); break;
    case V_PREFETCH: emit(lowering, X86_PREFETCH, 0, 0, element(lowering, instruction, 0)); break;
    default: lower_binary(lowering, instruction);
    }
}

void print_machine_code(struct text *out, const struct block *block, const struct target *target) {
    bool avx512 = target->registers > MAX_REGISTERS / 2;
    struct lowering lowering = {.statement = {.out = out, .block = block, .avx512 = avx512},
                                .target = target,
                                .lanes = target->lanes,
                                .last = (avx512 ? MAX_REGISTERS : MAX_REGISTERS / 2) - 1};
    for (int i = 0; i < block->count; i++) lower(&lowering, &block->instructions[i]);
    end_statement(&lowering.statement);
}
