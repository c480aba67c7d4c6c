#include "kernel/loops/external.h"

#include "cwriter/template.h"
#include "templates.h"

/* The parameters take the unit's name, so that none can hide the function. */
void define_external_call(struct unit *unit, const char *name, const struct step_refs *refs) {
    struct text types = {0}, parameters = {0}, arguments = {0};
    for (int i = 1; i <= refs->count; i++) {
        struct phrase type = pointer_type(refs, i % refs->count),
                      own = phrase("%s_%s", unit->name, ref_name(i % refs->count));
        text_printf(&types, "%s%s", i > 1 ? ", " : "", type.text);
        text_printf(&parameters, "%s%s, ", type.text, own.text);
        text_printf(&arguments, "%s%s", i > 1 ? ", " : "", own.text);
    }
    const struct hole holes[] = {{"name", .string = unit->name},    {"function", .string = name},
                                 {"types", .text = &types},         {"parameters", .text = &parameters},
                                 {"arguments", .text = &arguments}, {0}};
    fill_template(&unit->functions, template_external, holes);
}
