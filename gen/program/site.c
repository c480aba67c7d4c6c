#include "program/site.h"

#include "base/arith.h"

#include <inttypes.h>

struct order c_order(void) {
    return (struct order){{0, 1, 2, 3, 4, 5, 6, 7}};
}

struct order order_of(const struct site *site, const struct shape *shape) {
    struct order order = c_order();
    for (int i = 1; i < shape->rank; i++)
        for (int j = i; j > 0 && imaxabs(site->strides[order.axes[j - 1]]) < imaxabs(site->strides[i]); j--) {
            order.axes[j] = order.axes[j - 1];
            order.axes[j - 1] = i;
        }
    return order;
}

struct order with_axis_at(struct order order, int rank, int axis, int position) {
    struct order moved = order;
    for (int from = 0, to = 0; from < rank; from++) {
        if (to == position) to++;
        if (order.axes[from] != axis) moved.axes[to++] = order.axes[from];
    }
    moved.axes[position] = axis;
    return moved;
}

void set_dense_strides(struct site *site, const struct shape *shape, struct order order) {
    int64_t stride = 1;
    for (int i = shape->rank - 1; i >= 0; i--) {
        site->strides[order.axes[i]] = stride;
        stride *= shape->sizes[order.axes[i]];
    }
}

bool is_dense(const struct site *site, const struct shape *shape, struct order order) {
    struct site dense = *site;
    set_dense_strides(&dense, shape, order);
    for (int i = 0; i < shape->rank; i++)
        if (shape->sizes[i] > 1 && dense.strides[i] != site->strides[i]) return false;
    return true;
}

/* From the innermost axis outwards. `left` counts the elements `stride` apart that no new axis has taken yet. */
bool reshape_site(struct site *site, const struct shape *from, const struct shape *to) {
    struct site result = *site;
    int64_t left = 1, stride = 1;
    int old = from->rank;
    for (int axis = to->rank - 1; axis >= 0; axis--) {
        while (left % to->sizes[axis] != 0) {
            if (from->sizes[--old] == 1) continue;
            if (left > 1 && site->strides[old] != stride * left) return false;
            if (left == 1) stride = site->strides[old];
            left *= from->sizes[old];
        }
        result.strides[axis] = stride;
        stride *= to->sizes[axis];
        left /= to->sizes[axis];
    }
    *site = result;
    return true;
}

struct site broadcast_site(struct site site, const struct shape *shape, const struct shape *larger) {
    struct site result = site;
    for (int axis = 0; axis < larger->rank; axis++) {
        int own = axis - (larger->rank - shape->rank);
        result.strides[axis] = own >= 0 && shape->sizes[own] > 1 ? site.strides[own] : 0;
    }
    return result;
}

static bool continues(const struct map *result, const struct map *map, int axis) {
    int last = result->loops.rank - 1;
    for (int i = 0; last >= 0 && i < map_sites(map); i++)
        if (result->tables[i][last] || map->tables[i][axis] ||
            result->sites[i].strides[last] != map->sites[i].strides[axis] * map->loops.sizes[axis])
            return false;
    return last >= 0;
}

static void add_loop(struct map *result, const struct map *map, int axis) {
    if (!continues(result, map, axis)) result->loops.sizes[result->loops.rank++] = 1;
    int last = result->loops.rank - 1;
    result->loops.sizes[last] *= map->loops.sizes[axis];
    for (int i = 0; i < MAP_SITES; i++) {
        result->sites[i].strides[last] = map->sites[i].strides[axis];
        result->tables[i][last] = map->tables[i][axis];
    }
}

/* Parts share the outer loop, so a single one is cut into lines. */
static void add_outer_loop(struct map *map) {
    enum { SHORTEST_LINE = 64, LONGEST_LINE = 4096 };
    int64_t count = map->loops.sizes[0], line = map->tables[MAP_FIRST][0] ? count : gcd64(count, LONGEST_LINE);
    if (line < SHORTEST_LINE) line = count;
    map->loops = (struct shape){2, {count / line, line}};
    for (int i = 0; i < MAP_SITES; i++) {
        map->sites[i].strides[1] = map->sites[i].strides[0];
        map->sites[i].strides[0] *= line;
        map->tables[i][1] = map->tables[i][0];
        map->tables[i][0] = NULL;
    }
}

void simplify_map(struct map *map) {
    struct order order = order_of(&map->sites[MAP_OUTPUT], &map->loops);
    struct map result = *map;
    result.loops.rank = 0;
    for (int i = 0; i < map->loops.rank; i++)
        if (map->loops.sizes[order.axes[i]] > 1 || map->tables[MAP_FIRST][order.axes[i]])
            add_loop(&result, map, order.axes[i]);
    if (result.loops.rank == 0) add_loop(&result, map, 0);
    if (result.loops.rank == 1) add_outer_loop(&result);
    *map = result;
}
