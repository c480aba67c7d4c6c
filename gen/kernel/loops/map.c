/* A map's signature, its tables and its loops. */
#include "kernel/loops/map.h"

#include "cwriter/template.h"
#include "kernel/activation.h"
#include "kernel/weights.h"
#include "templates.h"

#include <inttypes.h>

static const char *const site_names[MAP_SITES] = {"y", "a", "b"};

struct mapper {
    struct function function;
    const struct map *map;
    struct phrase names[MAP_SITES]; /* of the pointers in the innermost loop so far */
};

static bool has_only_floats(const struct map *map) {
    for (int site = 0; site < map_sites(map); site++)
        if (map->sites[site].element_type.type != TYPE_FLOAT32) return false;
    return true;
}

bool is_plain_copy(const struct map *map) {
    return map->op == MAP_UNARY && map->activation.type == ACTIVATION_NONE &&
           same_element_type(&map->sites[MAP_OUTPUT].element_type, &map->sites[MAP_FIRST].element_type);
}

static struct phrase pointer_type(const struct map *map, int site) {
    return phrase("%s%s *", site == MAP_OUTPUT ? "" : "const ", type_in_c(map->sites[site].element_type.type));
}

/* Defines the table, and gives the expression for its entry at this level. */
static struct phrase table_entry(struct mapper *mapper, struct phrase role, const void *values, enum type type,
                                 int level) {
    struct unit *unit = mapper->function.unit;
    struct phrase name = phrase("%s_%s%d", unit->name, role.text, level);
    emit_array(&unit->tables, name.text, values, type, mapper->map->loops.sizes[level]);
    return phrase("%s[i%d]", name.text, level);
}

static void move_pointer(struct mapper *mapper, int site, int level) {
    const struct map *map = mapper->map;
    const int32_t *table = map->tables[site][level] ? map->tables[site][level]
                           : site == MAP_SECOND     ? map->tables[MAP_FIRST][level]
                                                    : NULL;
    int64_t stride = map->sites[site].strides[level];
    if (stride == 0) return;
    struct phrase index = table ? table_entry(mapper, phrase("%s_indices", site_names[site]), table, TYPE_INT32, level)
                                : phrase("i%d", level);
    struct address address = indexed(address_at(mapper->names[site].text), index.text, stride);
    line(&mapper->function, "%s%s%d = %s;", pointer_type(map, site).text, site_names[site], level,
         address_phrase(&address).text);
    mapper->names[site] = phrase("%s%d", site_names[site], level);
}

static void open_level(struct mapper *mapper, int level) {
    const struct map *map = mapper->map;
    struct phrase end = level ? phrase("%" PRId64, map->loops.sizes[level]) : phrase("last");
    open_scope(
        &mapper->function,
        phrase("for (ptrdiff_t i%d = %s; i%d < %s; i%d++)", level, level ? "0" : "first", level, end.text, level).text);
    for (int site = 0; site < map_sites(map); site++) move_pointer(mapper, site, level);
    if (map->tables[MAP_SECOND][level])
        line(&mapper->function, "const float *share = &%s;",
             table_entry(mapper, phrase("shares"), map->shares, TYPE_FLOAT32, level).text);
}

static void emit_loops(struct mapper *mapper) {
    const struct map *map = mapper->map;
    struct function *function = &mapper->function;
    int last = map->loops.rank - 1;
    bool floats = has_only_floats(map);
    bool copies = !floats && is_plain_copy(map) && map->sites[MAP_OUTPUT].strides[last] == 1 &&
                  map->sites[MAP_FIRST].strides[last] == 1;
    int levels = (floats || copies) && !map->tables[MAP_FIRST][last] ? last : last + 1;
    int64_t count = levels == last ? map->loops.sizes[last] : 1;
    for (int level = 0; level < levels; level++) open_level(mapper, level);
    struct address addresses[MAP_SITES];
    for (int site = 0; site < MAP_SITES; site++) addresses[site] = address_at(mapper->names[site].text);
    if (floats)
        emit_float_line(function, map, addresses, count);
    else if (copies && count > 1)
        line(function, "%s_MEMCPY(%s, %s, %" PRId64 " * sizeof *y);", function->unit->macro_name.text,
             addresses[MAP_OUTPUT].base, addresses[MAP_FIRST].base, count);
    else
        emit_integer_element(function, map, addresses);
    for (int level = 0; level < levels; level++) close_scope(function);
    if (floats && prints_machine_code(&function->unit->machine))
        text_add(&function->body, function->unit->machine.isa->leave);
}

static struct phrase describe(const struct map *map) {
    static const char *const verbs[] = {"Fills",   "Converts",           "Adds",        "Subtracts", "Multiplies",
                                        "Divides", "Applies a slope to", "Interpolates"};
    bool activates = map->op == MAP_UNARY && map->activation.type != ACTIVATION_NONE;
    return phrase("%s %s elements.",
                  activates            ? "Activates"
                  : is_plain_copy(map) ? "Copies"
                                       : verbs[map->op],
                  shape_phrase(&map->loops).text);
}

void define_map(struct unit *unit, const struct map *map) {
    unit->activation = map->activation;
    if (has_only_floats(map)) define_activation(unit);
    struct mapper mapper = {.function = begin_function(unit), .map = map};
    struct phrase signature = phrase("static %svoid %s(", function_attributes(unit, false).text, unit->name),
                  comment = describe(map);
    struct text head = {0};
    text_add(&head, signature.text);
    for (int i = 1; i <= map_sites(map); i++) {
        int site = i % map_sites(map); /* the output comes last */
        mapper.names[site] = phrase("%s", site_names[site]);
        text_printf(&head, "%s%s, ", pointer_type(map, site).text, site_names[site]);
    }
    text_add(&head, "ptrdiff_t first, ptrdiff_t last)");
    emit_loops(&mapper);
    struct text body = end_function(&mapper.function);
    const struct hole holes[] = {
        {"comment", .string = comment.text}, {"signature", .text = &head}, {"body", .text = &body}, {0}};
    fill_template(&unit->functions, template_function, holes);
}
