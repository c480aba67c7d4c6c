/* The x86 modes for integers, as intrinsics. Products come from vpmaddwd, on inputs and weights widened to 16 bits:
 * vpmaddubsw would do twice as many, but it saturates. Only VNNI multiplies bytes exactly. */
#include "target/x86/x86.h"

static const struct dialect any_width = {
    .forms =
        {
            [V_BROADCAST] = "$d = $x_set1_epi32($e);",
            [V_GATHER] = "$d = $x_setr_epi32($L);",
            [V_CONSTANT] = "$d = $x_set1_epi32($j);",
            [V_VALUES] = "$d = $x_setr_epi32($i);",
            [V_ADD] = "$d = $x_add_epi32($a, $b);",
            [V_SUB] = "$d = $x_sub_epi32($a, $b);",
            [V_MUL] = "$d = $x_mullo_epi32($a, $b);",
            [V_FMA] = "$N_ADD($d, $x_madd_epi16($a, $b));",
            [V_MIN] = "$d = $x_min_epi32($a, $b);",
            [V_MAX] = "$d = $x_max_epi32($a, $b);",
            [V_MULTIPLY_HIGH] = "$d = $n_multiply_high($a, $b, 1 << 30);",
            [V_MULTIPLY_FLOOR] = "$d = $n_multiply_high($a, $b, 0);",
            [V_ROUND_UP] = "$d = $n_round_up($a, $b);",
            [V_ROUND_AWAY] = "$d = $n_round_up($x_add_epi32($a, $x_srai_epi32($a, 31)), $b);",
            [V_SHIFT_DOWN] = "$d = $x_srav_epi32($a, $b);",
            [V_REAL_ADD] = "$N_REAL(add, $d, $a, $b);",
            [V_REAL_SUB] = "$N_REAL(sub, $d, $a, $b);",
            [V_REAL_MUL] = "$N_REAL(mul, $d, $a, $b);",
            [V_REAL_DIV] = "$N_REAL(div, $d, $a, $b);",
            [V_REAL_MIN] = "$N_REAL(min, $d, $a, $b);",
            [V_REAL_MAX] = "$N_REAL(max, $d, $a, $b);",
            [V_LOOK_UP] = "$n_look_up($p, $q, $t, $C);",
            [V_FENCE] = "$N_RELOAD;",
        },

    /* Weights that are kept as bytes have their sign in the high half of each lane. */
    .narrow_forms = {[V_FMA] = "$N_ADD($d, $x_mullo_epi32($a, $b));"},
    .subtraction = "$d = $x_sub_epi32($d, $x_set1_epi32($z));",
    .copies =
        {
            [TYPE_INT8] = {[TYPE_INT8] = "$N_STORE($p, $N_LOAD($q));",
                           [TYPE_UINT8] = "$N_STORE($p, _mm_xor_si128($N_LOAD($q), _mm_set1_epi8(-128)));",
                           [TYPE_INT16] = "$N_WIDEN($p, _mm256_cvtepi8_epi16($N_LOAD($q)), $z);"},
            [TYPE_UINT8] = {[TYPE_INT8] = "$N_STORE($p, _mm_xor_si128($N_LOAD($q), _mm_set1_epi8(-128)));",
                            [TYPE_UINT8] = "$N_STORE($p, $N_LOAD($q));",
                            [TYPE_INT16] = "$N_WIDEN($p, _mm256_cvtepu8_epi16($N_LOAD($q)), $z);"},
        },
};

#define CONVERSIONS(bits)                                                                                              \
    [V_TO_REAL] = ("$d = $x_castps_si" bits "($x_cvtepi32_ps($a));"),                                                  \
    [V_TO_INTEGER] = ("$d = $x_cvttps_epi32($x_castsi" bits "_ps($a));"),                                              \
    [V_TO_NEAREST] = ("$d = $x_cvtps_epi32($x_castsi" bits "_ps($a));"),                                               \
    [V_REAL_CONSTANT] = ("$d = $x_castps_si" bits "($x_set1_ps($v));")

#define FLOAT_LOADS(bits)                                                                                              \
    .float_loads = {[V_BROADCAST] = "$d = $x_castps_si" bits "($x_set1_ps($e));",                                      \
                    [V_GATHER] = "$d = $x_castps_si" bits "($x_setr_ps($L));"}

static const struct dialect avx2 = {
    .base = &any_width,
    .forms =
        {
            CONVERSIONS("256"),
            [V_SCALE] = "$d = _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_cvtepi32_ps($a), _mm256_castsi256_ps($b)));",
            [V_SUM_LANES] = ("$d = _mm256_add_epi32($d, _mm256_permute2x128_si256($d, $d, 1));\n"
                             "$d = _mm256_add_epi32($d, _mm256_shuffle_epi32($d, 0x4E));\n"
                             "$d = _mm256_add_epi32($d, _mm256_shuffle_epi32($d, 0xB1));"),
        },
    FLOAT_LOADS("256"),
    .loads =
        {
            [TYPE_FLOAT32] = "$d = _mm256_castps_si256(_mm256_loadu_ps($p));",
            [TYPE_INT8] = "$d = _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)(const void *)($p)));",
            [TYPE_UINT8] = "$d = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(const void *)($p)));",
            [TYPE_INT16] = "$d = _mm256_loadu_si256((const __m256i *)(const void *)($p));",
            [TYPE_INT32] = "$d = _mm256_loadu_si256((const __m256i *)(const void *)($p));",
        },
    .stores =
        {
            [TYPE_FLOAT32] = "_mm256_storeu_ps($p, _mm256_castsi256_ps($a));",
            [TYPE_INT8] =
                "_mm_storel_epi64((__m128i *)(void *)($p), _mm_packs_epi16($n_narrow($a), _mm_setzero_si128()));",
            [TYPE_UINT8] =
                "_mm_storel_epi64((__m128i *)(void *)($p), _mm_packus_epi16($n_narrow($a), _mm_setzero_si128()));",
            [TYPE_INT32] = "_mm256_storeu_si256((__m256i *)(void *)($p), $a);",
        },
};

static const struct dialect masked = {
    .loads =
        {
            [TYPE_FLOAT32] = "$d = _mm512_castps_si512(_mm512_maskz_loadu_ps($m, $p));",
            [TYPE_INT8] = "$d = _mm512_cvtepi8_epi32(_mm_maskz_loadu_epi8($m, $p));",
            [TYPE_UINT8] = "$d = _mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8($m, $p));",
        },
    .stores =
        {
            [TYPE_FLOAT32] = "_mm512_mask_storeu_ps($p, $m, _mm512_castsi512_ps($a));",
            [TYPE_INT8] = "_mm_mask_storeu_epi8($p, $m, _mm512_cvtsepi32_epi8($a));",
            [TYPE_UINT8] =
                "_mm_mask_storeu_epi8($p, $m, _mm512_cvtusepi32_epi8(_mm512_max_epi32($a, _mm512_setzero_si512())));",
            [TYPE_INT32] = "_mm512_mask_storeu_epi32($p, $m, $a);",
        },
    .subtraction = "$d = _mm512_maskz_sub_epi32($m, $d, _mm512_set1_epi32($z));",
};

static const struct dialect avx512 = {
    .base = &any_width,
    .forms =
        {
            CONVERSIONS("512"),
            [V_SCALE] = "$d = _mm512_cvtps_epi32(_mm512_mul_ps(_mm512_cvtepi32_ps($a), _mm512_castsi512_ps($b)));",
            [V_SUM_LANES] = "$d = _mm512_set1_epi32(_mm512_reduce_add_epi32($d));",
            [V_CORRECT] = "$d = _mm512_add_epi32($d, _mm512_loadu_si512($p));",
        },
    FLOAT_LOADS("512"),
    .masked = &masked,
    .loads =
        {
            [TYPE_FLOAT32] = "$d = _mm512_loadu_si512($p);",
            [TYPE_INT8] = "$d = _mm512_cvtepi8_epi32($N_LOAD($p));",
            [TYPE_UINT8] = "$d = _mm512_cvtepu8_epi32($N_LOAD($p));",
            [TYPE_INT16] = "$d = _mm512_loadu_si512($p);",
            [TYPE_INT32] = "$d = _mm512_loadu_si512($p);",
        },
    .stores =
        {
            [TYPE_FLOAT32] = "_mm512_storeu_si512($p, $a);",
            [TYPE_INT8] = "$N_STORE($p, _mm512_cvtsepi32_epi8($a));",
            [TYPE_UINT8] = "$N_STORE($p, _mm512_cvtusepi32_epi8(_mm512_max_epi32($a, _mm512_setzero_si512())));",
            [TYPE_INT32] = "_mm512_storeu_si512($p, $a);",
        },
};

#define PAIRS(multiply_add)                                                                                            \
    .narrow_forms = {[V_BROADCAST] = "$d = $x_set1_epi32($n_word($p));", [V_FMA] = (multiply_add)},                    \
    .subtraction = "$d = $x_sub_epi16($d, $x_set1_epi16($z));"

#define TWO_STEPS "$N_ADD($d, $x_madd_epi16($a, $b));"
#define ONE_STEP "$N_DOT_PAIRS($d, $a, $b);"

static const struct dialect avx2_pairs = {
    .base = &avx2, PAIRS(TWO_STEPS), .loads = {[TYPE_INT8] = "$d = _mm256_cvtepi8_epi16($N_LOAD($p));"}};

static const struct dialect avx512_pairs = {
    .base = &avx512,
    PAIRS(TWO_STEPS),
    .loads = {[TYPE_INT8] = "$d = _mm512_cvtepi8_epi16(_mm256_loadu_si256((const __m256i *)(const void *)($p)));"},
    .masked = &masked};

static const struct dialect vnni_pairs = {.base = &avx512_pairs, PAIRS(ONE_STEP), .masked = &masked};

static const struct dialect vnni_singles = {.base = &avx512,
                                            .forms = {[V_FMA] = ONE_STEP},
                                            .narrow_forms = {[V_FMA] = "$N_ADD($d, $x_mullo_epi32($a, $b));"},
                                            .masked = &masked};

static const struct dialect vnni = {
    .base = &avx512,
    .narrow_forms = {[V_BROADCAST] = "$d = _mm512_set1_epi32($n_word($p));", [V_FMA] = "$N_DOT($d, $a, $b);"},
    .loads = {[TYPE_INT8] = "$d = _mm512_loadu_si512($p);"},
    .masked = &masked,
};

static const struct dialect bytes = {
    .base = &any_width,
    .forms =
        {
            [V_BROADCAST] = "$d = _mm_set1_epi8((char)$e);",
            [V_GATHER] = "$d = _mm_setr_epi8($L);",
            [V_CONSTANT] = "$d = _mm_set1_epi8((char)$j);",
            [V_ADD] = "$d = _mm_add_epi8($a, $b);",
            [V_SUB] = "$d = _mm_sub_epi8($a, $b);",
            [V_MIN] = "$d = _mm_min_epi8($a, $b);",
            [V_MAX] = "$d = _mm_max_epi8($a, $b);",
        },
    .loads = {[TYPE_INT8] = "$d = $N_LOAD($p);", [TYPE_UINT8] = "$d = $N_LOAD($p);"},
    .stores = {[TYPE_INT8] = "$N_STORE($p, $a);", [TYPE_UINT8] = "$N_STORE($p, $a);"},
    .subtraction = "$d = _mm_sub_epi8($d, _mm_set1_epi8((char)$z));",
    .cast = "(char)",
};

/* The last register holds a product on its way to the sum. */
#define SUMS .lane_type = TYPE_INT32, .spare_registers = 3, .print_block = print_dialect
#define AVX2 SUMS, .lanes = 8, .registers = 15, .vector = {"__m256i", ""}
#define AVX512 SUMS, .lanes = 16, .registers = 31, .has_masks = true, .vector = {"__m512i", ""}
#define SINGLES .multiplier = {1, 1, TYPE_INT32, TYPE_INT8, 16, true}, .costs = {2, 2, 0.6, 1.2, 1, 8, 2}
#define DOUBLES .multiplier = {2, 2, TYPE_INT16, TYPE_INT16, 16, true}, .costs = {2, 2, 0.8, 0.6, 1, 8, 4}

const struct vector_mode avx2_integers = {AVX2, SINGLES, .dialect = &avx2};
const struct vector_mode avx2_dots = {AVX2, DOUBLES, .dialect = &avx2_pairs};
const struct vector_mode avx512_integers = {AVX512, SINGLES, .dialect = &avx512};
const struct vector_mode avx512_dots = {AVX512, DOUBLES, .dialect = &avx512_pairs};

const struct vector_mode vnni_integers = {
    AVX512,
    .multiplier = {1, 1, TYPE_INT32, TYPE_INT8, 16, true},
    .fuses_pairs = true,
    .costs = {1, 1, 0.6, 1.2, 1, 8, 2},
    .dialect = &vnni_singles,
};

const struct vector_mode vnni_wide_dots = {
    AVX512,
    .multiplier = {2, 2, TYPE_INT16, TYPE_INT16, 16, true},
    .fuses_pairs = true,
    .costs = {1, 1, 0.8, 0.6, 1, 8, 4},
    .dialect = &vnni_pairs,
};

const struct vector_mode vnni_dots = {
    AVX512,
    .multiplier = {4, 4, TYPE_INT8, TYPE_UINT8, 16, true},
    .costs = {1, 1, 0.8, 0.6, 0, 8, 2},
    .dialect = &vnni,
};

const struct vector_mode x86_maxima = {
    .lane_type = TYPE_INT8,
    .lanes = 16,
    .registers = 15,
    .spare_registers = 3,
    .vector = {"__m128i", ""},
    .multiplier = {1, 1, TYPE_INT8, TYPE_INT8, 16, true},
    .costs = {1, 1, 0, 1, 1, 2, 2},
    .dialect = &bytes,
    .print_block = print_dialect,
};
