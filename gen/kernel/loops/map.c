/* A map's signature, its tables and its loops. */
#include "kernel/loops/map.h"

#include "cwriter/activation.h"
#include "cwriter/array.h"
#include "cwriter/template.h"
#include "kernel/loops/body.h"
#include "templates.h"

#include <inttypes.h>

static const char *const ref_names[MAX_REFS] = {"y", "a", "b"};

struct mapper {
    struct function function;
    const struct map *map;
    const struct step_refs *refs;
    struct phrase names[MAX_REFS]; /* of the pointers in the innermost loop so far */
};

static bool has_only_floats(const struct step_refs *refs) {
    for (int ref = 0; ref < refs->count; ref++)
        if (refs->at[ref].element_type.type != TYPE_FLOAT32) return false;
    return true;
}

static struct phrase pointer_type(const struct step_refs *refs, int ref) {
    return phrase("%s%s *", ref == REF_OUTPUT ? "" : "const ", type_in_c(refs->at[ref].element_type.type));
}

/* Defines the table, and gives the expression for its entry at this level. */
static struct phrase table_entry(struct mapper *mapper, struct phrase role, const void *values, enum type type,
                                 int level) {
    struct unit *unit = mapper->function.unit;
    struct phrase name = phrase("%s_%s%d", unit->name, role.text, level);
    emit_array(&unit->tables, name.text, values, type, mapper->map->loops.sizes[level]);
    return phrase("%s[i%d]", name.text, level);
}

static void move_pointer(struct mapper *mapper, int ref, int level) {
    const struct map *map = mapper->map;
    const struct step_refs *refs = mapper->refs;
    const int32_t *table = map->tables[ref][level] ? map->tables[ref][level]
                           : ref == REF_SECOND     ? map->tables[REF_FIRST][level]
                                                   : NULL;
    int64_t stride = refs->at[ref].strides[level];
    if (stride == 0) return;
    struct phrase index = table ? table_entry(mapper, phrase("%s_indices", ref_names[ref]), table, TYPE_INT32, level)
                                : phrase("i%d", level);
    struct address address = indexed(address_at(mapper->names[ref].text), index.text, stride);
    line(&mapper->function, "%s%s%d = %s;", pointer_type(refs, ref).text, ref_names[ref], level,
         address_phrase(&address).text);
    mapper->names[ref] = phrase("%s%d", ref_names[ref], level);
}

static void open_level(struct mapper *mapper, int level) {
    const struct map *map = mapper->map;
    const struct step_refs *refs = mapper->refs;
    struct phrase end = level ? phrase("%" PRId64, map->loops.sizes[level]) : phrase("last");
    open_scope(
        &mapper->function,
        phrase("for (ptrdiff_t i%d = %s; i%d < %s; i%d++)", level, level ? "0" : "first", level, end.text, level).text);
    for (int ref = 0; ref < MAX_REFS && ref < refs->count; ref++) move_pointer(mapper, ref, level);
    if (map->tables[REF_SECOND][level])
        line(&mapper->function, "const float *share = &%s;",
             table_entry(mapper, phrase("shares"), map->shares, TYPE_FLOAT32, level).text);
}

/* Floats go through vectors, except where memcpy is faster. gcc writes a short one out as a few moves, and calls the C
 * library for a long one. In between it uses a string instruction that starts slowly, and then beats only plain C. */
static bool memcpy_is_faster(const struct unit *unit, int64_t floats) {
    enum { FEW_MOVES = 64, REPAYS_START = 256, LONG_FOR_TCC = 1024, LIBRARY_CALL = 4096 };
    const struct vector_mode *mode = unit->mode;
    if (!unit->machine.compiler->optimises) return floats >= LONG_FOR_TCC;
    if (mode->print_block == print_plain_c) return mode->lanes == 1 || floats <= FEW_MOVES || floats >= REPAYS_START;
    return floats < mode->lanes || floats >= LIBRARY_CALL;
}

static bool calls_memcpy(const struct mapper *mapper) {
    const struct tensor_ref *refs = mapper->refs->at;
    int last = mapper->map->loops.rank - 1;
    int64_t count = mapper->map->loops.sizes[last];
    return is_plain_copy(mapper->map, mapper->refs) && refs[REF_OUTPUT].strides[last] == 1 &&
           refs[REF_FIRST].strides[last] == 1 && !mapper->map->tables[REF_FIRST][last] && count > 1 &&
           (!has_only_floats(mapper->refs) || memcpy_is_faster(mapper->function.unit, count));
}

static void emit_loops(struct mapper *mapper) {
    const struct map *map = mapper->map;
    const struct step_refs *refs = mapper->refs;
    struct function *function = &mapper->function;
    int last = map->loops.rank - 1;
    bool floats = has_only_floats(refs);
    bool copies = calls_memcpy(mapper);
    int levels = (floats || copies) && !map->tables[REF_FIRST][last] ? last : last + 1;
    int64_t count = levels == last ? map->loops.sizes[last] : 1;
    for (int level = 0; level < levels; level++) open_level(mapper, level);
    struct map_body body = {function, map, refs, {{0}}};
    for (int ref = 0; ref < MAX_REFS; ref++) body.addresses[ref] = address_at(mapper->names[ref].text);
    if (floats && !copies)
        emit_float_line(&body, count);
    else if (copies)
        line(function, "%s_MEMCPY(%s, %s, %" PRId64 " * sizeof *y);", function->unit->macro_name.text,
             body.addresses[REF_OUTPUT].base, body.addresses[REF_FIRST].base, count);
    else
        emit_integer_element(&body);
    for (int level = 0; level < levels; level++) close_scope(function);
    if (floats && !copies && prints_machine_code(&function->unit->machine))
        text_add(&function->body, function->unit->machine.isa->leave);
}

struct phrase map_name(const struct map *map, const struct step_refs *refs) {
    if (refs->count == REF_FIRST) return phrase("fill");
    if (is_identity(&map->expr)) return phrase(is_plain_copy(map, refs) ? "copy" : "convert");
    return expr_name(&map->expr);
}

void define_map(struct unit *unit, const struct map *map, const struct step_refs *refs) {
    unit->activation = last_activation(&map->expr);
    if (has_only_floats(refs)) define_activation(unit);
    struct mapper mapper = {.function = begin_function(unit), .map = map, .refs = refs};
    struct phrase signature = phrase("static %svoid %s(", function_attributes(unit, false).text, unit->name),
                  comment = phrase("%s: %s elements.", map_name(map, refs).text, shape_phrase(&map->loops).text);
    struct text head = {0};
    text_add(&head, signature.text);
    for (int i = 1; i <= refs->count; i++) {
        int ref = i % refs->count; /* the output comes last */
        mapper.names[ref] = phrase("%s", ref_names[ref]);
        text_printf(&head, "%s%s, ", pointer_type(refs, ref).text, ref_names[ref]);
    }
    text_add(&head, "ptrdiff_t first, ptrdiff_t last)");
    emit_loops(&mapper);
    struct text body = end_function(&mapper.function);
    const struct hole holes[] = {
        {"comment", .string = comment.text}, {"signature", .text = &head}, {"body", .text = &body}, {0}};
    fill_template(&unit->functions, template_function, holes);
}
