#include "target/arm/encoder.h"

static const struct {
    uint32_t word;   /* with zeros for all operands */
    int shift, bits; /* of the immediate's field */
    int bytes;       /* that a load or a store moves */
} forms[A64_FORM_COUNT] = {
    [A64_LOAD_16] = {.word = 0x3DC00000, .bytes = 16},
    [A64_LOAD_8] = {.word = 0xFD400000, .bytes = 8},
    [A64_LOAD_4] = {.word = 0xBD400000, .bytes = 4},
    [A64_STORE_16] = {.word = 0x3D800000, .bytes = 16},
    [A64_STORE_8] = {.word = 0xFD000000, .bytes = 8},
    [A64_STORE_4] = {.word = 0xBD000000, .bytes = 4},
    [A64_LDR] = {.word = 0xB9400000, .bytes = 4},
    [A64_LDRSH] = {.word = 0x79C00000, .bytes = 2},
    [A64_LDRSB] = {.word = 0x39C00000, .bytes = 1},
    [A64_LDRB] = {.word = 0x39400000, .bytes = 1},
    [A64_STR] = {.word = 0xB9000000, .bytes = 4},
    [A64_STRH] = {.word = 0x79000000, .bytes = 2},
    [A64_STRB] = {.word = 0x39000000, .bytes = 1},
    [A64_ADD_LOW] = {.word = 0x91000000, 10, 12},
    [A64_ADD_HIGH] = {.word = 0x91400000, 10, 12},
    [A64_SUB_LOW] = {.word = 0xD1000000, 10, 12},
    [A64_SUB_HIGH] = {.word = 0xD1400000, 10, 12},
    [A64_ADD_ADDRESS] = {.word = 0x8B000000},
    [A64_MOVZ] = {.word = 0xD2800000, 5, 16},
    [A64_MOVK_16] = {.word = 0xF2A00000, 5, 16},
    [A64_MOVK_32] = {.word = 0xF2C00000, 5, 16},
    [A64_MOVK_48] = {.word = 0xF2E00000, 5, 16},
    [A64_CBZ] = {.word = 0x34000000, 5, 19},
    [A64_CBNZ] = {.word = 0x35000000, 5, 19},
    [A64_B] = {.word = 0x14000000, 0, 26},
    [A64_RET] = {.word = 0xD65F03C0},
    [A64_INS_8] = {.word = 0x4E011C00, 17, 4},
    [A64_INS_16] = {.word = 0x4E021C00, 18, 3},
    [A64_INS_32] = {.word = 0x4E041C00, 19, 2},
    [A64_UMOV_8] = {.word = 0x0E013C00, 17, 4},
    [A64_UMOV_16] = {.word = 0x0E023C00, 18, 3},
    [A64_UMOV_32] = {.word = 0x0E043C00, 19, 2},
    [A64_DUP_8] = {.word = 0x4E010C00},
    [A64_DUP_16] = {.word = 0x4E020C00},
    [A64_DUP_32] = {.word = 0x4E040C00},
    [A64_DUP_FIRST] = {.word = 0x4E040400},
    [A64_ZERO] = {.word = 0x4F000400},
    [A64_ORR] = {.word = 0x4EA01C00},
    [A64_AND] = {.word = 0x4E201C00},
    [A64_BSL] = {.word = 0x6E601C00},
    [A64_NOT] = {.word = 0x6E205800},
    [A64_ZIP1] = {.word = 0x4E803800},
    [A64_ZIP2] = {.word = 0x4E807800},
    [A64_TBL] = {.word = 0x4E000000},
    [A64_TBX_4] = {.word = 0x4E007000},
    [A64_FADD] = {.word = 0x4E20D400},
    [A64_FSUB] = {.word = 0x4EA0D400},
    [A64_FMUL] = {.word = 0x6E20DC00},
    [A64_FDIV] = {.word = 0x6E20FC00},
    [A64_FMLA] = {.word = 0x4E20CC00},
    [A64_FMLA_FIRST] = {.word = 0x4F801000},
    [A64_FMIN] = {.word = 0x4EA0F400},
    [A64_FMAX] = {.word = 0x4E20F400},
    [A64_FMINNM] = {.word = 0x4EA0C400},
    [A64_FMAXNM] = {.word = 0x4E20C400},
    [A64_FADDP] = {.word = 0x6E20D400},
    [A64_FMAXP] = {.word = 0x6E20F400},
    [A64_FCMGT] = {.word = 0x6EA0E400},
    [A64_FCMEQ] = {.word = 0x4E20E400},
    [A64_FCMGT_ZERO] = {.word = 0x4EA0C800},
    [A64_FSQRT] = {.word = 0x6EA1F800},
    [A64_FRINTM] = {.word = 0x4E219800},
    [A64_FCVTZS] = {.word = 0x4EA1B800},
    [A64_FCVTNS] = {.word = 0x4E21A800},
    [A64_SCVTF] = {.word = 0x4E21D800},
    [A64_SHL_23] = {.word = 0x4F375400},
    [A64_SSHR_23] = {.word = 0x4F290400},
    [A64_SSRA_31] = {.word = 0x4F211400},
    [A64_ADD_8] = {.word = 0x4E208400},
    [A64_ADD_32] = {.word = 0x4EA08400},
    [A64_SUB_8] = {.word = 0x6E208400},
    [A64_SUB_16] = {.word = 0x6E608400},
    [A64_SUB_32] = {.word = 0x6EA08400},
    [A64_MUL_32] = {.word = 0x4EA09C00},
    [A64_SMIN_8] = {.word = 0x4E206C00},
    [A64_SMIN_32] = {.word = 0x4EA06C00},
    [A64_SMAX_8] = {.word = 0x4E206400},
    [A64_SMAX_32] = {.word = 0x4EA06400},
    [A64_ADDP] = {.word = 0x4EA0BC00},
    [A64_NEG] = {.word = 0x6EA0B800},
    [A64_SQRDMULH] = {.word = 0x6EA0B400},
    [A64_SQDMULH] = {.word = 0x4EA0B400},
    [A64_SRSHL] = {.word = 0x4EA05400},
    [A64_SSHL] = {.word = 0x4EA04400},
    [A64_SXTL_8] = {.word = 0x0F08A400},
    [A64_UXTL_8] = {.word = 0x2F08A400},
    [A64_SXTL_16] = {.word = 0x0F10A400},
    [A64_SQXTN_32] = {.word = 0x0E614800},
    [A64_SQXTN2_32] = {.word = 0x4E614800},
    [A64_SQXTN_16] = {.word = 0x0E214800},
    [A64_SQXTUN_16] = {.word = 0x2E212800},
    [A64_SADDW] = {.word = 0x0E601000},
    [A64_SADDW2] = {.word = 0x4E601000},
    [A64_SMLAL] = {.word = 0x0E608000},
    [A64_SMLAL2] = {.word = 0x4E608000},
    [A64_SMLAL_LANE] = {.word = 0x0F402000, 20, 2},
    [A64_SMLAL2_LANE] = {.word = 0x4F402000, 20, 2},
    [A64_SDOT_LANE] = {.word = 0x4F80E000, 21, 1},
};

/* A displacement is either a count of whole accesses in 12 bits, or a signed count of bytes in 9. */
enum { IS_SCALED = 1 << 24 };

static bool is_scaled(enum a64_form form, int64_t displacement) {
    return displacement >= 0 && displacement % forms[form].bytes == 0 && displacement / forms[form].bytes < 4096;
}

bool a64_reaches(enum a64_form form, int64_t displacement) {
    return is_scaled(form, displacement) || (displacement >= -256 && displacement < 256);
}

static uint32_t field(int64_t value, int shift, int bits) {
    return ((uint32_t)value & ((1U << bits) - 1)) << shift;
}

uint32_t a64_encode(struct a64_instruction instruction) {
    enum a64_form form = instruction.form;
    uint32_t word =
        forms[form].word | field(instruction.d, 0, 5) | field(instruction.n, 5, 5) | field(instruction.m, 16, 5);
    if (forms[form].bytes == 0) return word | field(instruction.immediate, forms[form].shift, forms[form].bits);
    if (is_scaled(form, instruction.immediate)) return word | field(instruction.immediate / forms[form].bytes, 10, 12);
    return (word & ~(uint32_t)IS_SCALED) | field(instruction.immediate, 12, 9);
}
