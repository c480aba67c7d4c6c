/* Every form that the AArch64 encoder knows, in many registers and displacements, against GNU as. */
#include "base/text.h"
#include "support/shell.h"
#include "support/testing.h"
#include "target/arm/encoder.h"

/* D, N and M are the registers, H is M where only the first 16 serve, and L is the last of four from N. A is an
 * address, J a jump, and I an immediate, which has so many `values`. */
static const struct {
    const char *text;
    int values;
} syntax[A64_FORM_COUNT] = {
    [A64_LOAD_16] = {"ldr qD, A", 0},
    [A64_LOAD_8] = {"ldr dD, A", 0},
    [A64_LOAD_4] = {"ldr sD, A", 0},
    [A64_STORE_16] = {"str qD, A", 0},
    [A64_STORE_8] = {"str dD, A", 0},
    [A64_STORE_4] = {"str sD, A", 0},
    [A64_LDR] = {"ldr wD, A", 0},
    [A64_LDRSH] = {"ldrsh wD, A", 0},
    [A64_LDRSB] = {"ldrsb wD, A", 0},
    [A64_LDRB] = {"ldrb wD, A", 0},
    [A64_STR] = {"str wD, A", 0},
    [A64_STRH] = {"strh wD, A", 0},
    [A64_STRB] = {"strb wD, A", 0},
    [A64_ADD_LOW] = {"add xD, xN, #I", 4096},
    [A64_ADD_HIGH] = {"add xD, xN, #I, lsl #12", 4096},
    [A64_SUB_LOW] = {"sub xD, xN, #I", 4096},
    [A64_SUB_HIGH] = {"sub xD, xN, #I, lsl #12", 4096},
    [A64_ADD_ADDRESS] = {"add xD, xN, xM", 0},
    [A64_MOVZ] = {"movz xD, #I", 65536},
    [A64_MOVK_16] = {"movk xD, #I, lsl #16", 65536},
    [A64_MOVK_32] = {"movk xD, #I, lsl #32", 65536},
    [A64_MOVK_48] = {"movk xD, #I, lsl #48", 65536},
    [A64_CBZ] = {"cbz wD, J", 0},
    [A64_CBNZ] = {"cbnz wD, J", 0},
    [A64_B] = {"b J", 0},
    [A64_RET] = {"ret", 0},
    [A64_INS_8] = {"ins vD.b[I], wN", 16},
    [A64_INS_16] = {"ins vD.h[I], wN", 8},
    [A64_INS_32] = {"ins vD.s[I], wN", 4},
    [A64_UMOV_8] = {"umov wD, vN.b[I]", 16},
    [A64_UMOV_16] = {"umov wD, vN.h[I]", 8},
    [A64_UMOV_32] = {"umov wD, vN.s[I]", 4},
    [A64_DUP_8] = {"dup vD.16b, wN", 0},
    [A64_DUP_16] = {"dup vD.8h, wN", 0},
    [A64_DUP_32] = {"dup vD.4s, wN", 0},
    [A64_DUP_FIRST] = {"dup vD.4s, vN.s[0]", 0},
    [A64_ZERO] = {"movi vD.4s, #0", 0},
    [A64_ORR] = {"orr vD.16b, vN.16b, vM.16b", 0},
    [A64_AND] = {"and vD.16b, vN.16b, vM.16b", 0},
    [A64_BSL] = {"bsl vD.16b, vN.16b, vM.16b", 0},
    [A64_NOT] = {"not vD.16b, vN.16b", 0},
    [A64_ZIP1] = {"zip1 vD.4s, vN.4s, vM.4s", 0},
    [A64_ZIP2] = {"zip2 vD.4s, vN.4s, vM.4s", 0},
    [A64_TBL] = {"tbl vD.16b, {vN.16b}, vM.16b", 0},
    [A64_TBX_4] = {"tbx vD.16b, {vN.16b-vL.16b}, vM.16b", 0},
    [A64_FADD] = {"fadd vD.4s, vN.4s, vM.4s", 0},
    [A64_FSUB] = {"fsub vD.4s, vN.4s, vM.4s", 0},
    [A64_FMUL] = {"fmul vD.4s, vN.4s, vM.4s", 0},
    [A64_FDIV] = {"fdiv vD.4s, vN.4s, vM.4s", 0},
    [A64_FMLA] = {"fmla vD.4s, vN.4s, vM.4s", 0},
    [A64_FMLA_FIRST] = {"fmla vD.4s, vN.4s, vM.s[0]", 0},
    [A64_FMIN] = {"fmin vD.4s, vN.4s, vM.4s", 0},
    [A64_FMAX] = {"fmax vD.4s, vN.4s, vM.4s", 0},
    [A64_FMINNM] = {"fminnm vD.4s, vN.4s, vM.4s", 0},
    [A64_FMAXNM] = {"fmaxnm vD.4s, vN.4s, vM.4s", 0},
    [A64_FADDP] = {"faddp vD.4s, vN.4s, vM.4s", 0},
    [A64_FMAXP] = {"fmaxp vD.4s, vN.4s, vM.4s", 0},
    [A64_FCMGT] = {"fcmgt vD.4s, vN.4s, vM.4s", 0},
    [A64_FCMEQ] = {"fcmeq vD.4s, vN.4s, vM.4s", 0},
    [A64_FCMGT_ZERO] = {"fcmgt vD.4s, vN.4s, #0.0", 0},
    [A64_FSQRT] = {"fsqrt vD.4s, vN.4s", 0},
    [A64_FRINTM] = {"frintm vD.4s, vN.4s", 0},
    [A64_FCVTZS] = {"fcvtzs vD.4s, vN.4s", 0},
    [A64_FCVTNS] = {"fcvtns vD.4s, vN.4s", 0},
    [A64_SCVTF] = {"scvtf vD.4s, vN.4s", 0},
    [A64_SHL_23] = {"shl vD.4s, vN.4s, #23", 0},
    [A64_SSHR_23] = {"sshr vD.4s, vN.4s, #23", 0},
    [A64_SSRA_31] = {"ssra vD.4s, vN.4s, #31", 0},
    [A64_ADD_8] = {"add vD.16b, vN.16b, vM.16b", 0},
    [A64_ADD_32] = {"add vD.4s, vN.4s, vM.4s", 0},
    [A64_SUB_8] = {"sub vD.16b, vN.16b, vM.16b", 0},
    [A64_SUB_16] = {"sub vD.8h, vN.8h, vM.8h", 0},
    [A64_SUB_32] = {"sub vD.4s, vN.4s, vM.4s", 0},
    [A64_MUL_32] = {"mul vD.4s, vN.4s, vM.4s", 0},
    [A64_SMIN_8] = {"smin vD.16b, vN.16b, vM.16b", 0},
    [A64_SMIN_32] = {"smin vD.4s, vN.4s, vM.4s", 0},
    [A64_SMAX_8] = {"smax vD.16b, vN.16b, vM.16b", 0},
    [A64_SMAX_32] = {"smax vD.4s, vN.4s, vM.4s", 0},
    [A64_ADDP] = {"addp vD.4s, vN.4s, vM.4s", 0},
    [A64_NEG] = {"neg vD.4s, vN.4s", 0},
    [A64_SQRDMULH] = {"sqrdmulh vD.4s, vN.4s, vM.4s", 0},
    [A64_SQDMULH] = {"sqdmulh vD.4s, vN.4s, vM.4s", 0},
    [A64_SRSHL] = {"srshl vD.4s, vN.4s, vM.4s", 0},
    [A64_SSHL] = {"sshl vD.4s, vN.4s, vM.4s", 0},
    [A64_SXTL_8] = {"sxtl vD.8h, vN.8b", 0},
    [A64_UXTL_8] = {"uxtl vD.8h, vN.8b", 0},
    [A64_SXTL_16] = {"sxtl vD.4s, vN.4h", 0},
    [A64_SQXTN_32] = {"sqxtn vD.4h, vN.4s", 0},
    [A64_SQXTN2_32] = {"sqxtn2 vD.8h, vN.4s", 0},
    [A64_SQXTN_16] = {"sqxtn vD.8b, vN.8h", 0},
    [A64_SQXTUN_16] = {"sqxtun vD.8b, vN.8h", 0},
    [A64_SADDW] = {"saddw vD.4s, vN.4s, vM.4h", 0},
    [A64_SADDW2] = {"saddw2 vD.4s, vN.4s, vM.8h", 0},
    [A64_SMLAL] = {"smlal vD.4s, vN.4h, vM.4h", 0},
    [A64_SMLAL2] = {"smlal2 vD.4s, vN.8h, vM.8h", 0},
    [A64_SMLAL_LANE] = {"smlal vD.4s, vN.4h, vH.h[I]", 4},
    [A64_SMLAL2_LANE] = {"smlal2 vD.4s, vN.8h, vH.h[I]", 4},
    [A64_SDOT_LANE] = {"sdot vD.4s, vN.16b, vM.4b[I]", 2},
};

enum { VARIANTS = 200 };

static int64_t displacement_of(enum a64_form form, int n) {
    static const int64_t displacements[] = {0,   1,   2,   4,    8,    12,   16,    -1,    -16,   -256,
                                            255, 256, 260, 4095, 4096, 8190, 16380, 32760, 65520, 65536};
    while (!a64_reaches(form, displacements[n % LENGTH(displacements)])) n++;
    return displacements[n % LENGTH(displacements)];
}

/* Register 31 is no general register, and four in a row must not wrap around. */
static struct a64_instruction variant_of(enum a64_form form, int n) {
    const char *text = syntax[form].text;
    int registers = strchr(text, 'L') ? 29 : strstr(text, " w") || strstr(text, " x") || strchr(text, 'A') ? 31 : 32;
    struct a64_instruction instruction = {.form = form};
    if (strchr(text, 'D')) instruction.d = n % registers;
    if (strpbrk(text, "NA")) instruction.n = n * 5 / 2 % registers;
    if (strpbrk(text, "MH")) instruction.m = n * 7 / 3 % (strchr(text, 'H') ? 16 : registers);
    if (strchr(text, 'I')) instruction.immediate = n == 0 ? syntax[form].values - 1 : n * 331 % syntax[form].values;
    if (strchr(text, 'J')) instruction.immediate = (int64_t)(n - VARIANTS / 2) * 2621;
    if (strchr(text, 'A')) instruction.immediate = displacement_of(form, n);
    return instruction;
}

static struct phrase assembly_of(struct a64_instruction instruction) {
    struct phrase line = {""};
    for (const char *letter = syntax[instruction.form].text; *letter; letter++) {
        switch (*letter) {
        case 'D': phrase_append(&line, "%d", instruction.d); break;
        case 'N': phrase_append(&line, "%d", instruction.n); break;
        case 'L': phrase_append(&line, "%d", instruction.n + 3); break;
        case 'H':
        case 'M': phrase_append(&line, "%d", instruction.m); break;
        case 'I': phrase_append(&line, "%d", (int)instruction.immediate); break;
        case 'J': phrase_append(&line, ".%+d", 4 * (int)instruction.immediate); break;
        case 'A': phrase_append(&line, "[x%d, #%d]", instruction.n, (int)instruction.immediate); break;
        default: phrase_append(&line, "%c", *letter);
        }
    }
    return line;
}

static void every_form_matches_gnu_as(void **state) {
    (void)state;
    if (shell("command -v aarch64-linux-gnu-as") != 0) skip();
    struct text source = {0};
    for (enum a64_form form = A64_NONE + 1; form < A64_FORM_COUNT; form++) {
        assert_non_null(syntax[form].text);
        for (int n = 0; n < VARIANTS; n++) text_printf(&source, "%s\n", assembly_of(variant_of(form, n)).text);
    }
    put_file("forms.s", text_string(&source));
    text_free(&source);
    SHELL_OK("aarch64-linux-gnu-as -march=armv8.2-a+dotprod forms.s -o forms.o && "
             "aarch64-linux-gnu-objcopy -O binary -j .text forms.o forms.bin");
    const char *assembled = file_text("forms.bin");
    for (enum a64_form form = A64_NONE + 1; form < A64_FORM_COUNT; form++)
        for (int n = 0; n < VARIANTS; n++, assembled += 4)
            if (a64_encode(variant_of(form, n)) != little_endian(assembled, 4))
                FAIL("as disagrees about %s", assembly_of(variant_of(form, n)).text);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_form_matches_gnu_as)};
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
