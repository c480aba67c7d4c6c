#include "cwriter/fill.h"

#include "base/words.h"
#include "templates.h"

#include <inttypes.h>
#include <string.h>

void fill_unit(const struct unit *unit, struct text *out, const char *skeleton, const struct hole *more) {
    const struct isa *isa = unit->machine.isa;
    const struct requirement *needs = requirement_of(isa, computes_integers(unit->mode));
    const struct hole holes[] = {{"name", .string = unit->name},
                                 {"NAME", .string = unit->macro_name.text},
                                 {"target", .string = isa->name},
                                 {"intrinsics", .string = isa->intrinsics},
                                 {"features", .string = needs->attribute},
                                 {"vector", .string = unit->mode->vector.type},
                                 {"bits", .number = (int64_t)isa->floats->lanes * 32},
                                 {"cpuid_test", .string = needs->cpuid_test},
                                 {"xcr0_bits", .string = isa->xcr0_bits},
                                 {.more = more}};
    fill_template(out, skeleton, holes);
}

bool is_macro(const struct helper *helper) {
    return helper->suffix[0] == ascii_upper(helper->suffix[0]);
}

bool uses_helper(const struct unit *unit, const struct text *code, const struct helper *helper) {
    return uses_identifier(code,
                           phrase("%s_%s", is_macro(helper) ? unit->macro_name.text : unit->name, helper->suffix).text);
}

static void emit_words(const struct unit *unit, const char *suffix, const struct text *bytes, struct text *out) {
    struct text words = {0};
    int64_t count = 0;
    for (size_t at = 0; at < bytes->length; at += sizeof(uint32_t), count++) {
        uint32_t word = 0;
        memcpy(&word, bytes->bytes + at, sizeof word);
        text_printf(&words, "0x%" PRIx32 ",", word);
    }
    const struct hole holes[] = {
        {"suffix", .string = suffix}, {"count", .number = count}, {"words", .text = &words}, {0}};
    if (count > 0) fill_unit(unit, out, template_pool, holes);
}

void emit_pool(const struct unit *unit, struct text *out) {
    emit_words(unit, "pool", &unit->pool.words, out);
    for (int i = 0; i < unit->pool.function_count; i++)
        emit_words(unit, phrase("code%d", i).text, &unit->pool.functions[i], out);
}
