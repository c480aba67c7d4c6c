/* The few x86-64 vector instructions that kernels need, as bytes: VEX at 256 bits, EVEX at 512. */
#ifndef CONVGEN_TARGET_X86_ENCODER_H
#define CONVGEN_TARGET_X86_ENCODER_H

#include <stdbool.h>
#include <stdint.h>

enum x86_form {
    X86_LOAD,
    X86_STORE,
    X86_BROADCAST,
    X86_BROADCAST_PAIR,
    X86_BROADCAST_QUAD,
    X86_INSERT_LANE, /* into the first four lanes; the others become 0 */
    X86_INSERT_QUAD,
    X86_STORE_LANE, /* one of the first four */
    X86_EXTRACT_QUAD,
    X86_XOR,
    X86_ADD,
    X86_SUB,
    X86_MUL,
    X86_DIV,
    X86_MIN,
    X86_MAX,
    X86_FMA_TO_SUM,    /* reg += source * rm */
    X86_FMA_TO_FACTOR, /* reg = reg * source + rm */
    X86_ZIP_LOW,
    X86_ZIP_HIGH,
    X86_PERMUTE, /* rm by the indices in source */
    X86_PERMUTE_WITHIN_QUADS,
    X86_TO_INTEGERS,
    X86_TO_FLOATS,
    X86_SHIFT_LEFT, /* source = rm << immediate */
    X86_PREFETCH,
    X86_SQRT,
    X86_ROUND,
    X86_COMPARE, /* under AVX-512, into the mask register `reg` */

    /* For integers. On AVX-512 they need its BW and VL extensions. */
    X86_LOAD_QUAD,
    X86_STORE_QUAD,
    X86_STORE_PAIR,
    X86_BROADCAST_BYTE, /* over the first quad */
    X86_INSERT_BYTE,
    X86_STORE_BYTE,
    X86_INT8_TO_INT16,
    X86_UINT8_TO_INT16,
    X86_INT8_TO_INT32,
    X86_UINT8_TO_INT32,
    X86_ADD_INT32,
    X86_ADD_INT64,
    X86_SUB_INT16,
    X86_SUB_INT32,
    X86_MUL_INT32,
    X86_MUL_TO_INT64, /* of the even lanes */
    X86_DOT_PAIRS,
    X86_MIN_INT32,
    X86_MAX_INT32,
    X86_SHIFT_RIGHT,    /* source = rm >> immediate, with the sign */
    X86_SHIFT_RIGHT_64, /* the same for pairs of lanes, without it */
    X86_SHIFT_RIGHT_BY_LANES,
    X86_TO_NEAREST_INTEGERS,

    /* AVX2 only. */
    X86_LOAD_MASKED, /* by the mask in source */
    X86_BLEND,
    X86_BLEND_BY_SIGNS, /* of the register in the immediate's upper half */
    X86_AND,
    X86_PERMUTE_HALVES,
    X86_SHUFFLE_BYTES, /* source by the indices in rm */
    X86_BLEND_BYTES,   /* as X86_BLEND_BY_SIGNS */
    X86_ADD_INT8,      /* from here on, of the first quad */
    X86_SUB_INT8,
    X86_MIN_INT8,
    X86_MAX_INT8,
    X86_PACK_INT16,
    X86_PACK_INT8,
    X86_PACK_UINT8,
    X86_ZIP_LOW_BYTES,
    X86_ZIP_HIGH_BYTES,
    X86_LOAD_PAIR, /* into the first two lanes; the others become 0 */
    X86_STORE_HIGH_PAIR,

    /* AVX-512 only. */
    X86_PERMUTE_QUADS,
    X86_LOAD_MASK,     /* into the mask register `reg` */
    X86_INT32_TO_INT8, /* rm = reg, saturated */
    X86_UINT32_TO_UINT8,
    X86_DOT_BYTES, /* these two need VNNI */
    X86_ADD_DOT_PAIRS,
    X86_FORM_COUNT,
};

enum { X86_RAX = 0, X86_RCX = 1, X86_RDX = 2, X86_RSP = 4, X86_RSI = 6, X86_RDI = 7, X86_LONGEST = 15 };

/* A vector register, or memory at a general register plus a displacement. */
struct x86_operand {
    int reg;
    bool in_memory;
    int32_t displacement;
};

struct x86_instruction {
    enum x86_form form;
    int reg, source; /* leave a field 0 if the form does not use it */
    struct x86_operand rm;
    int immediate;
    int mask;     /* AVX-512's mask register; 0 is none */
    bool zeroing; /* of the lanes that the mask lacks */
};

/* Returns the length. */
int x86_encode(const struct x86_instruction *instruction, bool avx512, uint8_t bytes[X86_LONGEST]);

#endif
