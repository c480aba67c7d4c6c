/* A map's tables and its loops. */
#include "kernel/loops/map.h"

#include "cwriter/activation.h"
#include "cwriter/array.h"
#include "kernel/loops/body.h"
#include "kernel/loops/signature.h"

#include <inttypes.h>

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
    struct phrase index = table ? table_entry(mapper, phrase("%s_indices", ref_name(ref)), table, TYPE_INT32, level)
                                : phrase("i%d", level);
    mapper->names[ref] = advance_pointer(&mapper->function, refs, ref, mapper->names[ref], index.text, level, stride);
}

static void open_level(struct mapper *mapper, int level) {
    const struct map *map = mapper->map;
    const struct step_refs *refs = mapper->refs;
    enum type share_type = has_only_floats(refs) ? TYPE_FLOAT32 : TYPE_INT32;
    open_numbered_loop(&mapper->function, level, map->loops.sizes[level]);
    for (int ref = 0; ref < MAX_REFS && ref < refs->count; ref++) move_pointer(mapper, ref, level);
    if (map->tables[REF_SECOND][level])
        line(&mapper->function, "const %s *share = &%s;", type_in_c(share_type),
             table_entry(mapper, phrase("shares"), map->shares, share_type, level).text);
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
    if (map->shares) body.addresses[REF_THIRD] = address_at("share");
    if (floats && !copies)
        emit_float_line(&body, count);
    else if (copies)
        line(function, "%s_MEMCPY(%s, %s, %" PRId64 " * sizeof *y);", function->unit->macro_name.text,
             body.addresses[REF_OUTPUT].base, body.addresses[REF_FIRST].base, count);
    else
        emit_integer_element(&body);
    for (int level = 0; level < levels; level++) close_scope(function);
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
    struct phrase comment = phrase("%.90s: %s elements.", map_name(map, refs).text, shape_phrase(&map->loops).text);
    for (int ref = 0; ref < refs->count; ref++) mapper.names[ref] = phrase("%s", ref_name(ref));
    emit_loops(&mapper);
    define_loops(&mapper.function, refs, comment, has_only_floats(refs) && !calls_memcpy(&mapper));
}
