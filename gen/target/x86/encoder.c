#include "target/x86/encoder.h"

enum prefix { NO_PREFIX, PREFIX_66, PREFIX_F3 };
enum map { MAP_0F = 1, MAP_0F38, MAP_0F3A };

enum flag {
    IMMEDIATE = 1,
    NARROW = 2,      /* 128 bits, whatever the target's width */
    ALWAYS_VEX = 4,  /* also under AVX-512 */
    LEGACY = 8,      /* neither VEX nor EVEX */
    WIDE_LANES = 16, /* of 64 bits, which only EVEX says */
};

struct encoding {
    enum prefix prefix;
    enum map map;
    int opcode;
    unsigned flags;
    int memory_bytes; /* EVEX counts a short displacement in these; 0 is a whole vector */
    int extension;    /* if not 0, it stands in the `reg` field */
};

static const struct encoding encodings[X86_FORM_COUNT] = {
    [X86_LOAD] = {NO_PREFIX, MAP_0F, 0x10, 0, 0, 0},
    [X86_STORE] = {NO_PREFIX, MAP_0F, 0x11, 0, 0, 0},
    [X86_BROADCAST] = {PREFIX_66, MAP_0F38, 0x18, 0, 4, 0},
    [X86_BROADCAST_PAIR] = {PREFIX_66, MAP_0F38, 0x19, WIDE_LANES, 8, 0},
    [X86_BROADCAST_QUAD] = {PREFIX_66, MAP_0F38, 0x1A, 0, 16, 0},
    [X86_INSERT_LANE] = {PREFIX_66, MAP_0F3A, 0x21, IMMEDIATE | NARROW, 4, 0},
    [X86_INSERT_QUAD] = {PREFIX_66, MAP_0F3A, 0x18, IMMEDIATE, 16, 0},
    [X86_STORE_LANE] = {PREFIX_66, MAP_0F3A, 0x17, IMMEDIATE | NARROW, 4, 0},
    [X86_EXTRACT_QUAD] = {PREFIX_66, MAP_0F3A, 0x19, IMMEDIATE, 16, 0},
    [X86_XOR] = {PREFIX_66, MAP_0F, 0xEF, 0, 0, 0},
    [X86_ADD] = {NO_PREFIX, MAP_0F, 0x58, 0, 0, 0},
    [X86_SUB] = {NO_PREFIX, MAP_0F, 0x5C, 0, 0, 0},
    [X86_MUL] = {NO_PREFIX, MAP_0F, 0x59, 0, 0, 0},
    [X86_DIV] = {NO_PREFIX, MAP_0F, 0x5E, 0, 0, 0},
    [X86_MIN] = {NO_PREFIX, MAP_0F, 0x5D, 0, 0, 0},
    [X86_MAX] = {NO_PREFIX, MAP_0F, 0x5F, 0, 0, 0},
    [X86_FMA_TO_SUM] = {PREFIX_66, MAP_0F38, 0xB8, 0, 0, 0},
    [X86_FMA_TO_FACTOR] = {PREFIX_66, MAP_0F38, 0xA8, 0, 0, 0},
    [X86_ZIP_LOW] = {NO_PREFIX, MAP_0F, 0x14, 0, 0, 0},
    [X86_ZIP_HIGH] = {NO_PREFIX, MAP_0F, 0x15, 0, 0, 0},
    [X86_PERMUTE] = {PREFIX_66, MAP_0F38, 0x16, 0, 0, 0},
    [X86_PERMUTE_WITHIN_QUADS] = {PREFIX_66, MAP_0F3A, 0x04, IMMEDIATE, 0, 0},
    [X86_TO_INTEGERS] = {PREFIX_F3, MAP_0F, 0x5B, 0, 0, 0},
    [X86_TO_FLOATS] = {NO_PREFIX, MAP_0F, 0x5B, 0, 0, 0},
    [X86_SHIFT_LEFT] = {PREFIX_66, MAP_0F, 0x72, IMMEDIATE, 0, 6},
    [X86_PREFETCH] = {NO_PREFIX, MAP_0F, 0x18, LEGACY, 0, 1},
    [X86_SQRT] = {NO_PREFIX, MAP_0F, 0x51, 0, 0, 0},
    [X86_ROUND] = {PREFIX_66, MAP_0F3A, 0x08, IMMEDIATE, 0, 0},
    [X86_COMPARE] = {NO_PREFIX, MAP_0F, 0xC2, IMMEDIATE, 0, 0},
    [X86_BLEND_BY_SIGNS] = {PREFIX_66, MAP_0F3A, 0x4A, IMMEDIATE, 0, 0},
    [X86_LOAD_MASKED] = {PREFIX_66, MAP_0F38, 0x2C, 0, 0, 0},
    [X86_STORE_QUAD] = {NO_PREFIX, MAP_0F, 0x11, NARROW, 16, 0},
    [X86_STORE_PAIR] = {NO_PREFIX, MAP_0F, 0x13, NARROW, 8, 0},
    [X86_BLEND] = {PREFIX_66, MAP_0F3A, 0x0C, IMMEDIATE, 0, 0},
    [X86_AND] = {NO_PREFIX, MAP_0F, 0x54, 0, 0, 0},
    [X86_PERMUTE_HALVES] = {PREFIX_66, MAP_0F3A, 0x06, IMMEDIATE, 0, 0},
    [X86_PERMUTE_QUADS] = {PREFIX_66, MAP_0F3A, 0x23, IMMEDIATE, 0, 0},
    [X86_LOAD_MASK] = {NO_PREFIX, MAP_0F, 0x90, NARROW | ALWAYS_VEX, 0, 0},
    [X86_LOAD_QUAD] = {NO_PREFIX, MAP_0F, 0x10, NARROW, 16, 0},
    [X86_BROADCAST_BYTE] = {PREFIX_66, MAP_0F38, 0x78, NARROW, 1, 0},
    [X86_INSERT_BYTE] = {PREFIX_66, MAP_0F3A, 0x20, IMMEDIATE | NARROW, 1, 0},
    [X86_STORE_BYTE] = {PREFIX_66, MAP_0F3A, 0x14, IMMEDIATE | NARROW, 1, 0},
    [X86_INT8_TO_INT16] = {PREFIX_66, MAP_0F38, 0x20, 0, 32, 0},
    [X86_UINT8_TO_INT16] = {PREFIX_66, MAP_0F38, 0x30, 0, 32, 0},
    [X86_INT8_TO_INT32] = {PREFIX_66, MAP_0F38, 0x21, 0, 16, 0},
    [X86_UINT8_TO_INT32] = {PREFIX_66, MAP_0F38, 0x31, 0, 16, 0},
    [X86_ADD_INT32] = {PREFIX_66, MAP_0F, 0xFE, 0, 0, 0},
    [X86_ADD_INT64] = {PREFIX_66, MAP_0F, 0xD4, WIDE_LANES, 0, 0},
    [X86_SUB_INT16] = {PREFIX_66, MAP_0F, 0xF9, 0, 0, 0},
    [X86_SUB_INT32] = {PREFIX_66, MAP_0F, 0xFA, 0, 0, 0},
    [X86_MUL_INT32] = {PREFIX_66, MAP_0F38, 0x40, 0, 0, 0},
    [X86_MUL_TO_INT64] = {PREFIX_66, MAP_0F38, 0x28, WIDE_LANES, 0, 0},
    [X86_DOT_PAIRS] = {PREFIX_66, MAP_0F, 0xF5, 0, 0, 0},
    [X86_MIN_INT32] = {PREFIX_66, MAP_0F38, 0x39, 0, 0, 0},
    [X86_MAX_INT32] = {PREFIX_66, MAP_0F38, 0x3D, 0, 0, 0},
    [X86_SHIFT_RIGHT] = {PREFIX_66, MAP_0F, 0x72, IMMEDIATE, 0, 4},
    [X86_SHIFT_RIGHT_64] = {PREFIX_66, MAP_0F, 0x73, IMMEDIATE | WIDE_LANES, 0, 2},
    [X86_SHIFT_RIGHT_BY_LANES] = {PREFIX_66, MAP_0F38, 0x46, 0, 0, 0},
    [X86_TO_NEAREST_INTEGERS] = {PREFIX_66, MAP_0F, 0x5B, 0, 0, 0},
    [X86_ADD_INT8] = {PREFIX_66, MAP_0F, 0xFC, NARROW, 0, 0},
    [X86_SUB_INT8] = {PREFIX_66, MAP_0F, 0xF8, NARROW, 0, 0},
    [X86_MIN_INT8] = {PREFIX_66, MAP_0F38, 0x38, NARROW, 0, 0},
    [X86_MAX_INT8] = {PREFIX_66, MAP_0F38, 0x3C, NARROW, 0, 0},
    [X86_PACK_INT16] = {PREFIX_66, MAP_0F, 0x6B, NARROW, 0, 0},
    [X86_PACK_INT8] = {PREFIX_66, MAP_0F, 0x63, NARROW, 0, 0},
    [X86_PACK_UINT8] = {PREFIX_66, MAP_0F, 0x67, NARROW, 0, 0},
    [X86_ZIP_LOW_BYTES] = {PREFIX_66, MAP_0F, 0x60, NARROW, 0, 0},
    [X86_ZIP_HIGH_BYTES] = {PREFIX_66, MAP_0F, 0x68, NARROW, 0, 0},
    [X86_LOAD_PAIR] = {PREFIX_F3, MAP_0F, 0x7E, NARROW, 0, 0},
    [X86_STORE_HIGH_PAIR] = {NO_PREFIX, MAP_0F, 0x17, NARROW, 0, 0},
    [X86_INT32_TO_INT8] = {PREFIX_F3, MAP_0F38, 0x21, 0, 16, 0},
    [X86_UINT32_TO_UINT8] = {PREFIX_F3, MAP_0F38, 0x11, 0, 16, 0},
    [X86_DOT_BYTES] = {PREFIX_66, MAP_0F38, 0x50, 0, 0, 0},
    [X86_ADD_DOT_PAIRS] = {PREFIX_66, MAP_0F38, 0x52, 0, 0, 0},
    [X86_SHUFFLE_BYTES] = {PREFIX_66, MAP_0F38, 0x00, 0, 0, 0},
    [X86_BLEND_BYTES] = {PREFIX_66, MAP_0F3A, 0x4C, IMMEDIATE, 0, 0},
};

/* The prefixes store the high bits of register numbers inverted. */
static int inverted_bit(int number, int bit) {
    return ~number >> bit & 1;
}

static uint8_t *put(uint8_t *next, int byte) {
    *next = (uint8_t)byte;
    return next + 1;
}

static int source_and_prefix(const struct x86_instruction *instruction, const struct encoding *encoding) {
    return (~instruction->source & 15) << 3 | (int)encoding->prefix;
}

static uint8_t *put_vex(uint8_t *next, const struct x86_instruction *instruction, const struct encoding *encoding) {
    int reg = inverted_bit(instruction->reg, 3) << 7, rm = inverted_bit(instruction->rm.reg, 3);
    int last = source_and_prefix(instruction, encoding) | (encoding->flags & NARROW ? 0 : 4);
    if (encoding->map == MAP_0F && rm) return put(put(next, 0xC5), reg | last);
    return put(put(put(next, 0xC4), reg | 0x40 | rm << 5 | (int)encoding->map), last);
}

static uint8_t *put_evex(uint8_t *next, const struct x86_instruction *instruction, const struct encoding *encoding) {
    int reg = instruction->reg, rm = instruction->rm.reg;
    next = put(next, 0x62);
    next = put(next, inverted_bit(reg, 3) << 7 | inverted_bit(rm, 4) << 6 | inverted_bit(rm, 3) << 5 |
                         inverted_bit(reg, 4) << 4 | (int)encoding->map);
    next = put(next, (encoding->flags & WIDE_LANES ? 0x80 : 0) | source_and_prefix(instruction, encoding) | 4);
    return put(next, instruction->zeroing << 7 | (encoding->flags & NARROW ? 0 : 0x40) |
                         inverted_bit(instruction->source, 4) << 3 | instruction->mask);
}

static uint8_t *put_operands(uint8_t *next, int reg, struct x86_operand rm, int32_t unit) {
    int fields = (reg & 7) << 3 | (rm.reg & 7);
    if (!rm.in_memory) return put(next, 0xC0 | fields);
    int32_t units = rm.displacement / unit;
    bool is_short = rm.displacement % unit == 0 && units >= INT8_MIN && units <= INT8_MAX;
    int mode = is_short ? 0x40 : 0x80;
    next = put(next, (rm.displacement == 0 ? 0 : mode) | fields);
    if (rm.reg == X86_RSP) next = put(next, 0x24); /* this base needs a SIB byte */
    if (rm.displacement == 0) return next;
    if (is_short) return put(next, units);
    for (int shift = 0; shift < 32; shift += 8) next = put(next, (int)((uint32_t)rm.displacement >> shift & 0xFF));
    return next;
}

int x86_encode(const struct x86_instruction *instruction, bool avx512, uint8_t bytes[X86_LONGEST]) {
    const struct encoding *encoding = &encodings[instruction->form];
    uint8_t *next = bytes;
    int32_t unit = 1;
    if (encoding->flags & LEGACY) {
        next = put(next, 0x0F);
    } else if (avx512 && !(encoding->flags & ALWAYS_VEX)) {
        next = put_evex(next, instruction, encoding);
        unit = encoding->memory_bytes ? encoding->memory_bytes : 64;
    } else {
        next = put_vex(next, instruction, encoding);
    }
    next = put(next, encoding->opcode);
    next = put_operands(next, encoding->extension ? encoding->extension : instruction->reg, instruction->rm, unit);
    if (encoding->flags & IMMEDIATE) next = put(next, instruction->immediate);
    return (int)(next - bytes);
}
