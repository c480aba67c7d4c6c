#include "program/occupancy.h"

#include "base/arith.h"
#include "base/array.h"

enum { FIRST_PATIENCE = 1 << 23, PATIENCE_PER_STORE = 128 };

struct byte_range {
    int64_t start, end;
};

/* In order, with a gap between any two. */
struct ranges {
    struct byte_range *list;
    int count;
};

/* All that is taken at some time within a lifetime. None of the sets is empty. */
struct obstacles {
    const struct ranges *sets[3 * TIMELINE_LEVELS];
    int count;
};

static int first_ending_after(const struct ranges *ranges, int64_t byte) {
    int low = 0, high = ranges->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (ranges->list[middle].end > byte)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* It swallows those that it touches. */
static bool add_range(struct ranges *ranges, struct byte_range range) {
    int first = first_ending_after(ranges, range.start - 1), rest = first, count = ranges->count;
    for (; rest < count && ranges->list[rest].start <= range.end; rest++)
        range =
            (struct byte_range){min64(range.start, ranges->list[rest].start), max64(range.end, ranges->list[rest].end)};
    if (rest == first && !APPEND(ranges->list, ranges->count, range)) return false;
    memmove(&ranges->list[first + 1], &ranges->list[rest], (size_t)(count - rest) * sizeof range);
    ranges->list[first] = range;
    ranges->count = first + 1 + count - rest;
    return true;
}

static bool add_to_each(struct ranges *sets, const struct timeline_nodes *nodes, struct byte_range range) {
    for (int i = 0; i < nodes->count; i++)
        if (!add_range(&sets[nodes->at[i]], range)) return false;
    return true;
}

static void add_obstacles(struct obstacles *obstacles, const struct ranges *sets, const struct timeline_nodes *nodes) {
    for (int i = 0; i < nodes->count; i++)
        if (sets[nodes->at[i]].count > 0) obstacles->sets[obstacles->count++] = &sets[nodes->at[i]];
}

static int64_t above_all(const struct obstacles *obstacles) {
    int64_t top = 0;
    for (int i = 0; i < obstacles->count; i++)
        top = max64(top, obstacles->sets[i]->list[obstacles->sets[i]->count - 1].end);
    return top;
}

/* It goes round the sets, moving past whatever is in the way, until all of them in a row leave it be. */
static int64_t lowest_gap(const struct obstacles *obstacles, int64_t bytes, int64_t *patience) {
    int64_t start = 0;
    for (int i = 0, clear = 0; clear < obstacles->count; i = (i + 1) % obstacles->count) {
        if (*patience == 0) return above_all(obstacles);
        --*patience;
        const struct ranges *set = obstacles->sets[i];
        int next = first_ending_after(set, start);
        bool is_in_the_way = next < set->count && set->list[next].start < start + bytes;
        if (is_in_the_way) start = set->list[next].end;
        clear = is_in_the_way ? 0 : clear + 1;
    }
    return start;
}

bool occupy(struct occupancy *occupancy, struct lifetime lifetime, int64_t bytes, int64_t *start) {
    struct timeline_nodes above = nodes_above(occupancy->steps, lifetime.first);
    struct timeline_nodes within = nodes_within(occupancy->steps, lifetime);
    struct obstacles obstacles = {0};
    add_obstacles(&obstacles, occupancy->lasting, &above);
    add_obstacles(&obstacles, occupancy->starting, &within);
    occupancy->patience += PATIENCE_PER_STORE;
    *start = lowest_gap(&obstacles, bytes, &occupancy->patience);
    struct byte_range taken = {*start, *start + bytes};
    return add_to_each(occupancy->starting, &above, taken) && add_to_each(occupancy->lasting, &within, taken);
}

bool open_occupancy(struct occupancy *occupancy, int steps) {
    *occupancy = (struct occupancy){.steps = steps,
                                    .starting = calloc(2 * (size_t)steps, sizeof(struct ranges)),
                                    .lasting = calloc(2 * (size_t)steps, sizeof(struct ranges)),
                                    .patience = FIRST_PATIENCE};
    return occupancy->starting && occupancy->lasting;
}

static void free_sets(struct ranges *sets, int steps) {
    for (size_t node = 0; sets && node < 2 * (size_t)steps; node++) free(sets[node].list);
    free(sets);
}

void close_occupancy(struct occupancy *occupancy) {
    free_sets(occupancy->starting, occupancy->steps);
    free_sets(occupancy->lasting, occupancy->steps);
}
