/* A line of a map of floats, in the vector vocabulary. */
#include "base/arith.h"
#include "cwriter/access.h"
#include "kernel/activation.h"
#include "kernel/loops/map.h"

enum { RESULT, FIRST = MAP_FIRST, SECOND = MAP_SECOND, SHARE, KEPT, ZERO = KEPT, SPARE, REGISTER_COUNT };

struct float_line {
    struct function *function;
    const struct map *map;
    int64_t strides[MAP_SITES];
    struct address addresses[MAP_SITES];
};

/* Such an operand is loaded once, ahead of the loop. */
static bool is_repeated(const struct float_line *line, int site) {
    return line->strides[site] == 0 && line->map->op != MAP_UNARY;
}

static void combine(struct function *function, const struct map *map) {
    static const enum opcode opcodes[] = {[MAP_ADD] = V_ADD, [MAP_SUB] = V_SUB, [MAP_MUL] = V_MUL, [MAP_DIV] = V_DIV};
    switch (map->op) {
    case MAP_UNARY: break;
    case MAP_FILL: set_constant(function, RESULT, map->number); break;
    case MAP_PRELU:
        set_constant(function, ZERO, 0);
        compute(function, V_MIN, SPARE, ZERO, FIRST);
        compute(function, V_MAX, RESULT, ZERO, FIRST);
        multiply_add(function, RESULT, SPARE, SECOND, RESULT);
        break;
    case MAP_BLEND:
        compute(function, V_SUB, SPARE, SECOND, FIRST);
        multiply_add(function, RESULT, SPARE, SHARE, FIRST);
        break;
    default: compute(function, opcodes[map->op], RESULT, FIRST, SECOND);
    }
}

static void emit_vector(const struct float_line *line, int64_t first, int64_t count) {
    struct function *function = line->function;
    for (int site = MAP_FIRST; site < map_sites(line->map); site++) {
        struct access access = strided_access(first * line->strides[site], line->strides[site], count);
        if (!is_repeated(line, site))
            load(function, line->map->op == MAP_UNARY ? RESULT : site, &line->addresses[site], &access);
    }
    combine(function, line->map);
    activate(function, RESULT);
    begin_paragraph(function); /* the output may be an input, and a compiler must see that all is read first */
    store(function, RESULT, &line->addresses[MAP_OUTPUT], first * line->strides[MAP_OUTPUT], line->strides[MAP_OUTPUT],
          count);
}

void emit_float_line(struct function *function, const struct map *map, const struct address *addresses, int64_t count) {
    static const char *const names[MAP_SITES] = {"to", "from_a", "from_b"};
    struct float_line whole = {.function = function, .map = map};
    int64_t lanes = function->mode->lanes;
    name_registers(function, FOR_VALUES, 0, KEPT);
    name_registers(function, FOR_TEMPORARIES, KEPT, REGISTER_COUNT - KEPT);
    for (int site = 0; site < map_sites(map); site++) {
        whole.addresses[site] = addresses[site];
        whole.strides[site] = map->sites[site].strides[map->loops.rank - 1];
        if (site != MAP_OUTPUT && is_repeated(&whole, site)) load_broadcast(function, site, &addresses[site], 0);
    }
    if (map->op == MAP_BLEND) load_broadcast(function, SHARE, &(struct address){.base = "share"}, 0);
    for (struct loop loop = loop_over(function, "i", count / lanes); next_trip(&loop);) {
        struct float_line inner = whole;
        for (int site = 0; site < map_sites(map); site++)
            inner.addresses[site] = bind_pointer(function, site == MAP_OUTPUT ? WRITABLE : READ_ONLY, names[site],
                                                 advanced(addresses[site], &loop, lanes * whole.strides[site]));
        emit_vector(&inner, 0, lanes);
    }
    if (count % lanes) emit_vector(&whole, count - count % lanes, count % lanes);
}
