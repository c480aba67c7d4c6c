/* AArch64's Advanced SIMD, as intrinsics. */
#include "target/arm/machine_code.h"
#include "target/dialect.h"
#include "target/isa.h"
#include "templates.h"

/* fmin and fmax give a NaN where either operand is one, which is all that the activations need of the order. */
static const struct dialect floats = {
    .forms =
        {
            [V_BROADCAST] = "$d = vdupq_n_f32($e);",
            [V_GATHER] = "$d = (float32x4_t){$L};",
            [V_CONSTANT] = "$d = vdupq_n_f32($v);",
            [V_VALUES] = "$d = (float32x4_t){$V};",
            [V_LOWEST] = "$d = vdupq_n_f32($n_lowest.value);",
            [V_COUNT] = "$d = vdupq_n_f32((float)$f);",
            [V_ADD] = "$d = vaddq_f32($a, $b);",
            [V_SUB] = "$d = vsubq_f32($a, $b);",
            [V_MUL] = "$d = vmulq_f32($a, $b);",
            [V_DIV] = "$d = vdivq_f32($a, $b);",
            [V_FMA] = "$d = vfmaq_f32($c, $a, $b);",
            [V_MIN] = "$d = vminq_f32($a, $b);",
            [V_MAX] = "$d = vmaxq_f32($a, $b);",
            [V_TRUNCATE] = "$d = vrndq_f32($a);",
            [V_EXPONENT] = "$d = vreinterpretq_f32_s32(vshlq_n_s32(vcvtq_s32_f32($a), 23));",
            [V_FIELD] = "$d = vcvtq_f32_s32(vshrq_n_s32(vreinterpretq_s32_f32($a), 23));",
            [V_FLOOR] = "$d = vrndmq_f32($a);",
            [V_SQRT] = "$d = vsqrtq_f32($a);",
            [V_LESS] = "$d = vbslq_f32(vcltq_f32($a, $b), vdupq_n_f32(1), vdupq_n_f32(0));",
            [V_EQUAL] = "$d = vbslq_f32(vceqq_f32($a, $b), vdupq_n_f32(1), vdupq_n_f32(0));",
            [V_SELECT] = "$d = vbslq_f32(vcgtq_f32($a, vdupq_n_f32(0)), $b, $c);",
            [V_SUM_LANES] = "$d = vdupq_n_f32(vaddvq_f32($d));",
            [V_MAX_LANES] = "$d = vdupq_n_f32(vmaxvq_f32($d));",
            [V_ACTIVATE] = "$d = $n_$f($d);",
            [V_BLEND] = "$d = vbslq_f32(vreinterpretq_u32_s32((int32x4_t){$k}), vld1q_f32($p), $d);",
            [V_PERMUTE] = "$d = $N_PERMUTE($a, $i);",
            [V_KEEP] = "$d = vreinterpretq_f32_s32(vandq_s32(vreinterpretq_s32_f32($d), (int32x4_t){$k}));",
            [V_LOAD_QUADS] = "$d = vld1q_f32($p);",
            [V_ZIP_LOW] = "$d = vzip1q_f32($a, $b);",
            [V_ZIP_HIGH] = "$d = vzip2q_f32($a, $b);",
            [V_FENCE] = "$N_RELOAD;",
        },
    .loads = {"$d = vld1q_f32($p);"},
    .stores = {"vst1q_f32($p, $a);"},
    .to_sum = "$N_FMA($d, $a, $b);",
    .by_scalar = "$N_TIMES($d, $a, $b);",
    .scalar_load = "$N_SCALAR($d, $e);",
};

/* Eight lanes: inputs and weights are int16 in one register, and sums are int32 in two. */
static const struct dialect integers = {
    .forms =
        {
            [V_BROADCAST] = "$d[$l] = vdupq_n_s32($e);",
            [V_CONSTANT] = "$d[$l] = vdupq_n_s32($j);",
            [V_VALUES] = "$d[$l] = vld1q_s32(((const int32_t[]){$i}) + 4 * $l);",
            [V_ADD] = "$d[$l] = vaddq_s32($a[$l], $b[$l]);",
            [V_SUB] = "$d[$l] = vsubq_s32($a[$l], $b[$l]);",
            [V_MUL] = "$d[$l] = vmulq_s32($a[$l], $b[$l]);",
            [V_MIN] = "$d[$l] = vminq_s32($a[$l], $b[$l]);",
            [V_MAX] = "$d[$l] = vmaxq_s32($a[$l], $b[$l]);",
            [V_SUM_LANES] = "$d[0] = vdupq_n_s32(vaddvq_s32(vaddq_s32($d[0], $d[1])));",
            [V_MULTIPLY_HIGH] = "$d[$l] = vqrdmulhq_s32($a[$l], $b[$l]);",
            [V_MULTIPLY_FLOOR] = "$d[$l] = vqdmulhq_s32($a[$l], $b[$l]);",
            [V_ROUND_UP] = "$d[$l] = vrshlq_s32($a[$l], vmvnq_s32($b[$l]));",
            [V_ROUND_AWAY] = "$d[$l] = vrshlq_s32(vsraq_n_s32($a[$l], $a[$l], 31), vmvnq_s32($b[$l]));",
            [V_SCALE] = "$d[$l] = vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32($a[$l]), vreinterpretq_f32_s32($b[$l])));",
            [V_CORRECT] = "$d[$l] = vaddq_s32($d[$l], vreinterpretq_s32_s8(vld1q_s8($p + 16 * $l)));",
            [V_FENCE] = "$N_RELOAD;",
        },
    .narrow_forms =
        {
            [V_BROADCAST] = "$d = vdupq_n_s16($e);",
            [V_GATHER] = "$d = (int16x8_t){$L};",
            [V_ADD] = "$d[0] = vaddw_s16($a[0], vget_low_s16($b));\n$d[1] = vaddw_high_s16($a[1], $b);",
            [V_SUB] = "$d[0] = vsubw_s16($a[0], vget_low_s16($b));\n$d[1] = vsubw_high_s16($a[1], $b);",
            [V_FMA] = "$N_MLA($d, $a, $b);",
        },
    .loads =
        {
            [TYPE_INT8] = "$d = vmovl_s8(vld1_s8($p));",
            [TYPE_UINT8] = "$d = vreinterpretq_s16_u16(vmovl_u8(vld1_u8($p)));",
            [TYPE_INT16] = "$d = vld1q_s16($p);",
            [TYPE_INT32] = "$d[$l] = vld1q_s32($p + 4 * $l);",
        },
    .stores =
        {
            [TYPE_INT8] = "vst1_s8($p, vqmovn_s16(vqmovn_high_s32(vqmovn_s32($a[0]), $a[1])));",
            [TYPE_UINT8] = "vst1_u8($p, vqmovun_s16(vqmovn_high_s32(vqmovn_s32($a[0]), $a[1])));",
            [TYPE_INT32] = "vst1q_s32($p, $a[0]);\nvst1q_s32($p + 4, $a[1]);",
        },
    .subtraction = "$d = vsubq_s16($d, vdupq_n_s16($z));",
    .copies =
        {
            [TYPE_INT8] = {[TYPE_INT8] = "vst1q_s8($p, vld1q_s8($q));",
                           [TYPE_INT16] = "vst1q_s16($p, vsubl_s8(vld1_s8($q), vdup_n_s8($z)));"},
            [TYPE_UINT8] = {[TYPE_INT8] = "vst1q_s8($p, vreinterpretq_s8_u8(veorq_u8(vld1q_u8($q), vdupq_n_u8(128))));",
                            [TYPE_INT16] =
                                "vst1q_s16($p, vreinterpretq_s16_u16(vsubl_u8(vld1_u8($q), vdup_n_u8($z))));"},
        },
    .registers = 2,
};

#define HALVES_OF(load) "$d[1] = vmovl_high_s16(" load ");\n$d[0] = vmovl_s16(vget_low_s16(" load "));"

/* In a map, what is loaded is as wide as a sum. fmaxnm gives the number where one operand is a NaN. */
static const struct dialect maps = {
    .base = &integers,
    .forms =
        {
            [V_SHIFT_DOWN] = "$d[$l] = vshlq_s32($a[$l], vnegq_s32($b[$l]));",
            [V_TO_REAL] = "$d[$l] = vreinterpretq_s32_f32(vcvtq_f32_s32($a[$l]));",
            [V_TO_INTEGER] = "$d[$l] = vcvtq_s32_f32(vreinterpretq_f32_s32($a[$l]));",
            [V_TO_NEAREST] = "$d[$l] = vcvtnq_s32_f32(vreinterpretq_f32_s32($a[$l]));",
            [V_REAL_CONSTANT] = "$d[$l] = vreinterpretq_s32_f32(vdupq_n_f32($v));",
            [V_REAL_ADD] = "$N_REAL(fadd, $d[$l], $a[$l], $b[$l]);",
            [V_REAL_SUB] = "$N_REAL(fsub, $d[$l], $a[$l], $b[$l]);",
            [V_REAL_MUL] = "$N_REAL(fmul, $d[$l], $a[$l], $b[$l]);",
            [V_REAL_DIV] = "$N_REAL(fdiv, $d[$l], $a[$l], $b[$l]);",
            [V_REAL_MIN] = "$N_REAL(fminnm, $d[$l], $a[$l], $b[$l]);",
            [V_REAL_MAX] = "$N_REAL(fmaxnm, $d[$l], $a[$l], $b[$l]);",
            [V_LOOK_UP] = "$n_look_up($p, $q, $t, $C);",
        },
    .narrow_forms = {[V_BROADCAST] = "$d[$l] = vdupq_n_s32($e);",
                     [V_GATHER] = "$d[$l] = vld1q_s32(((const int32_t[]){$L}) + 4 * $l);"},
    .float_loads = {[V_BROADCAST] = "$d[$l] = vreinterpretq_s32_f32(vdupq_n_f32($e));",
                    [V_GATHER] = "$d[$l] = vreinterpretq_s32_f32(vld1q_f32(((const float[]){$L}) + 4 * $l));"},
    .loads =
        {
            [TYPE_FLOAT32] = "$d[$l] = vreinterpretq_s32_f32(vld1q_f32($p + 4 * $l));",
            [TYPE_INT8] = HALVES_OF("vmovl_s8(vld1_s8($p))"),
            [TYPE_UINT8] = HALVES_OF("vreinterpretq_s16_u16(vmovl_u8(vld1_u8($p)))"),
        },
    .stores = {[TYPE_FLOAT32] = "vst1q_f32($p, vreinterpretq_f32_s32($a[0]));\n"
                                "vst1q_f32($p + 4, vreinterpretq_f32_s32($a[1]));"},
    .registers = 2,
};

/* One load serves four inputs, which smlal then takes by lane. */
static const struct dialect by_lanes = {
    .base = &integers,
    .narrow_forms = {[V_BROADCAST] = "$d = vld1_s16($p);", [V_FMA] = "$N_DOT4($d, $a, $b);"},
    .loads =
        {
            [TYPE_INT8] = ("$d[0] = vmovl_s8(vld1_s8($p)), $d[1] = vmovl_s8(vld1_s8($p + 8));\n"
                           "$d[2] = vmovl_s8(vld1_s8($p + 16)), $d[3] = vmovl_s8(vld1_s8($p + 24));"),
            [TYPE_INT16] = ("$d[0] = vld1q_s16($p), $d[1] = vld1q_s16($p + 8);\n"
                            "$d[2] = vld1q_s16($p + 16), $d[3] = vld1q_s16($p + 24);"),
        },
    .subtraction = ("$d[0] = vsubq_s16($d[0], vdupq_n_s16($z)), $d[1] = vsubq_s16($d[1], vdupq_n_s16($z));\n"
                    "$d[2] = vsubq_s16($d[2], vdupq_n_s16($z)), $d[3] = vsubq_s16($d[3], vdupq_n_s16($z));"),
    .registers = 2,
};

static const struct dialect by_sdot = {
    .base = &integers,
    .narrow_forms = {[V_BROADCAST] = "$d = vld1_s8($p);", [V_FMA] = "$N_DOT8($d, $a, $b);"},
    .loads = {[TYPE_INT8] = ("$d[0] = vld1q_s8($p), $d[1] = vld1q_s8($p + 16);\n"
                             "$d[2] = vld1q_s8($p + 32), $d[3] = vld1q_s8($p + 48);")},
    .registers = 2,
};

/* Helium spells these the same. */
const struct dialect arm_bytes = {
    .forms =
        {
            [V_BROADCAST] = "$d = vdupq_n_s8((int8_t)$e);",
            [V_GATHER] = "$d = (int8x16_t){$L};",
            [V_CONSTANT] = "$d = vdupq_n_s8((int8_t)$j);",
            [V_ADD] = "$d = vaddq_s8($a, $b);",
            [V_SUB] = "$d = vsubq_s8($a, $b);",
            [V_MIN] = "$d = vminq_s8($a, $b);",
            [V_MAX] = "$d = vmaxq_s8($a, $b);",
        },
    .loads = {[TYPE_INT8] = "$d = vld1q_s8($p);", [TYPE_UINT8] = "$d = vreinterpretq_s8_u8(vld1q_u8($p));"},
    .stores = {[TYPE_INT8] = "vst1q_s8($p, $a);", [TYPE_UINT8] = "vst1q_u8($p, vreinterpretq_u8_s8($a));"},
    .subtraction = "$d = vsubq_s8($d, vdupq_n_s8((int8_t)$z));",
    .copies = {[TYPE_INT8] = {[TYPE_INT8] = "vst1q_s8($p, vld1q_s8($q));"},
               [TYPE_UINT8] = {[TYPE_INT8] =
                                   "vst1q_s8($p, vreinterpretq_s8_u8(veorq_u8(vld1q_u8($q), vdupq_n_u8(128))));"}},
    .cast = "(int8_t)",
};

static const struct helper helpers[] = {{"RELOAD", template_reload},
                                        {"PERMUTE", template_neon_permute},
                                        {"FMA", template_neon_fma},
                                        {"TIMES", template_neon_times},
                                        {"MLA", template_neon_mla},
                                        {"DOT4", template_neon_dot4},
                                        {"DOT8", template_neon_dot8},
                                        {"SCALAR", template_neon_scalar},
                                        {"REAL", template_neon_real},
                                        {"look_up", template_neon_look_up},
                                        {0}};

/* Compilers need a few of the 32 registers for themselves. */
static const struct vector_mode neon_floats = {
    .lane_type = TYPE_FLOAT32,
    .lanes = 4,
    .registers = 30,
    .load_distance = 6,
    .has_shuffles = true,
    .vector = {"float32x4_t", ""},
    .dialect = &floats,
    .print_block = print_dialect,
};

#define SUMS                                                                                                           \
    .lane_type = TYPE_INT32, .lanes = 8, .registers = 28, .sum_registers = 2, .vector = {"int32x4_t", "[2]"},          \
    .print_block = print_dialect

static const struct vector_mode neon_integers = {
    SUMS,
    .input = {"int16x8_t", ""},
    .weights = {"int16x8_t", ""},
    .multiplier = {1, 1, TYPE_INT16, TYPE_INT16, 8, false},
    .costs = {2, 2, 1, 1.5, 1, 14, 3},
    .dialect = &integers,
};

static const struct vector_mode neon_maps = {SUMS, .dialect = &maps};

static const struct vector_mode smlal_dots = {
    SUMS,
    .weight_registers = 4,
    .input = {"int16x4_t", ""},
    .weights = {"int16x8_t", "[4]"},
    .multiplier = {4, 1, TYPE_INT16, TYPE_INT16, 8, false},
    .costs = {8, 8, 3, 1, 4, 14, 3},
    .dialect = &by_lanes,
};

static const struct vector_mode sdot_dots = {
    SUMS,
    .weight_registers = 4,
    .input = {"int8x8_t", ""},
    .weights = {"int8x16_t", "[4]"},
    .multiplier = {8, 4, TYPE_INT8, TYPE_INT8, 16, false},
    .costs = {4, 4, 3, 1, 0, 14, 2},
    .dialect = &by_sdot,
};

static const struct vector_mode neon_maxima = {
    .lane_type = TYPE_INT8,
    .lanes = 16,
    .registers = 28,
    .vector = {"int8x16_t", ""},
    .multiplier = {1, 1, TYPE_INT8, TYPE_INT8, 16, false},
    .costs = {1, 1, 0, 1, 1, 2, 2},
    .dialect = &arm_bytes,
    .print_block = print_dialect,
};

#define NEON                                                                                                           \
    .usual_cpu = &aarch64_cpu, .floats = &neon_floats, .integers = &neon_integers, .maxima = &neon_maxima,             \
    .maps = &neon_maps, .prelude = template_neon_prelude, .helpers = helpers, .print_machine_code = print_a64_code,    \
    .leave = ""

const struct isa neon_isa = {
    NEON,
    .name = "neon",
    .for_floats = {.features = FEATURE_NEON, .attribute = ""},
    .for_integers = {.features = FEATURE_NEON, .attribute = ""},
    .dots = &smlal_dots,
    .supported = template_portable_supported,
};

const struct isa neon_dotprod_isa = {
    NEON,
    .name = "neon-dotprod",
    .for_floats = {.features = FEATURE_NEON | FEATURE_DOTPROD, .attribute = ""},
    .for_integers = {.features = FEATURE_NEON | FEATURE_DOTPROD, .attribute = ""},
    .dots = &sdot_dots,
    .wide_dots = &smlal_dots,
    .supported = template_neon_dotprod_supported,
};
