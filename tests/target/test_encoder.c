/* Every form that the encoder knows, in many registers and displacements, against GNU as. */
#include "base/text.h"
#include "support/shell.h"
#include "support/testing.h"
#include "target/x86/encoder.h"

enum { IN_REGISTER = 1, IN_MEMORY = 2, EITHER = 3, MASKABLE = 4 };

/* In AT&T order. R, S and M are the reg, source and rm operands at full width; r, s and m at 128 bits; I is the
 * immediate, V the register that it names, and K the mask register in the reg field. NULL where the target lacks the
 * form. */
static const struct {
    const char *avx2, *avx512;
    int rm;
} syntax[X86_FORM_COUNT] = {
    [X86_LOAD] = {"{load} vmovups M,R", "{load} vmovups M,R", EITHER | MASKABLE},
    [X86_STORE] = {"vmovups R,M", "vmovups R,M", IN_MEMORY | MASKABLE},
    [X86_BROADCAST] = {"vbroadcastss M,R", "vbroadcastss M,R", IN_MEMORY},
    [X86_BROADCAST_PAIR] = {"vbroadcastsd M,R", "vbroadcastsd M,R", IN_MEMORY},
    [X86_BROADCAST_QUAD] = {"vbroadcastf128 M,R", "vbroadcastf32x4 M,R", IN_MEMORY},
    [X86_INSERT_LANE] = {"vinsertps I,m,s,r", "{evex} vinsertps I,m,s,r", IN_MEMORY},
    [X86_INSERT_QUAD] = {"vinsertf128 I,m,S,R", "vinsertf32x4 I,m,S,R", IN_MEMORY},
    [X86_STORE_LANE] = {"vextractps I,r,m", "{evex} vextractps I,r,m", IN_MEMORY},
    [X86_EXTRACT_QUAD] = {"vextractf128 I,R,m", "vextractf32x4 I,R,m", EITHER},
    [X86_XOR] = {"vpxor M,S,R", "vpxord M,S,R", EITHER},
    [X86_ADD] = {"vaddps M,S,R", "vaddps M,S,R", EITHER},
    [X86_SUB] = {"vsubps M,S,R", "vsubps M,S,R", EITHER},
    [X86_MUL] = {"vmulps M,S,R", "vmulps M,S,R", EITHER},
    [X86_DIV] = {"vdivps M,S,R", "vdivps M,S,R", EITHER},
    [X86_MIN] = {"vminps M,S,R", "vminps M,S,R", EITHER},
    [X86_MAX] = {"vmaxps M,S,R", "vmaxps M,S,R", EITHER},
    [X86_FMA_TO_SUM] = {"vfmadd231ps M,S,R", "vfmadd231ps M,S,R", EITHER},
    [X86_FMA_TO_FACTOR] = {"vfmadd213ps M,S,R", "vfmadd213ps M,S,R", EITHER},
    [X86_ZIP_LOW] = {"vunpcklps M,S,R", "vunpcklps M,S,R", EITHER},
    [X86_ZIP_HIGH] = {"vunpckhps M,S,R", "vunpckhps M,S,R", EITHER},
    [X86_PERMUTE] = {"vpermps M,S,R", "vpermps M,S,R", EITHER},
    [X86_PERMUTE_WITHIN_QUADS] = {"vpermilps I,M,R", "vpermilps I,M,R", EITHER},
    [X86_TO_INTEGERS] = {"vcvttps2dq M,R", "vcvttps2dq M,R", EITHER},
    [X86_TO_FLOATS] = {"vcvtdq2ps M,R", "vcvtdq2ps M,R", EITHER},
    [X86_SHIFT_LEFT] = {"vpslld I,M,S", "vpslld I,M,S", IN_REGISTER},
    [X86_PREFETCH] = {"prefetcht0 M", "prefetcht0 M", IN_MEMORY},
    [X86_SQRT] = {"vsqrtps M,R", "vsqrtps M,R", EITHER},
    [X86_ROUND] = {"vroundps I,M,R", "vrndscaleps I,M,R", EITHER},
    [X86_COMPARE] = {"vcmpps I,M,S,R", "vcmpps I,M,S,K", EITHER},
    [X86_BLEND_BY_SIGNS] = {"vblendvps V,M,S,R", NULL, EITHER},
    [X86_LOAD_MASKED] = {"vmaskmovps M,S,R", NULL, IN_MEMORY},
    [X86_BLEND] = {"vblendps I,M,S,R", NULL, EITHER},
    [X86_AND] = {"vandps M,S,R", NULL, EITHER},
    [X86_PERMUTE_HALVES] = {"vperm2f128 I,M,S,R", NULL, EITHER},
    [X86_PERMUTE_QUADS] = {NULL, "vshuff32x4 I,M,S,R", EITHER},
    [X86_LOAD_MASK] = {NULL, "kmovw M,K", IN_MEMORY},
    [X86_LOAD_QUAD] = {"vmovups m,r", "{evex} vmovups m,r", IN_MEMORY},
    [X86_STORE_QUAD] = {"vmovups r,m", "{evex} vmovups r,m", IN_MEMORY},
    [X86_STORE_PAIR] = {"vmovlps r,m", "{evex} vmovlps r,m", IN_MEMORY},
    [X86_BROADCAST_BYTE] = {"vpbroadcastb m,r", "{evex} vpbroadcastb m,r", IN_MEMORY},
    [X86_INSERT_BYTE] = {"vpinsrb I,m,s,r", "{evex} vpinsrb I,m,s,r", IN_MEMORY},
    [X86_STORE_BYTE] = {"vpextrb I,r,m", "{evex} vpextrb I,r,m", IN_MEMORY},
    [X86_INT8_TO_INT16] = {"vpmovsxbw m,R", "vpmovsxbw m,R", IN_MEMORY},
    [X86_UINT8_TO_INT16] = {"vpmovzxbw m,R", "vpmovzxbw m,R", IN_MEMORY},
    [X86_INT8_TO_INT32] = {"vpmovsxbd m,R", "vpmovsxbd m,R", EITHER | MASKABLE},
    [X86_UINT8_TO_INT32] = {"vpmovzxbd m,R", "vpmovzxbd m,R", EITHER | MASKABLE},
    [X86_ADD_INT32] = {"vpaddd M,S,R", "vpaddd M,S,R", EITHER},
    [X86_ADD_INT64] = {"vpaddq M,S,R", "vpaddq M,S,R", EITHER},
    [X86_SUB_INT16] = {"vpsubw M,S,R", "vpsubw M,S,R", EITHER},
    [X86_SUB_INT32] = {"vpsubd M,S,R", "vpsubd M,S,R", EITHER},
    [X86_MUL_INT32] = {"vpmulld M,S,R", "vpmulld M,S,R", EITHER},
    [X86_MUL_TO_INT64] = {"vpmuldq M,S,R", "vpmuldq M,S,R", EITHER},
    [X86_DOT_PAIRS] = {"vpmaddwd M,S,R", "vpmaddwd M,S,R", EITHER},
    [X86_MIN_INT32] = {"vpminsd M,S,R", "vpminsd M,S,R", EITHER},
    [X86_MAX_INT32] = {"vpmaxsd M,S,R", "vpmaxsd M,S,R", EITHER},
    [X86_SHIFT_RIGHT] = {"vpsrad I,M,S", "vpsrad I,M,S", IN_REGISTER},
    [X86_SHIFT_RIGHT_64] = {"vpsrlq I,M,S", "vpsrlq I,M,S", IN_REGISTER},
    [X86_SHIFT_RIGHT_BY_LANES] = {"vpsravd M,S,R", "vpsravd M,S,R", EITHER},
    [X86_TO_NEAREST_INTEGERS] = {"vcvtps2dq M,R", "vcvtps2dq M,R", EITHER},
    [X86_ADD_INT8] = {"vpaddb m,s,r", NULL, EITHER},
    [X86_SUB_INT8] = {"vpsubb m,s,r", NULL, EITHER},
    [X86_MIN_INT8] = {"vpminsb m,s,r", NULL, EITHER},
    [X86_MAX_INT8] = {"vpmaxsb m,s,r", NULL, EITHER},
    [X86_PACK_INT16] = {"vpackssdw m,s,r", NULL, EITHER},
    [X86_PACK_INT8] = {"vpacksswb m,s,r", NULL, EITHER},
    [X86_PACK_UINT8] = {"vpackuswb m,s,r", NULL, EITHER},
    [X86_ZIP_LOW_BYTES] = {"vpunpcklbw m,s,r", NULL, EITHER},
    [X86_ZIP_HIGH_BYTES] = {"vpunpckhbw m,s,r", NULL, EITHER},
    [X86_LOAD_PAIR] = {"vmovq m,r", NULL, IN_MEMORY},
    [X86_STORE_HIGH_PAIR] = {"vmovhps r,m", NULL, IN_MEMORY},
    [X86_INT32_TO_INT8] = {NULL, "vpmovsdb R,m", EITHER | MASKABLE},
    [X86_UINT32_TO_UINT8] = {NULL, "vpmovusdb R,m", EITHER | MASKABLE},
    [X86_DOT_BYTES] = {NULL, "vpdpbusd M,S,R", EITHER},
    [X86_ADD_DOT_PAIRS] = {NULL, "vpdpwssd M,S,R", EITHER},
    [X86_SHUFFLE_BYTES] = {"vpshufb M,S,R", NULL, EITHER},
    [X86_BLEND_BYTES] = {"vpblendvb V,M,S,R", NULL, EITHER},
};

enum { VARIANTS = 330, SLOT = 16 };

static const char *operands_of(const char *text) {
    return strrchr(text, ' ') + 1;
}

static struct x86_instruction variant_of(enum x86_form form, const char *text, bool avx512, int n) {
    static const int bases[] = {X86_RAX, X86_RCX, X86_RDX, X86_RSP, X86_RSI, X86_RDI};
    static const int32_t displacements[] = {0,    4,     -4,    16,      -64,        124,  128,  -128,
                                            -132, 508,   512,   -512,    -516,       2032, 2048, 8128,
                                            8192, -8192, -8256, 1 << 30, -(1 << 30), 20,   64};
    const char *operands = operands_of(text);
    int registers = avx512 ? 32 : 16, kinds = syntax[form].rm;
    struct x86_instruction instruction = {.form = form, .rm = {.reg = n * 5 / 2 % registers}};
    if (strpbrk(operands, "Rr")) instruction.reg = n % registers;
    if (strchr(operands, 'K')) instruction.reg = n % 8;
    if (strpbrk(operands, "Ss")) instruction.source = n * 7 / 3 % registers;
    if (strchr(operands, 'I')) instruction.immediate = n * 23 % 256;
    if (strchr(operands, 'V')) instruction.immediate = n * 3 % registers << 4;
    if ((kinds & EITHER) == IN_MEMORY || (kinds & IN_MEMORY && n % 5 > 1))
        instruction.rm = (struct x86_operand){bases[n % LENGTH(bases)], true, displacements[n % LENGTH(displacements)]};
    if (avx512 && kinds & MASKABLE) instruction.mask = n % 7;
    instruction.zeroing = instruction.mask && form == X86_LOAD && n % 3;
    return instruction;
}

static struct phrase operand_text(const struct x86_instruction *instruction, char letter, bool avx512) {
    static const char *const bases[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"};
    const char *wide = avx512 ? "zmm" : "ymm", *kind = letter >= 'a' ? "xmm" : wide;
    if (letter == ',') return phrase(",");
    if (letter == 'I') return phrase("$%d", instruction->immediate);
    if (letter == 'V') return phrase("%%%s%d", kind, instruction->immediate >> 4);
    if (letter == 'K') return phrase("%%k%d", instruction->reg);
    if (strchr("Rr", letter)) return phrase("%%%s%d", kind, instruction->reg);
    if (strchr("Ss", letter)) return phrase("%%%s%d", kind, instruction->source);
    if (!instruction->rm.in_memory) return phrase("%%%s%d", kind, instruction->rm.reg);
    return phrase("%d(%%%s)", instruction->rm.displacement, bases[instruction->rm.reg]);
}

static struct phrase assembly_of(const struct x86_instruction *instruction, const char *text, bool avx512) {
    struct phrase line = phrase("%.*s", (int)(operands_of(text) - text), text);
    for (const char *letter = operands_of(text); *letter; letter++)
        phrase_append(&line, "%s", operand_text(instruction, *letter, avx512).text);
    if (instruction->mask) phrase_append(&line, "{%%k%d}%s", instruction->mask, instruction->zeroing ? "{z}" : "");
    return line;
}

static void check_form(enum x86_form form, const char *text, bool avx512) {
    struct text source = {0};
    for (int n = 0; n < VARIANTS; n++) {
        struct x86_instruction instruction = variant_of(form, text, avx512, n);
        text_printf(&source, "%s\n.balign %d, 0xCC\n", assembly_of(&instruction, text, avx512).text, SLOT);
    }
    put_file("form.s", text_string(&source));
    text_free(&source);
    SHELL_OK("as --64 form.s -o form.o && objcopy -O binary -j .text form.o form.bin");
    const char *assembled = file_text("form.bin");
    for (int n = 0; n < VARIANTS; n++, assembled += SLOT) {
        struct x86_instruction instruction = variant_of(form, text, avx512, n);
        uint8_t bytes[SLOT];
        memset(bytes, 0xCC, sizeof bytes);
        x86_encode(&instruction, avx512, bytes);
        if (memcmp(bytes, assembled, SLOT) != 0)
            FAIL("as disagrees about %s", assembly_of(&instruction, text, avx512).text);
    }
}

static void every_form_matches_gnu_as(void **state) {
    (void)state;
    if (shell("echo '{evex} vaddps %%xmm0,%%xmm0,%%xmm0' | as --64 -o probe.o") != 0) skip();
    for (enum x86_form form = 0; form < X86_FORM_COUNT; form++) {
        assert_true(syntax[form].avx2 || syntax[form].avx512);
        if (syntax[form].avx2) check_form(form, syntax[form].avx2, false);
        if (syntax[form].avx512) check_form(form, syntax[form].avx512, true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_form_matches_gnu_as)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
