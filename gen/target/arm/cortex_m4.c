/* The DSP instructions of the Cortex-M4, M7 and M33. Floats are plain C. */
#include "target/dialect.h"
#include "target/isa.h"
#include "templates.h"

/* A vector is one general register. */
static const struct dialect singles = {
    .forms =
        {
            [V_BROADCAST] = "$d[0] = $e;",
            [V_CONSTANT] = "$d[$l] = $j;",
            [V_ADD] = "$d[$l] = $a[$l] + $b[$l];",
            [V_SUB] = "$d[$l] = $a[$l] - $b[$l];",
            [V_MUL] = "$d[$l] = $a[$l] * $b[$l];",
            [V_MIN] = "$d[$l] = $a[$l] < $b[$l] ? $a[$l] : $b[$l];",
            [V_MAX] = "$d[$l] = $a[$l] > $b[$l] ? $a[$l] : $b[$l];",
            [V_FMA] = "$N_SMLABB($d[0], $a[0], $b[0]);",
            [V_MULTIPLY_HIGH] = "$d[$l] = $n_multiply_high($a[$l], $b[$l]);",
            [V_MULTIPLY_FLOOR] = "$d[$l] = (int32_t)((int64_t)$a[$l] * $b[$l] >> 31);",
            [V_ROUND_UP] = "$d[$l] = (($a[$l] >> $b[$l]) + $Z) >> 1;",
            [V_ROUND_AWAY] = "$d[$l] = ((($a[$l] + ($a[$l] >> 31)) >> $b[$l]) + $Z) >> 1;",
            [V_SCALE] = "$d[$l] = $n_scale($a[$l], $b[$l]);",
            [V_SHIFT_DOWN] = "$d[$l] = $a[$l] >> $b[$l];",
            [V_FENCE] = "$N_RELOAD;",
        },
    .loads = {[TYPE_INT8] = "$d[0] = $e;", [TYPE_INT32] = "$d[$l] = ($p)[$l];"},
    .stores = {[TYPE_INT8] = "$e = $n_to_int8($a[0]);",
               [TYPE_UINT8] = "$e = $n_to_uint8($a[0]);",
               [TYPE_INT32] = "$e = $a[0];"},
    .subtraction = "$d[0] -= $z;",
    .copies = {[TYPE_INT8] = {[TYPE_INT16] = "$N_WIDEN(\"sxtab16\", $P, $N_WORD($Q), $z);"},
               [TYPE_UINT8] = {[TYPE_INT16] = "$N_WIDEN(\"uxtab16\", $P, $N_WORD($Q), $z);"}},
    .registers = 1,
};

/* Two channels by two inputs. One word holds the four weights, so that each channel's pair is one sxtb16 away. */
static const struct dialect pairs = {
    .base = &singles,
    .narrow_forms = {[V_BROADCAST] = "$d = $N_WORD($P);", [V_FMA] = "$N_SMLAD($d[$l], $a, $b[$l]);"},
    .loads = {[TYPE_INT8] = "$N_SPLIT($d, $N_WORD($P));"},
    .stores =
        {
            [TYPE_INT8] = "($p)[0] = $n_to_int8($a[0]), ($p)[1] = $n_to_int8($a[1]);",
            [TYPE_UINT8] = "($p)[0] = $n_to_uint8($a[0]), ($p)[1] = $n_to_uint8($a[1]);",
            [TYPE_INT32] = "($p)[0] = $a[0], ($p)[1] = $a[1];",
        },
    .outside_loops = "$N_SMLAD_ANEW($d[$l], $a, $b[$l]);",
    .subtraction = "$d[$l] = __ssub16($d[$l], (int32_t)((uint16_t)$z * 0x10001u));",
    .registers = 2,
};

/* Four bytes in a word. */
static const struct dialect bytes = {
    .forms =
        {
            [V_BROADCAST] = "$d = (int32_t)((uint8_t)$e * 0x01010101u);",
            [V_GATHER] = "$d = $N_GATHER($L);",
            [V_CONSTANT] = "$d = (int32_t)((uint8_t)$j * 0x01010101u);",
            [V_ADD] = "$d = __sadd8($a, $b);",
            [V_SUB] = "$d = __ssub8($a, $b);",
            [V_MIN] = "$N_SELECT($d, $b, $a, $a, $b);",
            [V_MAX] = "$N_SELECT($d, $a, $b, $a, $b);",
        },
    .loads = {[TYPE_INT8] = "$d = $N_WORD($P);", [TYPE_UINT8] = "$d = $N_WORD($P);"},
    .stores = {[TYPE_INT8] = "$N_PUT_WORD($P, $a);", [TYPE_UINT8] = "$N_PUT_WORD($P, $a);"},
    .subtraction = "$d = __ssub8($d, (int32_t)($z * 0x01010101u));",
    .copies = {[TYPE_INT8] = {[TYPE_INT8] = "$N_PUT_WORD($P, $N_WORD($Q));"}},
    .cast = "(int8_t)",
};

static const struct helper helpers[] = {{"RELOAD", template_reload},
                                        {"with_exponent", template_exponent},
                                        {"exponent_field", template_field},
                                        {"ADVANCE", template_advance},
                                        {"SMLABB", template_m4_smlabb},
                                        {"SMLAD", template_m4_smlad},
                                        {"SMLAD_ANEW", template_m4_smlad_anew},
                                        {"SPLIT", template_m4_split},
                                        {"SELECT", template_m4_select},
                                        {"WIDEN", template_m4_widen},
                                        {"GATHER", template_m4_gather},
                                        {"multiply_high", template_m4_multiply_high},
                                        {"scale", template_scale},
                                        {"to_int8", template_m4_to_int8},
                                        {"to_uint8", template_m4_to_uint8},
                                        {"floor", template_floor},
                                        {"sqrt", template_sqrt},
                                        {"select", template_select},
                                        {0}};

/* Of the fourteen general registers, two hold pointers and one counts. */
static const struct vector_mode m4_dots = {
    .lane_type = TYPE_INT32,
    .lanes = 2,
    .registers = 11,
    .sum_registers = 2,
    .weight_registers = 2,
    .spare_registers = 3,
    .needs_every_register = true,
    .rounds_with_zero_point = true,
    .vector = {"int32_t", "[2]"},
    .input = {"int32_t", ""},
    .multiplier = {2, 1, TYPE_INT8, TYPE_INT16, 4, false},
    .costs = {2, 2, 3, 1, 2, 12, 7},
    .dialect = &pairs,
    .print_block = print_dialect,
};

static const struct vector_mode m4_integers = {
    .lane_type = TYPE_INT32,
    .lanes = 1,
    .registers = 11,
    .spare_registers = 2,
    .rounds_with_zero_point = true,
    .lacks_reals = true,
    .lacks_look_up = true,
    .vector = {"int32_t", "[1]"},
    .multiplier = {1, 1, TYPE_INT8, TYPE_INT16, 4, false},
    .costs = {1, 1, 1, 1, 1, 6, 7},
    .dialect = &singles,
    .print_block = print_dialect,
};

static const struct vector_mode m4_maxima = {
    .lane_type = TYPE_INT8,
    .lanes = 4,
    .registers = 9,
    .spare_registers = 2,
    .vector = {"int32_t", ""},
    .multiplier = {1, 1, TYPE_INT8, TYPE_INT8, 4, false},
    .costs = {2, 2, 0, 1, 1, 2, 2},
    .dialect = &bytes,
    .print_block = print_dialect,
};

static const struct vector_mode m4_floats = {
    .lane_type = TYPE_FLOAT32,
    .lanes = 1,
    .registers = 24, /* the FPU has 32, but saves the upper 16 on the stack */
    .vector = {"float", ""},
    .costs = {1, 1, 1, 1, 0, 5, 2},
    .print_block = print_plain_c,
};

const struct isa cortex_m4_isa = {
    .name = "cortex-m4",
    .usual_cpu = &small_cpu,
    .for_floats = {.features = FEATURE_DSP},
    .for_integers = {.features = FEATURE_DSP},
    .floats = &m4_floats,
    .integers = &m4_integers,
    .dots = &m4_dots,
    .maxima = &m4_maxima,
    .maps = &m4_integers,
    .prelude = template_m4_prelude,
    .supported = template_portable_supported,
    .helpers = helpers,
};
