/* The Cortex-M55's Helium, as intrinsics. It has eight vector registers, and most of its instructions take a mask. */
#include "target/dialect.h"
#include "target/isa.h"
#include "templates.h"

static const struct dialect masked_floats = {.loads = {"$N_SOME(\"vldrwt.32\", \"=w\"($d), $P, $M);"},
                                             .stores = {"$N_SOME(\"vstrwt.32\", \"+w\"($a), $P, $M);"}};

/* vmaxnm and vminnm would drop a NaN. */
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
            [V_DIV] = "$d = $a / $b;",
            [V_FMA] = "$d = vfmaq_f32($c, $a, $b);",
            [V_MIN] = "$d = vpselq_f32($a, $b, vcmpgtq_f32($b, $a));",
            [V_MAX] = "$d = vpselq_f32($a, $b, vcmpgtq_f32($a, $b));",
            [V_TRUNCATE] = "$d = vrndq_f32($a);",
            [V_EXPONENT] = "$d = vreinterpretq_f32_s32(vshlq_n_s32(vcvtq_s32_f32($a), 23));",
            [V_FIELD] = "$d = vcvtq_f32_s32(vshrq_n_s32(vreinterpretq_s32_f32($a), 23));",
            [V_FLOOR] = "$d = vrndmq_f32($a);",
            [V_SQRT] = "$d = $n_sqrt($a);",
            [V_LESS] = "$d = vpselq_f32(vdupq_n_f32(1), vdupq_n_f32(0), vcmpgtq_f32($b, $a));",
            [V_EQUAL] = "$d = vpselq_f32(vdupq_n_f32(1), vdupq_n_f32(0), vcmpeqq_f32($a, $b));",
            [V_SELECT] = "$d = vpselq_f32($b, $c, vcmpgtq_n_f32($a, 0));",
            [V_SUM_LANES] = "$d = vdupq_n_f32(($d[0] + $d[2]) + ($d[1] + $d[3]));",
            [V_MAX_LANES] = "$d = vdupq_n_f32(vmaxnmvq_f32($d[0], $d));",
            [V_ACTIVATE] = "$d = $n_$f($d);",
        },
    .loads = {"$N_LOAD(\"vldrw.32\", $d, $P);"},
    .stores = {"$N_STORE(\"vstrw.32\", $a, $P);"},
    .to_sum = "$N_FMA($d, $a, $b);",
    .by_scalar = "$N_TIMES(\"vfma.f32\", $d, $a, $e);",
    .masked = &masked_floats,
};

#define TO_INT8 "$N_SATURATE(\"vqmovnb.s32\", \"vqmovnb.s16\", $a);\n"
#define TO_UINT8 "$N_SATURATE(\"vqmovunb.s32\", \"vqmovnb.u16\", $a);\n"

static const struct dialect masked_integers = {
    .loads =
        {
            [TYPE_INT8] = "$N_SOME(\"vldrbt.s32\", \"=w\"($d), $P, $M);",
            [TYPE_UINT8] = "$N_SOME(\"vldrbt.u32\", \"=w\"($d), $P, $M);",
            [TYPE_INT16] = "$N_SOME(\"vldrht.s32\", \"=w\"($d), $P, $M);",
            [TYPE_INT32] = "$N_SOME(\"vldrwt.32\", \"=w\"($d), $P, $M);",
        },
    .stores =
        {
            [TYPE_INT8] = TO_INT8 "$N_SOME(\"vstrbt.32\", \"+w\"($a), $P, $M);",
            [TYPE_UINT8] = TO_UINT8 "$N_SOME(\"vstrbt.32\", \"+w\"($a), $P, $M);",
            [TYPE_INT32] = "$N_SOME(\"vstrwt.32\", \"+w\"($a), $P, $M);",
        },
    .subtraction = "$N_SUBTRACT_SOME($d, $z, $M);",
};

static const struct dialect integers = {
    .forms =
        {
            [V_BROADCAST] = "$d = vdupq_n_s32($e);",
            [V_GATHER] = "$d = (int32x4_t){$L};",
            [V_CONSTANT] = "$N_CONSTANT($d, $j);",
            [V_VALUES] = "$d = (int32x4_t){$i};",
            [V_ADD] = "$d = vaddq_s32($a, $b);",
            [V_SUB] = "$d = vsubq_s32($a, $b);",
            [V_MUL] = "$d = vmulq_s32($a, $b);",
            [V_FMA] = "$N_ADD($d, vmulq_s32($a, $b));",
            [V_MIN] = "$d = vminq_s32($a, $b);",
            [V_MAX] = "$d = vmaxq_s32($a, $b);",
            [V_SUM_LANES] = "$d = vdupq_n_s32(vaddvq_s32($d));",
            [V_MULTIPLY_HIGH] = "$d = vqrdmulhq_s32($a, $b);",
            [V_MULTIPLY_FLOOR] = "$d = vqdmulhq_s32($a, $b);",
            [V_ROUND_UP] = "$d = vrshlq_s32($a, vmvnq_s32($b));",
            [V_ROUND_AWAY] = "$d = vrshlq_s32(vaddq_s32($a, vshrq_n_s32($a, 31)), vmvnq_s32($b));",
            [V_SCALE] = "$d = vcvtnq_s32_f32(vmulq_f32(vcvtq_f32_s32($a), vreinterpretq_f32_s32($b)));",
        },
    .loads =
        {
            [TYPE_INT8] = "$N_WIDEN(\"vldrb.s32\", $d, $P);",
            [TYPE_UINT8] = "$N_WIDEN(\"vldrb.u32\", $d, $P);",
            [TYPE_INT16] = "$N_WIDEN(\"vldrh.s32\", $d, $P);",
            [TYPE_INT32] = "$N_LOAD(\"vldrw.32\", $d, $P);",
        },
    .stores =
        {
            [TYPE_INT8] = TO_INT8 "$N_LOW_BYTES($a, $P);",
            [TYPE_UINT8] = TO_UINT8 "$N_LOW_BYTES($a, $P);",
            [TYPE_INT32] = "$N_STORE(\"vstrw.32\", $a, $P);",
        },
    .subtraction = "$d = vsubq_n_s32($d, $z);",
    .copies =
        {
            [TYPE_INT8] = {[TYPE_INT8] = "{ int8x16_t v; $N_LOAD(\"vldrb.8\", v, $Q); $N_STORE(\"vstrb.8\", v, $P); }",
                           [TYPE_INT16] = "{ int16x8_t v; $N_WIDEN(\"vldrb.s16\", v, $Q); $N_STORE(\"vstrh.16\", "
                                          "vsubq_n_s16(v, $z), $P); }"},
            [TYPE_UINT8] =
                {[TYPE_INT8] =
                     "{ uint8x16_t v; $N_LOAD(\"vldrb.8\", v, $Q); $N_STORE(\"vstrb.8\", vsubq_n_u8(v, 128), $P); }",
                 [TYPE_INT16] = "{ int16x8_t v; $N_WIDEN(\"vldrb.u16\", v, $Q); $N_STORE(\"vstrh.16\", vsubq_n_s16(v, "
                                "$z), $P); }"},
        },
    .by_scalar = "$N_TIMES(\"vmla.s32\", $d, $a, (int32_t)$E);",
    .masked = &masked_integers,
};

/* vmladava adds sixteen products to a general register, so each lane of a sum has one of those until the end. Each
 * multiply-add stands beside its load, because the core overlaps the two. */
static const struct dialect dots = {
    .base = &integers,
    .forms =
        {
            [V_BEGIN_DOTS] = "register int32_t $d_$l __asm__($N_HOME_$d_$l) = 0;",
            [V_END_DOTS] = "$N_JOIN($d, $d_0, $d_1, $d_2, $d_3);",
            [V_CORRECT] = "{ int32x4_t v; $N_WEIGHTS(v, $P); $N_ADD($d, v); }",
        },
    .narrow_forms = {[V_BROADCAST] = "$N_LOAD(\"vldrb.8\", $d, $P);", [V_FMA] = "$N_DOT($d_$l, $a, $b[$l]);"},
    .by_memory = "$N_WEIGHTS($b[$l], $P + 16 * $l); $N_DOT($d_$l, $a, $b[$l]);",
    .masked = &masked_integers,
    .registers = 4,
};

/* A map has registers to spare, so the compiler may keep its constants in them. */
static const struct dialect maps = {
    .base = &integers,
    .forms =
        {
            [V_CONSTANT] = "$d = vdupq_n_s32($j);",
            [V_SHIFT_DOWN] = "$d = vshlq_s32($a, vnegq_s32($b));",
            [V_LOOK_UP] = "$n_look_up($p, $q, $t, $C);",
        },
    .masked = &masked_integers,
};

static const struct dialect masked_bytes = {
    .loads = {[TYPE_INT8] = "$N_SOME(\"vldrbt.8\", \"=w\"($d), $P, $M);",
              [TYPE_UINT8] = "$N_SOME(\"vldrbt.8\", \"=w\"($d), $P, $M);"},
    .stores = {[TYPE_INT8] = "$N_SOME(\"vstrbt.8\", \"+w\"($a), $P, $M);",
               [TYPE_UINT8] = "$N_SOME(\"vstrbt.8\", \"+w\"($a), $P, $M);"},
    .subtraction = "$d = vsubq_n_s8($d, (int8_t)$z);",
};

static const struct dialect bytes = {
    .base = &arm_bytes,
    .loads = {[TYPE_INT8] = "$N_LOAD(\"vldrb.8\", $d, $P);", [TYPE_UINT8] = "$N_LOAD(\"vldrb.8\", $d, $P);"},
    .stores = {[TYPE_INT8] = "$N_STORE(\"vstrb.8\", $a, $P);", [TYPE_UINT8] = "$N_STORE(\"vstrb.8\", $a, $P);"},
    .masked = &masked_bytes,
    .cast = "(int8_t)"};

static const struct helper helpers[] = {
    {"FMA", template_helium_fma},           {"ADD", template_helium_add},           {"DOT", template_helium_dot},
    {"WIDEN", template_helium_widen},       {"LOW_BYTES", template_helium_narrow},  {"TIMES", template_helium_times},
    {"CONSTANT", template_helium_constant}, {"SATURATE", template_helium_saturate}, {"SOME", template_helium_masked},
    {"look_up", template_helium_look_up},   {"sqrt", template_helium_sqrt},         {0}};

#define HELIUM .spare_registers = 2, .has_masks = true, .print_block = print_dialect

/* vmladava can add to only the eight even registers, so there are two sums at most. */
static const struct vector_mode helium_dots = {
    HELIUM,
    .lane_type = TYPE_INT32,
    .lanes = 4,
    .registers = 4,
    .vector = {"int32x4_t", ""},
    .input = {"int8x16_t", ""},
    .weights = {"int8x16_t", "[4]"},
    .multiplier = {16, 16, TYPE_INT8, TYPE_INT8, 16, false},
    .costs = {4, 4, 4.3, 1.2, 0, 17, 2},
    .dialect = &dots,
};

/* The eighth register holds a product on its way to the sum. */
static const struct vector_mode helium_integers = {
    HELIUM,
    .lane_type = TYPE_INT32,
    .lanes = 4,
    .registers = 7,
    .vector = {"int32x4_t", ""},
    .multiplier = {1, 1, TYPE_INT8, TYPE_INT16, 8, false},
    .costs = {2, 1, 1, 1, 1, 9, 3},
    .dialect = &integers,
};

/* Floats would need Helium's other half. */
static const struct vector_mode helium_maps = {
    HELIUM,           .lane_type = TYPE_INT32, .lanes = 4,
    .registers = 8,   .lacks_reals = true,     .vector = {"int32x4_t", ""},
    .dialect = &maps,
};

static const struct vector_mode helium_maxima = {
    HELIUM,
    .lane_type = TYPE_INT8,
    .lanes = 16,
    .registers = 8,
    .vector = {"int8x16_t", ""},
    .multiplier = {1, 1, TYPE_INT8, TYPE_INT8, 16, false},
    .costs = {1, 1, 0, 1, 1, 2, 2},
    .dialect = &bytes,
};

static const struct vector_mode helium_floats = {
    HELIUM,
    .lane_type = TYPE_FLOAT32,
    .lanes = 4,
    .registers = 8,
    .vector = {"float32x4_t", ""},
    .costs = {1, 1, 1, 1, 0, 4, 2},
    .dialect = &floats,
};

const struct isa cortex_m55_isa = {
    .name = "cortex-m55",
    .usual_cpu = &small_cpu,
    .for_floats = {.features = FEATURE_DSP | FEATURE_MVE},
    .for_integers = {.features = FEATURE_DSP | FEATURE_MVE},
    .floats = &helium_floats,
    .integers = &helium_integers,
    .dots = &helium_dots,
    .maxima = &helium_maxima,
    .maps = &helium_maps,
    .prelude = template_helium_prelude,
    .float_guard = template_helium_float_guard,
    .supported = template_portable_supported,
    .helpers = helpers,
};
