#include "module/sections.h"

#include "cwriter/fill.h"
#include "templates.h"

#include <string.h>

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

void emit_frame(const struct unit *unit, const struct text *summary, struct sections *sections) {
    const struct isa *isa = unit->machine.isa;
    emit_banner(&sections->banner, unit->name, summary);
    fill_unit(unit, &sections->prelude, isa->prelude, NULL);
    if (unit->has_float_vectors && isa->float_guard) fill_unit(unit, &sections->prelude, isa->float_guard, NULL);
    fill_unit(unit, &sections->supported, isa->supported, NULL);
}

static void emit_header(const struct unit *unit, const struct sections *sections, struct text *out) {
    const struct hole holes[] = {{"banner", .string = text_string(&sections->banner)},
                                 {"interface", .string = text_string(&sections->interface)},
                                 {0}};
    fill_unit(unit, out, template_header, holes);
}

bool assemble(const struct unit *unit, struct sections *sections, struct source *source) {
    if (unit->machine.compiler->has_headers) emit_header(unit, sections, &source->header);
    const struct hole holes[] = {
        {"banner", .text = &sections->banner},       {"memory", .text = &sections->memory},
        {"prelude", .text = &sections->prelude},     {"interface", .text = &sections->interface},
        {"constants", .text = &sections->constants}, {"tables", .text = &sections->tables},
        {"functions", .text = &sections->functions}, {"part", .text = &sections->part},
        {"whole", .text = &sections->whole},         {"extras", .text = &sections->extras},
        {"supported", .text = &sections->supported}, {0}};
    fill_unit(unit, &source->code, !unit->machine.compiler->has_headers ? template_bare : template_kernel, holes);
    return !source->code.failed && !source->header.failed;
}
