/* Encodes the AArch64 instructions that kernels use. Each is one word. */
#ifndef CONVGEN_TARGET_ARM_ENCODER_H
#define CONVGEN_TARGET_ARM_ENCODER_H

#include <stdbool.h>
#include <stdint.h>

/* Most have the name of their mnemonic, with the bits of a lane where there are several. LOAD and STORE move so many
 * bytes of a vector register. tests/target/test_arm_encoder.c spells each out. */
enum a64_form {
    A64_NONE,
    A64_LOAD_16,
    A64_LOAD_8,
    A64_LOAD_4,
    A64_STORE_16,
    A64_STORE_8,
    A64_STORE_4,
    A64_LDR,
    A64_LDRSH,
    A64_LDRSB,
    A64_LDRB,
    A64_STR,
    A64_STRH,
    A64_STRB,
    A64_ADD_LOW,
    A64_ADD_HIGH,
    A64_SUB_LOW,
    A64_SUB_HIGH,
    A64_ADD_ADDRESS,
    A64_MOVZ,
    A64_MOVK_16,
    A64_MOVK_32,
    A64_MOVK_48,
    A64_CBZ,
    A64_CBNZ,
    A64_B,
    A64_RET,
    A64_INS_8,
    A64_INS_16,
    A64_INS_32,
    A64_UMOV_8,
    A64_UMOV_16,
    A64_UMOV_32,
    A64_DUP_8,
    A64_DUP_16,
    A64_DUP_32,
    A64_DUP_FIRST,
    A64_ZERO,
    A64_ORR,
    A64_AND,
    A64_BSL,
    A64_NOT,
    A64_ZIP1,
    A64_ZIP2,
    A64_TBL,
    A64_TBX_4,
    A64_FADD,
    A64_FSUB,
    A64_FMUL,
    A64_FDIV,
    A64_FMLA,
    A64_FMLA_FIRST,
    A64_FMIN,
    A64_FMAX,
    A64_FMINNM,
    A64_FMAXNM,
    A64_FADDP,
    A64_FMAXP,
    A64_FCMGT,
    A64_FCMEQ,
    A64_FCMGT_ZERO,
    A64_FSQRT,
    A64_FRINTM,
    A64_FCVTZS,
    A64_FCVTNS,
    A64_SCVTF,
    A64_SHL_23,
    A64_SSHR_23,
    A64_SSRA_31,
    A64_ADD_8,
    A64_ADD_32,
    A64_SUB_8,
    A64_SUB_16,
    A64_SUB_32,
    A64_MUL_32,
    A64_SMIN_8,
    A64_SMIN_32,
    A64_SMAX_8,
    A64_SMAX_32,
    A64_ADDP,
    A64_NEG,
    A64_SQRDMULH,
    A64_SQDMULH,
    A64_SRSHL,
    A64_SSHL,
    A64_SXTL_8,
    A64_UXTL_8,
    A64_SXTL_16,
    A64_SQXTN_32,
    A64_SQXTN2_32,
    A64_SQXTN_16,
    A64_SQXTUN_16,
    A64_SADDW,
    A64_SADDW2,
    A64_SMLAL,
    A64_SMLAL2,
    A64_SMLAL_LANE,
    A64_SMLAL2_LANE,
    A64_SDOT_LANE,
    A64_FORM_COUNT
};

/* The registers are those of the manual's fields Rd, Rn and Rm. The immediate is a displacement in bytes, a lane, a
 * number, or a jump in instructions. */
struct a64_instruction {
    enum a64_form form;
    int d, n, m;
    int64_t immediate;
};

/* Whether a load or a store can have this displacement. */
bool a64_reaches(enum a64_form form, int64_t displacement);

uint32_t a64_encode(struct a64_instruction instruction);

#endif
