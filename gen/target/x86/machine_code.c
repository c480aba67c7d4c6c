/* The vector vocabulary as AVX2 or AVX-512 machine code. */
#include "target/x86/assembler.h"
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

static struct x86_operand mask_vector(struct assembler *assembler, uint32_t mask) {
    int32_t lanes[MAX_LANES];
    for (int lane = 0; lane < MAX_LANES; lane++) lanes[lane] = -has_lane(mask, lane);
    return constant_operand(&assembler->statement, lanes, assembler->lanes);
}

static void lower_load(struct assembler *assembler, const struct instruction *load) {
    if (load->mask == first_lanes(assembler->lanes)) {
        emit(assembler, X86_LOAD, load->to, 0, element(assembler, load, 0));
    } else if (assembler->statement.avx512) {
        set_mask(assembler, load->mask);
        emit_masked(assembler, X86_LOAD, load->to, element(assembler, load, 0), true);
    } else {
        emit(assembler, X86_LOAD, load->to, 0, mask_vector(assembler, load->mask));
        emit(assembler, X86_LOAD_MASKED, load->to, load->to, element(assembler, load, 0));
    }
}

static void lower_keep(struct assembler *assembler, const struct instruction *keep) {
    if (assembler->statement.avx512) {
        set_mask(assembler, keep->mask);
        emit_masked(assembler, X86_LOAD, keep->to, in_register(keep->to), true);
    } else {
        emit(assembler, X86_AND, keep->to, keep->to, mask_vector(assembler, keep->mask));
    }
}

static void lower_permute(struct assembler *assembler, const struct instruction *permute) {
    int to = permute->to, immediate = quad_permutation(permute, assembler->lanes);
    if (immediate >= 0) {
        emit_with(assembler, X86_PERMUTE_WITHIN_QUADS, to, 0, in_register(permute->a), immediate);
        return;
    }
    /* With no register to spare for the indices, they take the place of the values. */
    bool spills = assembler->statement.block->names[assembler->last].text[0] != '\0';
    int indices = spills ? to : assembler->last;
    if (spills) emit(assembler, X86_STORE, permute->a, 0, spill_slot(0));
    emit(assembler, X86_LOAD, indices, 0, constant_operand(&assembler->statement, permute->indices, assembler->lanes));
    emit(assembler, X86_PERMUTE, to, indices, spills ? spill_slot(0) : in_register(permute->a));
}

/* Four lanes at a time, from the last four down; all but the first four wait on the stack. */
static void lower_gather(struct assembler *assembler, const struct instruction *gather) {
    int to = gather->to, quads = 1;
    while (gather->mask >> QUAD * quads) quads++;
    for (int quad = quads - 1; quad >= 0; quad--) {
        emit(assembler, X86_XOR, to, to, in_register(to));
        for (int lane = QUAD * quad; lane < QUAD * (quad + 1); lane++)
            if (has_lane(gather->mask, lane))
                emit_with(assembler, X86_INSERT_LANE, to, to, element(assembler, gather, gather->indices[lane]),
                          lane % QUAD << 4);
        if (quad > 0) emit(assembler, X86_EXTRACT_QUAD, to, 0, spill_slot(quad));
    }
    for (int quad = 1; quad < quads; quad++) emit_with(assembler, X86_INSERT_QUAD, to, to, spill_slot(quad), quad);
}

static void lower_load_quads(struct assembler *assembler, const struct instruction *load) {
    emit(assembler, X86_BROADCAST_QUAD, load->to, 0, element(assembler, load, 0));
    for (int quad = 1; quad < assembler->lanes / QUAD; quad++)
        emit_with(assembler, X86_INSERT_QUAD, load->to, load->to, element(assembler, load, quad * load->stride), quad);
}

static void store_by_quads(struct assembler *assembler, const struct instruction *store) {
    for (int lane = 0; lane < store->count;) {
        int from = lane < QUAD ? store->a : assembler->last, within = lane % QUAD;
        int adjacent = store->stride == 1 && within == 0 ? store->count - lane : 1;
        if (lane > 0 && within == 0)
            emit_with(assembler, X86_EXTRACT_QUAD, store->a, 0, in_register(from), lane / QUAD);
        struct x86_operand to = element(assembler, store, lane * store->stride);
        if (adjacent == 1) emit_with(assembler, X86_STORE_LANE, from, 0, to, within);
        if (adjacent > 1) emit(assembler, adjacent >= QUAD ? X86_STORE_QUAD : X86_STORE_PAIR, from, 0, to);
        lane += adjacent >= QUAD ? QUAD : 1 + (adjacent > 1);
    }
}

static void lower_store(struct assembler *assembler, const struct instruction *store) {
    if (store->stride == 1 && store->count == assembler->lanes) {
        emit(assembler, X86_STORE, store->a, 0, element(assembler, store, 0));
    } else if (store->stride == 1 && store->count > 1 && assembler->statement.avx512) {
        set_mask(assembler, first_lanes(store->count));
        emit_masked(assembler, X86_STORE, store->a, element(assembler, store, 0), false);
    } else {
        assembler->holds_constant[assembler->last] = false;
        store_by_quads(assembler, store);
    }
}

/* Activations ask for the same constant for every sum. */
static void lower_constant(struct assembler *assembler, int to, uint32_t bits) {
    if (assembler->holds_constant[to] && assembler->constants[to] == bits) return;
    if (bits == 0)
        emit(assembler, X86_XOR, to, to, in_register(to));
    else
        emit(assembler, X86_BROADCAST, to, 0, constant_operand(&assembler->statement, &bits, 1));
    assembler->holds_constant[to] = true;
    assembler->constants[to] = bits;
}

static void lower_multiply_add(struct assembler *assembler, const struct instruction *fma) {
    if (fma->to != fma->c && (fma->to == fma->a || fma->to == fma->b)) {
        emit(assembler, X86_FMA_TO_FACTOR, fma->to, fma->to == fma->a ? fma->b : fma->a, in_register(fma->c));
        return;
    }
    if (fma->to != fma->c) emit(assembler, X86_LOAD, fma->to, 0, in_register(fma->c));
    emit(assembler, X86_FMA_TO_SUM, fma->to, fma->a, in_register(fma->b));
}

static void lower_conversion(struct assembler *assembler, const struct instruction *instruction) {
    int to = instruction->to;
    if (instruction->opcode == V_COUNT)
        emit(assembler, X86_BROADCAST, to, 0, variable_operand(&assembler->statement, instruction->pointer));
    else
        emit(assembler, X86_TO_INTEGERS, to, 0, in_register(instruction->a));
    if (instruction->opcode == V_EXPONENT)
        emit_with(assembler, X86_SHIFT_LEFT, 0, to, in_register(to), 23);
    else
        emit(assembler, X86_TO_FLOATS, to, 0, in_register(to));
}

enum { IS_EQUAL = 0x00, IS_LESS = 0x11, ROUND_DOWN = 0x09 };

static struct x86_operand ones(struct assembler *assembler) {
    float lanes[MAX_LANES];
    for (int lane = 0; lane < MAX_LANES; lane++) lanes[lane] = 1;
    return constant_operand(&assembler->statement, lanes, assembler->lanes);
}

static void lower_comparison(struct assembler *assembler, const struct instruction *comparison) {
    int to = comparison->to;
    emit_with(assembler, X86_COMPARE, assembler->statement.avx512 ? MASK_REGISTER : to, comparison->a,
              in_register(comparison->b), comparison->opcode == V_LESS ? IS_LESS : IS_EQUAL);
    if (assembler->statement.avx512)
        emit_masked(assembler, X86_LOAD, to, ones(assembler), true);
    else
        emit(assembler, X86_AND, to, to, ones(assembler));
}

static void lower_select(struct assembler *assembler, const struct instruction *select) {
    int to = select->to, spare = assembler->last;
    if (assembler->statement.block->names[spare].text[0]) cannot_print(assembler->statement.block, select);
    assembler->holds_constant[spare] = false;
    emit_with(assembler, X86_COMPARE, assembler->statement.avx512 ? MASK_REGISTER : spare, select->a, ones(assembler),
              IS_EQUAL);
    if (!assembler->statement.avx512) {
        emit_with(assembler, X86_BLEND_BY_SIGNS, to, select->c, in_register(select->b), spare << 4);
        return;
    }
    emit(assembler, X86_LOAD, spare, 0, in_register(select->c));
    emit_masked(assembler, X86_LOAD, spare, in_register(select->b), false);
    emit(assembler, X86_LOAD, to, 0, in_register(spare));
}

/* Integer arithmetic that comes this far has no form of its own, and must not get that of floats. */
static void lower_binary(struct assembler *assembler, const struct instruction *instruction) {
    static const enum x86_form binary[OPCODE_COUNT] = {
        [V_ADD] = X86_ADD, [V_SUB] = X86_SUB, [V_MUL] = X86_MUL,         [V_DIV] = X86_DIV,
        [V_MIN] = X86_MIN, [V_MAX] = X86_MAX, [V_ZIP_LOW] = X86_ZIP_LOW, [V_ZIP_HIGH] = X86_ZIP_HIGH};
    enum opcode opcode = instruction->opcode;
    if (binary[opcode] && (!computes_integers(assembler->mode) || opcode == V_ZIP_LOW || opcode == V_ZIP_HIGH))
        emit(assembler, binary[opcode], instruction->to, instruction->a, in_register(instruction->b));
    else if (!is_hint(opcode))
        cannot_print(assembler->statement.block, instruction);
}

static void lower(struct assembler *assembler, const struct instruction *instruction);

static void lower_activation(struct assembler *assembler, int value) {
    const struct block *block = assembler->statement.block;
    for (int i = 0; i < block->activation_length; i++) {
        struct instruction step = activation_step(block, i, value);
        lower(assembler, &step);
    }
}

static void lower(struct assembler *assembler, const struct instruction *instruction) {
    int to = instruction->to;
    if (instruction->opcode != V_CONSTANT && instruction->opcode != V_LOWEST && instruction->opcode != V_STORE)
        assembler->holds_constant[to] = false;
    if (computes_integers(assembler->mode) && lower_integer(assembler, instruction)) return;
    switch (instruction->opcode) {
    case V_LOAD: lower_load(assembler, instruction); break;
    case V_BROADCAST: emit(assembler, X86_BROADCAST, to, 0, element(assembler, instruction, 0)); break;
    case V_BROADCAST_PAIR: emit(assembler, X86_BROADCAST_PAIR, to, 0, element(assembler, instruction, 0)); break;
    case V_GATHER: lower_gather(assembler, instruction); break;
    case V_REAL_CONSTANT:
    case V_CONSTANT: lower_constant(assembler, to, (uint32_t)instruction->indices[0]); break;
    case V_LOWEST: lower_constant(assembler, to, 0xFF800000); break;
    case V_VALUES:
        emit(assembler, X86_LOAD, to, 0,
             constant_operand(&assembler->statement, instruction->values, assembler->lanes));
        break;
    case V_STORE: lower_store(assembler, instruction); break;
    case V_FMA: lower_multiply_add(assembler, instruction); break;
    case V_COUNT:
    case V_EXPONENT: lower_conversion(assembler, instruction); break;
    case V_FIELD:
        emit_with(assembler, X86_SHIFT_RIGHT, 0, to, in_register(instruction->a), 23);
        emit(assembler, X86_TO_FLOATS, to, 0, in_register(to));
        break;
    case V_TRUNCATE:
    case V_FLOOR: emit_with(assembler, X86_ROUND, to, 0, in_register(instruction->a), ROUND_DOWN); break;
    case V_SQRT: emit(assembler, X86_SQRT, to, 0, in_register(instruction->a)); break;
    case V_LESS:
    case V_EQUAL: lower_comparison(assembler, instruction); break;
    case V_SELECT: lower_select(assembler, instruction); break;
    case V_SUM_LANES: lower_across_lanes(assembler, to, X86_ADD); break;
    case V_MAX_LANES: lower_across_lanes(assembler, to, X86_MAX); break;
    case V_ACTIVATE: lower_activation(assembler, to); break;
    case V_BLEND: lower_blend(assembler, instruction, true); break;
    case V_PERMUTE: lower_permute(assembler, instruction); break;
    case V_KEEP: lower_keep(assembler, instruction); break;
    case V_LOAD_QUADS: lower_load_quads(assembler, instruction); break;
    case V_COPY:
    case V_COPY_SQUARE:
    case V_FILL:
    case V_LOOK_UP: lower_copy(assembler, instruction); break;
    case V_PREFETCH: emit(assembler, X86_PREFETCH, 0, 0, element(assembler, instruction, 0)); break;
    default: lower_binary(assembler, instruction);
    }
}

void print_machine_code(struct text *out, const struct block *block, const struct vector_mode *mode) {
    bool avx512 = mode->registers > MAX_REGISTERS / 2;
    struct assembler assembler = {.statement = {.out = out, .block = block, .avx512 = avx512},
                                  .mode = mode,
                                  .lanes = mode->lanes,
                                  .last = (avx512 ? MAX_REGISTERS : MAX_REGISTERS / 2) - 1};
    for (int i = 0; i < block->count; i++) lower(&assembler, &block->instructions[i]);
    end_statement(&assembler.statement);
}
