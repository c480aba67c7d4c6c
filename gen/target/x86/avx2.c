/* AVX2 with FMA, as intrinsics. */
#include "target/x86/x86.h"

#include <inttypes.h>

enum { LANES = 8 };

static const char *const forms[OPCODE_COUNT] = {
    [V_LOAD] = "$d = _mm256_loadu_ps($p);",
    [V_BROADCAST] = "$d = _mm256_set1_ps($e);",
    [V_CONSTANT] = "$d = _mm256_set1_ps($v);",
    [V_VALUES] = "$d = _mm256_setr_ps($V);",
    [V_LOWEST] = "$d = _mm256_set1_ps($n_lowest.value);",
    [V_COUNT] = "$d = _mm256_set1_ps((float)$f);",
    [V_ADD] = "$d = _mm256_add_ps($a, $b);",
    [V_SUB] = "$d = _mm256_sub_ps($a, $b);",
    [V_MUL] = "$d = _mm256_mul_ps($a, $b);",
    [V_DIV] = "$d = _mm256_div_ps($a, $b);",
    [V_FMA] = "$d = _mm256_fmadd_ps($a, $b, $c);",
    [V_MIN] = "$d = _mm256_min_ps($a, $b);",
    [V_MAX] = "$d = _mm256_max_ps($a, $b);",
    [V_TRUNCATE] = "$d = _mm256_floor_ps($a);",
    [V_EXPONENT] = "$d = _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvttps_epi32($a), 23));",
    [V_FIELD] = "$d = _mm256_cvtepi32_ps(_mm256_srai_epi32(_mm256_castps_si256($a), 23));",
    [V_FLOOR] = "$d = _mm256_floor_ps($a);",
    [V_SQRT] = "$d = _mm256_sqrt_ps($a);",
    [V_LESS] = "$d = _mm256_and_ps(_mm256_cmp_ps($a, $b, _CMP_LT_OQ), _mm256_set1_ps(1));",
    [V_EQUAL] = "$d = _mm256_and_ps(_mm256_cmp_ps($a, $b, _CMP_EQ_OQ), _mm256_set1_ps(1));",
    [V_SELECT] = "$d = _mm256_blendv_ps($c, $b, _mm256_cmp_ps(_mm256_setzero_ps(), $a, _CMP_LT_OQ));",
    [V_SUM_LANES] = ("$d = _mm256_add_ps($d, _mm256_permute2f128_ps($d, $d, 1));\n"
                     "$d = _mm256_add_ps($d, _mm256_permute_ps($d, 0x4E));\n"
                     "$d = _mm256_add_ps($d, _mm256_permute_ps($d, 0xB1));"),
    [V_MAX_LANES] = ("$d = _mm256_max_ps($d, _mm256_permute2f128_ps($d, $d, 1));\n"
                     "$d = _mm256_max_ps($d, _mm256_permute_ps($d, 0x4E));\n"
                     "$d = _mm256_max_ps($d, _mm256_permute_ps($d, 0xB1));"),
    [V_ACTIVATE] = "$d = $n_$f($d);",
    [V_BROADCAST_PAIR] = "$d = _mm256_castsi256_ps(_mm256_set1_epi64x($n_pair($p)));",
    [V_BLEND] = "$d = _mm256_blend_ps($d, _mm256_loadu_ps($p), $m);",
    [V_PERMUTE] = "$d = _mm256_permutevar8x32_ps($a, _mm256_setr_epi32($i));",
    [V_KEEP] = "$d = _mm256_blend_ps(_mm256_setzero_ps(), $d, $m);",
    [V_LOAD_QUADS] = "$d = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps($0)), _mm_loadu_ps($1), 1);",
    [V_ZIP_LOW] = "$d = _mm256_unpacklo_ps($a, $b);",
    [V_ZIP_HIGH] = "$d = _mm256_unpackhi_ps($a, $b);",
    [V_PREFETCH] = "__builtin_prefetch($p);",
    [V_PARAGRAPH] = "",
    [V_FENCE] = "$N_RELOAD;",
};

/* Element by element: the gather instruction is slower than that on most CPUs with AVX2. */
static void print_gather(const struct printer *printer, const struct instruction *gather) {
    struct phrase form = phrase("$d = _mm256_setr_ps(");
    for (int lane = 0; lane < LANES; lane++) {
        if (has_lane(gather->mask, lane))
            phrase_append(&form, "$f[%" PRId64 "]", gather->offset + gather->indices[lane]);
        else
            phrase_append(&form, "0");
        phrase_append(&form, lane + 1 < LANES ? ", " : ");");
    }
    print_form(printer, gather, form.text);
}

/* In pieces of 4, 2 and 1: a masked store takes tens of cycles on AMD. */
static void print_partial_store(const struct printer *printer, const struct instruction *store) {
    struct instruction part = *store;
    const char *half = "_mm256_castps256_ps128($a)";
    if (store->count & 4) {
        print_form(printer, &part, phrase("_mm_storeu_ps($p, %s);", half).text);
        half = "_mm256_extractf128_ps($a, 1)";
        part.offset += 4;
    }
    if (store->count & 2) {
        print_form(printer, &part, phrase("_mm_storel_pi((__m64 *)(void *)($p), %s);", half).text);
        part.offset += 2;
    }
    if (store->count % 4 == 1) print_form(printer, &part, phrase("_mm_store_ss($p, %s);", half).text);
    if (store->count % 4 == 3)
        print_form(printer, &part, phrase("_mm_store_ss($p, _mm_permute_ps(%s, 2));", half).text);
}

static void print_store(const struct printer *printer, const struct instruction *store) {
    if (store->stride != 1)
        print_store_by_lanes(printer, store, "_mm256_storeu_ps($p, $a);");
    else if (store->count < LANES)
        print_partial_store(printer, store);
    else
        print_form(printer, store, "_mm256_storeu_ps($p, $a);");
}

static void print_instruction(const struct printer *printer, const struct instruction *instruction) {
    enum opcode opcode = instruction->opcode;
    int immediate = opcode == V_PERMUTE ? quad_permutation(instruction, LANES) : -1;
    if (opcode == V_STORE)
        print_store(printer, instruction);
    else if (opcode == V_GATHER)
        print_gather(printer, instruction);
    else if (opcode == V_LOAD && instruction->mask != first_lanes(LANES))
        print_form(printer, instruction, "$d = _mm256_maskload_ps($p, _mm256_setr_epi32($k));");
    else if (adds_to_sum(printer->block, instruction))
        print_form(printer, instruction, "$N_FMA($d, $a, $b);");
    else if (immediate >= 0)
        print_form(printer, instruction, phrase("$d = _mm256_permute_ps($a, 0x%02X);", (unsigned)immediate).text);
    else
        print_form(printer, instruction, forms[opcode]);
}

static void print_block(struct text *out, const struct block *block, const struct vector_mode *mode) {
    struct printer printer = {.out = out, .block = block, .mode = mode};
    for (int i = 0; i < block->count; i++) print_instruction(&printer, &block->instructions[i]);
}

const struct vector_mode avx2_floats = {
    .lane_type = TYPE_FLOAT32,
    .lanes = LANES,
    .registers = 16,
    .has_shuffles = true,
    .has_pairs = true,
    .has_prefetch = true,
    .vector = {"__m256", ""},
    .print_block = print_block,
};
