#include "kernel/loops/signature.h"

#include "cwriter/template.h"
#include "templates.h"

#include <inttypes.h>

const char *ref_name(int ref) {
    static const char *const names[MAX_REFS] = {"y", "a", "b", "c"};
    return names[ref];
}

struct phrase pointer_type(const struct step_refs *refs, int ref) {
    return phrase("%s%s *", ref == REF_OUTPUT ? "" : "const ", type_in_c(refs->at[ref].element_type.type));
}

void open_numbered_loop(struct function *function, int level, int64_t count) {
    struct phrase end = level ? phrase("%" PRId64, count) : phrase("last");
    open_scope(
        function,
        phrase("for (ptrdiff_t i%d = %s; i%d < %s; i%d++)", level, level ? "0" : "first", level, end.text, level).text);
}

struct phrase advance_pointer(struct function *function, const struct step_refs *refs, int ref, struct phrase base,
                              const char *index, int level, int64_t stride) {
    if (stride == 0) return base;
    struct address address = indexed(address_at(base.text), index, stride);
    line(function, "%s%s%d = %s;", pointer_type(refs, ref).text, ref_name(ref), level, address_phrase(&address).text);
    return phrase("%s%d", ref_name(ref), level);
}

void define_loops(struct function *function, const struct step_refs *refs, struct phrase comment, bool has_vectors) {
    struct unit *unit = function->unit;
    struct text head = {0};
    if (has_vectors && prints_machine_code(&unit->machine)) text_add(&function->body, unit->machine.isa->leave);
    text_printf(&head, "static %svoid %s(", function_attributes(unit, false).text, unit->name);
    for (int i = 1; i <= refs->count; i++) /* the output comes last */
        text_printf(&head, "%s%s, ", pointer_type(refs, i % refs->count).text, ref_name(i % refs->count));
    text_add(&head, "ptrdiff_t first, ptrdiff_t last)");
    struct text body = end_function(function);
    const struct hole holes[] = {
        {"comment", .string = comment.text}, {"signature", .text = &head}, {"body", .text = &body}, {0}};
    fill_template(&unit->functions, template_function, holes);
}
