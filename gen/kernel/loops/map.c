/* A map's tables and its loops. */
#include "kernel/loops/map.h"

#include "cwriter/activation.h"
#include "cwriter/array.h"
#include "expr/integer_lanes.h"
#include "kernel/loops/body.h"
#include "kernel/loops/signature.h"

#include <inttypes.h>

/* How the innermost loop is written. */
enum method { BY_MEMCPY, BY_VECTORS, BY_TABLE, BY_ELEMENTS };

struct mapper {
    struct function function;
    const struct map *map;
    const struct step_refs *refs;
    enum method method;
    struct expr head;              /* by vectors: all but the unit's activation */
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

static bool calls_memcpy(const struct unit *unit, const struct map *map, const struct step_refs *refs) {
    int last = map->loops.rank - 1;
    int64_t count = map->loops.sizes[last];
    return is_plain_copy(map, refs) && refs->at[REF_OUTPUT].strides[last] == 1 &&
           refs->at[REF_FIRST].strides[last] == 1 && !map->tables[REF_FIRST][last] && count > 1 &&
           (!has_only_floats(refs) || memcpy_is_faster(unit, count));
}

static bool is_byte(const struct tensor_ref *ref) {
    return type_bytes(ref->element_type.type) == 1;
}

/* Whether it is a quantised map with lines that are worth a vector. */
static bool suits_integer_vectors(const struct unit *unit, const struct map *map, const struct step_refs *refs) {
    int last = map->loops.rank - 1;
    for (const struct tensor_ref *ref = refs->at; ref < refs->at + refs->count; ref++)
        if (!is_byte(ref) && (ref->element_type.type != TYPE_FLOAT32 || !unit->machine.isa->maps ||
                              unit->machine.isa->maps->lacks_reals))
            return false;
    return unit->machine.isa->maps && map->expr.domain == REAL_NUMBERS && refs->count > REF_FIRST && !map->shares &&
           !is_plain_copy(map, refs) && !map->tables[REF_FIRST][last] && map->loops.sizes[last] >= QUAD;
}

static enum method choose_method(const struct unit *unit, struct mapper *mapper) {
    const struct map *map = mapper->map;
    const struct step_refs *refs = mapper->refs;
    if (map->results) return BY_TABLE;
    if (calls_memcpy(unit, map, refs)) return BY_MEMCPY;
    if (has_only_floats(refs)) return BY_VECTORS;
    if (!suits_integer_vectors(unit, map, refs)) return BY_ELEMENTS;
    if (refs->count == REF_SECOND && is_byte(&refs->at[REF_FIRST]) && is_byte(&refs->at[REF_OUTPUT])) return BY_TABLE;
    struct expr stored = stored_expr(map, refs);
    if (!for_integer_lanes(&stored, &mapper->head)) return BY_ELEMENTS;
    leave_bounds_to_store(&mapper->head, refs->at[REF_OUTPUT].element_type.type);
    return unit->machine.isa->maps->lacks_reals && has_real_terms(&mapper->head) ? BY_ELEMENTS : BY_VECTORS;
}

static void emit_line(const struct mapper *mapper, const struct map_body *body, int64_t count) {
    switch (mapper->method) {
    case BY_MEMCPY:
        line(body->function, "%s_MEMCPY(%s, %s, %" PRId64 " * sizeof *y);", body->function->unit->macro_name.text,
             body->addresses[REF_OUTPUT].base, body->addresses[REF_FIRST].base, count);
        break;
    case BY_VECTORS: emit_vector_line(body, &mapper->head, count); break;
    case BY_TABLE: emit_table_line(body, count); break;
    case BY_ELEMENTS: emit_integer_element(body);
    }
}

static void emit_loops(struct mapper *mapper) {
    const struct map *map = mapper->map;
    int last = map->loops.rank - 1;
    int levels = mapper->method != BY_ELEMENTS && !map->tables[REF_FIRST][last] ? last : last + 1;
    for (int level = 0; level < levels; level++) open_level(mapper, level);
    struct map_body body = {&mapper->function, map, mapper->refs, {{0}}};
    for (int ref = 0; ref < mapper->refs->count && ref < MAX_REFS; ref++) {
        body.addresses[ref] = address_at(mapper->names[ref].text);
        body.addresses[ref].type = mapper->refs->at[ref].element_type.type;
    }
    if (map->shares) body.addresses[REF_THIRD] = address_at("share");
    emit_line(mapper, &body, levels == last ? map->loops.sizes[last] : 1);
    for (int level = 0; level < levels; level++) close_scope(&mapper->function);
}

struct phrase map_name(const struct map *map, const struct step_refs *refs) {
    if (refs->count == REF_FIRST) return phrase("fill");
    if (map->results) return phrase("table");
    if (is_identity(&map->expr)) return phrase(is_plain_copy(map, refs) ? "copy" : "convert");
    return expr_name(&map->expr);
}

void define_map(struct unit *unit, const struct map *map, const struct step_refs *refs) {
    struct mapper mapper = {.map = map, .refs = refs, .head = map->expr};
    mapper.method = choose_method(unit, &mapper);
    bool has_vectors = mapper.method == BY_VECTORS || (mapper.method == BY_TABLE && looks_up_vectors(unit));
    if (has_only_floats(refs)) {
        struct activation last = take_activation(&mapper.head);
        unit->activation = expr_of_activation(&last);
        define_activation(unit);
    } else if (has_vectors) {
        unit->mode = unit->machine.isa->maps;
    }
    mapper.function = begin_function(unit);
    struct phrase comment = phrase("%.90s: %s elements.", map_name(map, refs).text, shape_phrase(&map->loops).text);
    for (int ref = 0; ref < refs->count; ref++) mapper.names[ref] = phrase("%s", ref_name(ref));
    emit_loops(&mapper);
    define_loops(&mapper.function, refs, comment, has_vectors);
}
