#include "program/ram/partition.h"

#include <float.h>

/* NULL if the step does not fit. `price` is NULL for a lone one. */
static const struct tradeoff *tradeoff_of(const struct partition *partition, const struct stretch *stretch,
                                          const struct group_price *price, int step) {
    const struct prices *prices = partition->prices;
    if (!price)
        return best_within(&prices->whole[step],
                           floor_div(partition->budget - prices->loads[step], prices->program->slots));
    return best_within(member_tradeoffs(prices, step, stretch->pace),
                       partition->budget - price->loads[step - stretch->first_step]);
}

/* Whether it lacks the room for its fastest schedule. */
static bool is_cramped(const struct partition *partition, int step) {
    return tradeoff_of(partition, NULL, NULL, step) != best_within(&partition->prices->whole[step], INT64_MAX);
}

/* It replaces the best so far if it is faster. False if it does not fit. */
static bool try_stretch(struct partition *partition, struct stretch stretch, const struct group_price *price, int end) {
    stretch.cycles = partition->ending_at[stretch.first_step].cycles + (price ? price->cycles : 0);
    for (int step = stretch.first_step; step < end; step++) {
        const struct tradeoff *tradeoff = tradeoff_of(partition, &stretch, price, step);
        if (!tradeoff) return false;
        stretch.cycles += tradeoff->cycles;
    }
    if (stretch.cycles < partition->ending_at[end].cycles) partition->ending_at[end] = stretch;
    return true;
}

/* Taller strips need more memory, so the first that do not fit end the search. */
static void try_paces(struct partition *partition, int first, int end) {
    for (int pace = 0; pace < PACES; pace++) {
        const struct group_price *price = price_group(partition->prices, first, end - first, pace);
        if (price && !try_stretch(partition, (struct stretch){0, first, pace}, price, end)) return;
    }
}

static void try_groups(struct partition *partition, int end) {
    bool may_help = false;
    for (int first = end - 1; first >= 0 && end - first <= MAX_MEMBERS; first--) {
        if (!goes_by_rows(&partition->prices->program->steps[first])) return;
        may_help |= is_cramped(partition, first);
        if (may_help && partition->ending_at[first].cycles < DBL_MAX) try_paces(partition, first, end);
    }
}

double find_partition(struct partition *partition, int64_t budget) {
    int steps = partition->prices->program->step_count;
    partition->budget = budget;
    partition->ending_at[0].cycles = 0;
    for (int end = 1; end <= steps; end++) {
        partition->ending_at[end].cycles = DBL_MAX;
        if (partition->ending_at[end - 1].cycles < DBL_MAX)
            (void)try_stretch(partition, (struct stretch){0, end - 1, NOT_PACED}, NULL, end);
        if (partition->prices->chains) try_groups(partition, end);
    }
    return partition->prices->failed ? DBL_MAX : partition->ending_at[steps].cycles;
}

int64_t scratch_in_partition(const struct partition *partition, int end, int step) {
    const struct stretch *stretch = &partition->ending_at[end];
    if (stretch->pace == NOT_PACED)
        return tradeoff_of(partition, stretch, NULL, step)->bytes * partition->prices->program->slots;
    const struct group_price *price =
        price_group(partition->prices, stretch->first_step, end - stretch->first_step, stretch->pace);
    return tradeoff_of(partition, stretch, price, step)->bytes;
}
