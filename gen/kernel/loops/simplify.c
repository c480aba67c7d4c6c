/* Brings a map's loops into the order, and the number, in which they run fastest. */
#include "base/arith.h"
#include "kernel/loops/map.h"

struct loop_nest {
    struct map map;
    struct step_refs refs;
};

static bool continues(const struct loop_nest *result, const struct loop_nest *given, int axis) {
    int last = result->map.loops.rank - 1;
    for (int i = 0; last >= 0 && i < given->refs.count; i++)
        if (result->map.tables[i][last] || given->map.tables[i][axis] ||
            result->refs.at[i].strides[last] != given->refs.at[i].strides[axis] * given->map.loops.sizes[axis])
            return false;
    return last >= 0;
}

static void add_loop(struct loop_nest *result, const struct loop_nest *given, int axis) {
    struct shape *loops = &result->map.loops;
    if (!continues(result, given, axis)) loops->sizes[loops->rank++] = 1;
    int last = loops->rank - 1;
    loops->sizes[last] *= given->map.loops.sizes[axis];
    for (int i = 0; i < MAX_REFS; i++) {
        result->refs.at[i].strides[last] = given->refs.at[i].strides[axis];
        result->map.tables[i][last] = given->map.tables[i][axis];
    }
}

/* Parts share the outer loop, so a single one is cut into lines. */
static void add_outer_loop(struct map *map, struct step_refs *refs) {
    enum { SHORTEST_LINE = 64, LONGEST_LINE = 4096 };
    int64_t count = map->loops.sizes[0], line = map->tables[REF_FIRST][0] ? count : gcd64(count, LONGEST_LINE);
    if (line < SHORTEST_LINE) line = count;
    map->loops = (struct shape){2, {count / line, line}};
    for (int i = 0; i < MAX_REFS; i++) {
        refs->at[i].strides[1] = refs->at[i].strides[0];
        refs->at[i].strides[0] *= line;
        map->tables[i][1] = map->tables[i][0];
        map->tables[i][0] = NULL;
    }
}

void simplify_map(struct map *map, struct step_refs *refs) {
    struct order order = order_of(&refs->at[REF_OUTPUT], &map->loops);
    struct loop_nest given = {*map, *refs}, result = given;
    result.map.loops.rank = 0;
    for (int i = 0; i < map->loops.rank; i++)
        if (map->loops.sizes[order.axes[i]] > 1 || map->tables[REF_FIRST][order.axes[i]])
            add_loop(&result, &given, order.axes[i]);
    if (result.map.loops.rank == 0) add_loop(&result, &given, 0);
    if (result.map.loops.rank == 1) add_outer_loop(&result.map, &result.refs);
    *map = result.map;
    *refs = result.refs;
}
