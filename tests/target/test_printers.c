/* A target's printer either prints an instruction or says that it cannot, and no name is too long for it. */
#include "support/generator.h"
#include "support/layers.h"
#include "support/testing.h"
#include "target/dialect.h"
#include "target/pool.h"

/* Gives the text, which is empty if the target cannot print it. */
static struct text printed(const struct vector_mode *mode, enum opcode opcode) {
    static const struct register_name names[MAX_REGISTERS] = {
        {"d", FOR_SUMS}, {"a", FOR_SUMS}, {"b", FOR_SUMS}, {"c", FOR_SUMS}};
    struct instruction instruction = {opcode, 0, 1, 2, 3, .pointer = "p"};
    struct unprinted unprinted = {0};
    struct constant_pool pool = {0};
    struct block block = {&instruction, 1, names, 4, "k", "K", "_mm", .unprinted = &unprinted, .pool = &pool};
    struct text out = {0};
    mode->print_block(&out, &block, mode);
    for (size_t at = 0; pool.function_count > 0 && at < pool.functions[0].length; at++)
        text_printf(&out, " %02x", (unsigned char)pool.functions[0].bytes[at]);
    pool_free(&pool);
    if (unprinted.is_found != (out.length == 0))
        FAIL("%s, instruction %d: %s", mode->vector.type, opcode, text_string(&out));
    return out;
}

static void check_arithmetic(const struct vector_mode *mode) {
    for (enum opcode opcode = V_ADD; opcode <= V_SCALE; opcode++) {
        if (opcode == V_ACTIVATE || opcode == V_SUM_LANES || opcode == V_MAX_LANES) continue; /* these may be idle */
        struct text text = printed(mode, opcode);
        text_free(&text);
    }
    struct text sum = printed(mode, V_ADD), difference = printed(mode, V_SUB);
    assert_true(sum.length > 0 && difference.length > 0);
    assert_string_not_equal(sum.bytes, difference.bytes);
    text_free(&sum);
    text_free(&difference);
}

static void check_modes(const struct isa *isa) {
    const struct vector_mode *modes[] = {isa->floats, isa->integers, isa->dots, isa->wide_dots, isa->maxima};
    for (int i = 0; i < LENGTH(modes); i++) {
        if (!modes[i]) continue;
        struct vector_mode encoded = *modes[i];
        encoded.print_block = isa->print_machine_code;
        check_arithmetic(modes[i]);
        if (encoded.print_block) check_arithmetic(&encoded);
    }
}

static void no_arithmetic_is_silently_left_out(void **state) {
    (void)state;
    for (int i = 0; i < TARGET_COUNT; i++) {
        check_modes(all_targets[i]);
        if (all_targets[i]->loopless) check_modes(all_targets[i]->loopless);
    }
}

static void a_missing_form_fails_the_generation(void **state) {
    (void)state;
    struct dialect lacking = *neon_isa.floats->dialect;
    struct vector_mode floats = *neon_isa.floats;
    struct isa target = neon_isa;
    lacking.forms[V_MAX] = NULL;
    floats.dialect = &lacking;
    target.floats = &floats;
    struct options options = default_options(&target);
    struct planned planned;
    struct source source;
    convgen_error error;
    plan_of("{'op': 'max_pool', 'input': [1, 8, 40], 'kernel': 2}", &options, &planned);
    assert_false(write_program(&planned.program, &options, &source, &error));
    assert_contains(error.message, "neon cannot print");
    source_free(&source);
    free_planned(&planned);
}

static void a_phrase_that_is_cut_says_so(void **state) {
    (void)state;
    struct phrase cut = phrase("%235s\xC3\xA9 and more", "");
    assert_string_equal(cut.text + 235, "...");
    assert_contains(JOINED(phrase("%200s", "").text, phrase("%40s", "").text).text, "...");
    assert_lacks(phrase("%239s", "").text, "...");
}

/* The generated C has no three dots of its own, but for those of a macro's parameters. */
static void the_longest_name_cuts_no_line(void **state) {
    (void)state;
    struct phrase name = phrase("k%0*d", MAX_NAME_LENGTH - 1, 0);
    struct dice dice = seeded_dice(1);
    for (int i = 0; i < 30 * TARGET_COUNT; i++) {
        struct naive_layer layer = random_layer(&dice, 1000000);
        if (i % 2) quantise(&layer, &dice);
        struct text spec = spec_for(&layer, NULL, NULL);
        struct options options = default_options(all_targets[i % TARGET_COUNT]);
        options.name = name.text;
        options.threads = 1 + i % 4 / 2;
        char *code = code_of(text_string(&spec), &options);
        for (const char *dots = strstr(code, "..."); dots; dots = strstr(dots + 3, "..."))
            if (strncmp(dots - 2, ", ...)", 6) != 0) FAIL("a line is cut: %.300s", dots - 236);
        free(code);
        text_free(&spec);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_arithmetic_is_silently_left_out),
        cmocka_unit_test(a_missing_form_fails_the_generation),
        cmocka_unit_test(a_phrase_that_is_cut_says_so),
        cmocka_unit_test(the_longest_name_cuts_no_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
