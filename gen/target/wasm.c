/* WebAssembly's 128-bit SIMD, as clang's intrinsics. It has no fused multiply-add, and no shift by a count for each
 * lane. */
#include "target/dialect.h"
#include "target/isa.h"
#include "templates.h"

/* pmin and pmax are one instruction on x86, where min and max are eight. They take their operands the other way round.
 * Adding 2^23 leaves a small whole number in the lowest bits, which is quicker than a conversion. */
static const struct dialect floats = {
    .forms =
        {
            [V_BROADCAST] = "$d = wasm_v128_load32_splat($p);",
            [V_GATHER] = "$d = wasm_f32x4_make($L);",
            [V_CONSTANT] = "$d = wasm_f32x4_splat($v);",
            [V_VALUES] = "$d = wasm_f32x4_make($V);",
            [V_LOWEST] = "$d = wasm_f32x4_splat($n_lowest.value);",
            [V_COUNT] = "$d = wasm_f32x4_splat((float)$f);",
            [V_ADD] = "$d = wasm_f32x4_add($a, $b);",
            [V_SUB] = "$d = wasm_f32x4_sub($a, $b);",
            [V_MUL] = "$d = wasm_f32x4_mul($a, $b);",
            [V_DIV] = "$d = wasm_f32x4_div($a, $b);",
            [V_FMA] = "$d = wasm_f32x4_add($c, wasm_f32x4_mul($a, $b));",
            [V_MIN] = "$d = wasm_f32x4_pmin($b, $a);",
            [V_MAX] = "$d = wasm_f32x4_pmax($b, $a);",
            [V_TRUNCATE] = "$d = wasm_f32x4_floor($a);",
            [V_EXPONENT] = "$d = wasm_i32x4_shl(wasm_f32x4_add($a, wasm_f32x4_splat(0x1p23f)), 23);",
            [V_FIELD] = "$d = wasm_f32x4_convert_i32x4(wasm_i32x4_shr($a, 23));",
            [V_FLOOR] = "$d = wasm_f32x4_floor($a);",
            [V_SQRT] = "$d = wasm_f32x4_sqrt($a);",
            [V_LESS] = "$d = wasm_v128_and(wasm_f32x4_lt($a, $b), wasm_f32x4_splat(1));",
            [V_EQUAL] = "$d = wasm_v128_and(wasm_f32x4_eq($a, $b), wasm_f32x4_splat(1));",
            [V_SELECT] = "$d = wasm_v128_bitselect($b, $c, wasm_f32x4_gt($a, wasm_f32x4_splat(0)));",
            [V_SUM_LANES] = ("$d = wasm_f32x4_add($d, wasm_i32x4_shuffle($d, $d, 2, 3, 0, 1));\n"
                             "$d = wasm_f32x4_add($d, wasm_i32x4_shuffle($d, $d, 1, 0, 3, 2));"),
            [V_MAX_LANES] = ("$d = wasm_f32x4_pmax($d, wasm_i32x4_shuffle($d, $d, 2, 3, 0, 1));\n"
                             "$d = wasm_f32x4_pmax($d, wasm_i32x4_shuffle($d, $d, 1, 0, 3, 2));"),
            [V_ACTIVATE] = "$d = $n_$f($d);",
            [V_BLEND] = "$d = wasm_v128_bitselect(wasm_v128_load($p), $d, wasm_i32x4_make($k));",
            [V_PERMUTE] = "$d = wasm_i32x4_shuffle($a, $a, $i);",
            [V_KEEP] = "$d = wasm_v128_and($d, wasm_i32x4_make($k));",
            [V_LOAD_QUADS] = "$d = wasm_v128_load($p);",
            [V_ZIP_LOW] = "$d = wasm_i32x4_shuffle($a, $b, 0, 4, 1, 5);",
            [V_ZIP_HIGH] = "$d = wasm_i32x4_shuffle($a, $b, 2, 6, 3, 7);",
            [V_FENCE] = "$N_RELOAD;",
        },
    .loads = {"$d = wasm_v128_load($p);"},
    .stores = {"wasm_v128_store($p, $a);"},
};

/* As on x86, a product is one of pairs of int16. Weights that are kept as bytes have their sign in the high half. */
static const struct dialect integers = {
    .forms =
        {
            [V_BROADCAST] = "$d = wasm_i32x4_splat($e);",
            [V_GATHER] = "$d = wasm_i32x4_make($L);",
            [V_CONSTANT] = "$d = wasm_i32x4_splat($j);",
            [V_VALUES] = "$d = wasm_i32x4_make($i);",
            [V_ADD] = "$d = wasm_i32x4_add($a, $b);",
            [V_SUB] = "$d = wasm_i32x4_sub($a, $b);",
            [V_MUL] = "$d = wasm_i32x4_mul($a, $b);",
            [V_FMA] = "$d = wasm_i32x4_add($d, wasm_i32x4_dot_i16x8($a, $b));",
            [V_MIN] = "$d = wasm_i32x4_min($a, $b);",
            [V_MAX] = "$d = wasm_i32x4_max($a, $b);",
            [V_SUM_LANES] = ("$d = wasm_i32x4_add($d, wasm_i32x4_shuffle($d, $d, 2, 3, 0, 1));\n"
                             "$d = wasm_i32x4_add($d, wasm_i32x4_shuffle($d, $d, 1, 0, 3, 2));"),
            [V_MULTIPLY_HIGH] = "$d = $n_multiply_high($a, $b, 1 << 30);",
            [V_MULTIPLY_FLOOR] = "$d = $n_multiply_high($a, $b, 0);",
            [V_ROUND_UP] = "$d = $n_round_up($a, $b);",
            [V_ROUND_AWAY] = "$d = $n_round_up(wasm_i32x4_add($a, wasm_i32x4_shr($a, 31)), $b);",
            [V_SCALE] = ("$N_REAL(mul, $d, wasm_f32x4_convert_i32x4($a), $b);\n"
                         "$d = wasm_i32x4_trunc_sat_f32x4(wasm_f32x4_nearest($d));"),
            [V_SHIFT_DOWN] = "$d = $a >> $b;",
            [V_TO_REAL] = "$d = wasm_f32x4_convert_i32x4($a);",
            [V_TO_INTEGER] = "$d = wasm_i32x4_trunc_sat_f32x4($a);",
            [V_TO_NEAREST] = "$d = wasm_i32x4_trunc_sat_f32x4(wasm_f32x4_nearest($a));",
            [V_REAL_CONSTANT] = "$d = wasm_f32x4_splat($v);",
            [V_REAL_ADD] = "$N_REAL(add, $d, $a, $b);",
            [V_REAL_SUB] = "$N_REAL(sub, $d, $a, $b);",
            [V_REAL_MUL] = "$N_REAL(mul, $d, $a, $b);",
            [V_REAL_DIV] = "$N_REAL(div, $d, $a, $b);",
            [V_REAL_MIN] = "$N_REAL(pmin, $d, $b, $a);",
            [V_REAL_MAX] = "$N_REAL(pmax, $d, $b, $a);",
            [V_FENCE] = "$N_RELOAD;",
        },
    .narrow_forms = {[V_FMA] = "$d = wasm_i32x4_add($d, wasm_i32x4_mul($a, $b));"},
    .float_loads = {[V_BROADCAST] = "$d = wasm_v128_load32_splat($p);", [V_GATHER] = "$d = wasm_f32x4_make($L);"},
    .loads =
        {
            [TYPE_FLOAT32] = "$d = wasm_v128_load($p);",
            [TYPE_INT8] = "$d = wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(wasm_v128_load32_zero($p)));",
            [TYPE_UINT8] = "$d = wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero($p)));",
            [TYPE_INT16] = "$d = wasm_v128_load($p);",
            [TYPE_INT32] = "$d = wasm_v128_load($p);",
        },
    .stores =
        {
            [TYPE_FLOAT32] = "wasm_v128_store($p, $a);",
            [TYPE_INT8] = "$N_STORE_BYTES(i, $p, $a);",
            [TYPE_UINT8] = "$N_STORE_BYTES(u, $p, $a);",
            [TYPE_INT32] = "wasm_v128_store($p, $a);",
        },
    .subtraction = "$d = wasm_i32x4_sub($d, wasm_i32x4_splat($z));",
    .copies =
        {
            [TYPE_INT8] = {[TYPE_INT8] = "wasm_v128_store($p, wasm_v128_load($q));",
                           [TYPE_INT16] =
                               "wasm_v128_store($p, wasm_i16x8_sub(wasm_i16x8_load8x8($q), wasm_i16x8_splat($z)));"},
            [TYPE_UINT8] = {[TYPE_INT8] =
                                "wasm_v128_store($p, wasm_v128_xor(wasm_v128_load($q), wasm_i8x16_splat(-128)));",
                            [TYPE_INT16] =
                                "wasm_v128_store($p, wasm_i16x8_sub(wasm_u16x8_load8x8($q), wasm_i16x8_splat($z)));"},
        },
};

static const struct dialect pairs = {
    .base = &integers,
    .narrow_forms = {[V_BROADCAST] = "$d = wasm_v128_load32_splat($p);",
                     [V_FMA] = "$d = wasm_i32x4_add($d, wasm_i32x4_dot_i16x8($a, $b));"},
    .loads = {[TYPE_INT8] = "$d = wasm_i16x8_load8x8($p);"},
    .subtraction = "$d = wasm_i16x8_sub($d, wasm_i16x8_splat($z));",
};

static const struct dialect bytes = {
    .base = &integers,
    .forms =
        {
            [V_BROADCAST] = "$d = wasm_i8x16_splat((int8_t)$e);",
            [V_GATHER] = "$d = wasm_i8x16_make($L);",
            [V_CONSTANT] = "$d = wasm_i8x16_splat((int8_t)$j);",
            [V_ADD] = "$d = wasm_i8x16_add($a, $b);",
            [V_SUB] = "$d = wasm_i8x16_sub($a, $b);",
            [V_MIN] = "$d = wasm_i8x16_min($a, $b);",
            [V_MAX] = "$d = wasm_i8x16_max($a, $b);",
        },
    .loads = {[TYPE_INT8] = "$d = wasm_v128_load($p);", [TYPE_UINT8] = "$d = wasm_v128_load($p);"},
    .stores = {[TYPE_INT8] = "wasm_v128_store($p, $a);", [TYPE_UINT8] = "wasm_v128_store($p, $a);"},
    .subtraction = "$d = wasm_i8x16_sub($d, wasm_i8x16_splat((int8_t)$z));",
    .cast = "(int8_t)",
};

static const struct helper helpers[] = {{"RELOAD", template_reload},
                                        {"REAL", template_wasm_real},
                                        {"STORE_BYTES", template_wasm_store_bytes},
                                        {"multiply_high", template_wasm_multiply_high},
                                        {"round_up", template_wasm_round_up},
                                        {0}};

/* An engine on x86 has 16 registers, keeps some for itself, and needs one for each product on its way to the sum. */
#define VECTORS .registers = 13, .vector = {"v128_t", ""}, .print_block = print_dialect
#define SUMS VECTORS, .lane_type = TYPE_INT32, .lanes = 4, .spare_registers = 3

static const struct vector_mode wasm_floats = {VECTORS, .lane_type = TYPE_FLOAT32, .lanes = 4, .has_shuffles = true,
                                               .dialect = &floats};

static const struct vector_mode wasm_integers = {SUMS, .lacks_look_up = true,
                                                 .multiplier = {1, 1, TYPE_INT32, TYPE_INT8, 16, false},
                                                 .costs = {2, 2, 0.6, 2, 1, 24, 2}, .dialect = &integers};

static const struct vector_mode wasm_dots = {SUMS, .multiplier = {2, 2, TYPE_INT16, TYPE_INT16, 8, false},
                                             .costs = {2, 2, 0.8, 0.6, 1, 24, 3}, .dialect = &pairs};

static const struct vector_mode wasm_maxima = {VECTORS,
                                               .lane_type = TYPE_INT8,
                                               .lanes = 16,
                                               .spare_registers = 3,
                                               .multiplier = {1, 1, TYPE_INT8, TYPE_INT8, 16, false},
                                               .costs = {1, 1, 0, 1, 1, 2, 2},
                                               .dialect = &bytes};

const struct isa wasm_isa = {
    .name = "wasm",
    .usual_cpu = &generic_cpu,
    .for_floats = {.features = FEATURE_WASM_SIMD, .attribute = "simd128"},
    .for_integers = {.features = FEATURE_WASM_SIMD, .attribute = "simd128"},
    .floats = &wasm_floats,
    .integers = &wasm_integers,
    .dots = &wasm_dots,
    .maxima = &wasm_maxima,
    .maps = &wasm_integers,
    .prelude = template_wasm_prelude,
    .supported = template_portable_supported,
    .helpers = helpers,
};
