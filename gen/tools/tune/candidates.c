#include "tools/tune/candidates.h"

#include "base/arith.h"
#include "base/array.h"

#include <stdlib.h>

enum { KINDS = 1 << 13, LARGEST_SIZE = 1 << 16 };

static const double HANDICAP = 1.06; /* for each earlier candidate of the same kind */

static void add_candidate(const struct schedule *schedule, void *context) {
    struct candidates *all = context;
    struct candidate candidate = {schedule->choice, estimate_cycles(schedule)};
    bool has_room = make_room_for_one((void *)&all->list, (int)all->count, sizeof candidate);
    if (has_room) all->list[all->count++] = candidate;
    all->failed |= !has_room;
}

static int by_cycles(const void *a, const void *b) {
    double first = ((const struct candidate *)a)->cycles, second = ((const struct candidate *)b)->cycles;
    return (first > second) - (first < second);
}

static int kind_of(const struct choice *choice) {
    if (choice->algorithm == ALGORITHM_DIRECT)
        return (choice->inner * LANES_COUNT + (int)choice->lanes) * STAGING_COUNT + (int)choice->staging;
    int kind = 1;
    for (int i = 0; i < 2; i++)
        kind = (kind * MAX_POINTS + choice->variants[i].outputs) * MAX_POINTS + choice->variants[i].taps;
    return kind;
}

struct candidates list_candidates(const struct stencil *stencil, const struct options *options) {
    struct candidates all = {0};
    each_schedule(stencil, &(struct search){options, add_candidate, &all, .ceiling = NULL});
    double *handicaps = calloc(KINDS, sizeof *handicaps);
    all.failed |= handicaps == NULL;
    if (!all.failed && all.count > 0) {
        qsort(all.list, all.count, sizeof *all.list, by_cycles);
        for (size_t i = 0; i < all.count; i++) {
            double *handicap = &handicaps[kind_of(&all.list[i].choice)];
            *handicap = *handicap > 0 ? *handicap * HANDICAP : 1;
            all.list[i].cycles *= *handicap;
        }
        qsort(all.list, all.count, sizeof *all.list, by_cycles);
    }
    free(handicaps);
    return all;
}

static int scaled(int64_t size, int quarters) {
    return (int)clamp64(size * quarters / 4, 1, LARGEST_SIZE);
}

int list_neighbours(const struct schedule *schedule, struct choice neighbours[MAX_NEIGHBOURS]) {
    static const int quarters[] = {1, 2, 8, 32};
    struct choice own = schedule->choice;
    if (own.algorithm == ALGORITHM_DIRECT) {
        own.span = scaled(ceil_div(schedule->span, schedule->tile.pixels), 4);
        own.chunk = scaled(ceil_div(schedule->chunk, schedule->block), 4);
    }
    int count = 0;
    for (int i = 0; i < COUNT_OF(quarters); i++) {
        neighbours[count] = own;
        neighbours[count].span = scaled(own.span, quarters[i]);
        count += neighbours[count].span != own.span;
        neighbours[count] = own;
        neighbours[count].chunk = scaled(own.chunk, quarters[i]);
        count += neighbours[count].chunk != own.chunk;
    }
    return count;
}
