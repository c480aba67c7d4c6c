#include "emit/fill.h"

#include "base/words.h"
#include "emit/interface.h"
#include "emit/source.h"
#include "emit/template.h"
#include "emit/weights.h"
#include "templates.h"

#include <inttypes.h>
#include <string.h>

struct phrase upper_case(const char *name) {
    struct phrase upper = phrase("%s", name);
    for (char *c = upper.text; *c; c++) *c = ascii_upper(*c);
    return upper;
}

void fill_unit(const struct unit *unit, struct text *out, const char *skeleton, struct text body, int64_t number) {
    const struct target *target = unit->schedule->target;
    const struct geometry *geometry = unit->schedule->geometry;
    struct phrase digits = phrase("%" PRId64, number), tensors = tensor_parameters(unit->schedule);
    struct phrase entry = phrase("%s%s", unit->name, is_streamed(geometry) ? "_joined" : "");
    const struct hole holes[] = {{"name", unit->name},
                                 {"NAME", unit->macro_name.text},
                                 {"target", target->name},
                                 {"intrinsics", target->intrinsics},
                                 {"features", target->features},
                                 {"vector", target->vector.type},
                                 {"cpuid_test", target->cpuid_test},
                                 {"xcr0_bits", target->xcr0_bits},
                                 {"linkage", is_streamed(geometry) || unit->is_step ? "static " : ""},
                                 {"entry", entry.text},
                                 {"weight", type_in_c(geometry->quantization.weights.type)},
                                 {"bias", type_in_c(bias_type(&geometry->quantization))},
                                 {"tensors", tensors.text},
                                 {"arguments", tensor_arguments(unit->schedule)},
                                 {"body", text_string(&body)},
                                 {"number", digits.text},
                                 {0}};
    fill_template(out, skeleton, holes);
    out->failed |= body.failed;
    text_free(&body);
}

void fill_plain(const struct unit *unit, struct text *out, const char *skeleton) {
    fill_unit(unit, out, skeleton, (struct text){0}, 0);
}

bool is_macro(const struct helper *helper) {
    return helper->suffix[0] == ascii_upper(helper->suffix[0]);
}

bool uses_helper(const struct unit *unit, const struct text *code, const struct helper *helper) {
    return mentions(code, phrase("%s_%s", is_macro(helper) ? unit->macro_name.text : unit->name, helper->suffix).text);
}

void emit_pool(const struct unit *unit, struct text *out) {
    if (unit->pool.length > 0)
        fill_unit(unit, out, template_pool, emit_pool_words(unit), (int64_t)(unit->pool.length / sizeof(uint32_t)));
}

void emit_banner(struct text *out, const char *name, const struct text *summary) {
    const char *lines = text_string(summary);
    text_printf(out, "/* %s: " GENERATED_MARK "; do not edit.", name);
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        text_printf(out, "\n * %.*s", length, lines);
        lines += length + 1;
    }
    text_add(out, " */\n");
    out->failed |= summary->failed;
}
