/* AVX-512 Foundation, as intrinsics. */
#include "target/x86/x86.h"

enum { LANES = 16 };

static const char *const forms[OPCODE_COUNT] = {
    [V_LOAD] = "$d = _mm512_loadu_ps($p);",
    [V_BROADCAST] = "$d = _mm512_set1_ps($e);",
    [V_GATHER] = "$d = _mm512_mask_i32gather_ps(_mm512_setzero_ps(), $m,\n    _mm512_setr_epi32($i), $p, 4);",
    [V_CONSTANT] = "$d = _mm512_set1_ps($v);",
    [V_VALUES] = "$d = _mm512_setr_ps($V);",
    [V_LOWEST] = "$d = _mm512_set1_ps($n_lowest.value);",
    [V_COUNT] = "$d = _mm512_set1_ps((float)$f);",
    [V_ADD] = "$d = _mm512_add_ps($a, $b);",
    [V_SUB] = "$d = _mm512_sub_ps($a, $b);",
    [V_MUL] = "$d = _mm512_mul_ps($a, $b);",
    [V_DIV] = "$d = _mm512_div_ps($a, $b);",
    [V_FMA] = "$d = _mm512_fmadd_ps($a, $b, $c);",
    [V_MIN] = "$d = _mm512_min_ps($a, $b);",
    [V_MAX] = "$d = _mm512_max_ps($a, $b);",
    [V_TRUNCATE] = "$d = _mm512_roundscale_ps($a, _MM_FROUND_TO_NEG_INF);",
    [V_EXPONENT] = "$d = _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvttps_epi32($a), 23));",
    [V_FIELD] = "$d = _mm512_cvtepi32_ps(_mm512_srai_epi32(_mm512_castps_si512($a), 23));",
    [V_FLOOR] = "$d = _mm512_roundscale_ps($a, _MM_FROUND_TO_NEG_INF);",
    [V_SQRT] = "$d = _mm512_sqrt_ps($a);",
    [V_LESS] = "$d = _mm512_maskz_mov_ps(_mm512_cmp_ps_mask($a, $b, _CMP_LT_OQ), _mm512_set1_ps(1));",
    [V_EQUAL] = "$d = _mm512_maskz_mov_ps(_mm512_cmp_ps_mask($a, $b, _CMP_EQ_OQ), _mm512_set1_ps(1));",
    [V_SELECT] = "$d = _mm512_mask_blend_ps(_mm512_cmp_ps_mask(_mm512_setzero_ps(), $a, _CMP_LT_OQ), $c, $b);",
    [V_SUM_LANES] = "$d = _mm512_set1_ps(_mm512_reduce_add_ps($d));",
    [V_MAX_LANES] = "$d = _mm512_set1_ps(_mm512_reduce_max_ps($d));",
    [V_ACTIVATE] = "$d = $n_$f($d);",
    [V_BROADCAST_PAIR] = "$d = _mm512_castsi512_ps(_mm512_set1_epi64($n_pair($p)));",
    [V_BLEND] = "$d = _mm512_mask_blend_ps($m, $d, _mm512_loadu_ps($p));",
    [V_PERMUTE] = "$d = _mm512_permutexvar_ps(_mm512_setr_epi32($i), $a);",
    [V_KEEP] = "$d = _mm512_maskz_mov_ps($m, $d);",
    [V_LOAD_QUADS] = ("$d = _mm512_broadcast_f32x4(_mm_loadu_ps($0));\n"
                      "$d = _mm512_mask_broadcast_f32x4($d, 0x00F0, _mm_loadu_ps($1));\n"
                      "$d = _mm512_mask_broadcast_f32x4($d, 0x0F00, _mm_loadu_ps($2));\n"
                      "$d = _mm512_mask_broadcast_f32x4($d, 0xF000, _mm_loadu_ps($3));"),
    [V_ZIP_LOW] = "$d = _mm512_unpacklo_ps($a, $b);",
    [V_ZIP_HIGH] = "$d = _mm512_unpackhi_ps($a, $b);",
    [V_PREFETCH] = "__builtin_prefetch($p);",
    [V_PARAGRAPH] = "",
    [V_FENCE] = "$N_RELOAD;",
};

static void print_store(const struct printer *printer, const struct instruction *store) {
    struct instruction masked = *store;
    masked.mask = first_lanes(store->count);
    if (store->stride != 1)
        print_store_by_lanes(printer, store, "_mm512_storeu_ps($p, $a);");
    else if (store->count == LANES / 2)
        print_form(printer, store, "_mm256_storeu_ps($p, _mm512_castps512_ps256($a));");
    else if (store->count < LANES)
        print_form(printer, &masked, "_mm512_mask_storeu_ps($p, $m, $a);");
    else
        print_form(printer, store, "_mm512_storeu_ps($p, $a);");
}

static void print_instruction(const struct printer *printer, const struct instruction *instruction) {
    enum opcode opcode = instruction->opcode;
    int immediate = opcode == V_PERMUTE ? quad_permutation(instruction, LANES) : -1;
    if (opcode == V_STORE)
        print_store(printer, instruction);
    else if (opcode == V_LOAD && instruction->mask != first_lanes(LANES))
        print_form(printer, instruction, "$d = _mm512_maskz_loadu_ps($m, $p);");
    else if (adds_to_sum(printer->block, instruction))
        print_form(printer, instruction, "$N_FMA($d, $a, $b);");
    else if (immediate >= 0)
        print_form(printer, instruction, phrase("$d = _mm512_shuffle_ps($a, $a, 0x%02X);", (unsigned)immediate).text);
    else
        print_form(printer, instruction, forms[opcode]);
}

static void print_block(struct text *out, const struct block *block, const struct vector_mode *mode) {
    struct printer printer = {.out = out, .block = block, .mode = mode};
    for (int i = 0; i < block->count; i++) print_instruction(&printer, &block->instructions[i]);
}

const struct vector_mode avx512_floats = {
    .lane_type = TYPE_FLOAT32,
    .lanes = LANES,
    .registers = 32,
    .has_shuffles = true,
    .has_pairs = true,
    .has_prefetch = true,
    .vector = {"__m512", ""},
    .print_block = print_block,
};
