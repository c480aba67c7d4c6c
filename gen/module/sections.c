#include "module/sections.h"

#include "cwriter/fill.h"
#include "templates.h"

#include <string.h>

static void emit_banner(struct text *out, const char *name, const struct text *summary) {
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

void emit_frame(const struct unit *unit, const struct text *summary, struct pieces *pieces) {
    const struct target *target = unit->target;
    emit_banner(&pieces->banner, unit->name, summary);
    fill_unit(unit, &pieces->prelude, target->prelude, NULL);
    if (unit->has_float_vectors && target->float_guard) fill_unit(unit, &pieces->prelude, target->float_guard, NULL);
    fill_unit(unit, &pieces->supported, target->supported, NULL);
}

static void emit_header(const struct unit *unit, const struct pieces *pieces, struct text *out) {
    const struct hole holes[] = {{"banner", .string = text_string(&pieces->banner)},
                                 {"interface", .string = text_string(&pieces->interface)},
                                 {0}};
    fill_unit(unit, out, template_header, holes);
}

bool assemble(const struct unit *unit, struct pieces *pieces, struct source *source) {
    if (!unit->target->for_tcc) emit_header(unit, pieces, &source->header);
    const struct hole holes[] = {{"banner", .text = &pieces->banner},
                                 {"memory", .text = &pieces->memory},
                                 {"prelude", .text = &pieces->prelude},
                                 {"interface", .text = &pieces->interface},
                                 {"constants", .text = &pieces->constants},
                                 {"tables", .text = &pieces->tables},
                                 {"functions", .text = &pieces->functions},
                                 {"pack", .text = &pieces->pack},
                                 {"part", .text = &pieces->part},
                                 {"whole", .text = &pieces->whole},
                                 {"extras", .text = &pieces->extras},
                                 {"supported", .text = &pieces->supported},
                                 {0}};
    fill_unit(unit, &source->code, unit->target->for_tcc ? template_bare : template_kernel, holes);
    return !source->code.failed && !source->header.failed;
}
