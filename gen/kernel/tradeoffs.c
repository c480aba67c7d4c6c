#include "kernel/tradeoffs.h"

#include "base/arith.h"

#include <string.h>

/* The least gain for which more scratch is taken. The cost model cannot tell smaller ones. */
static const double WORTH_SCRATCH = 1.004;

static void drop(struct tradeoffs *all, int index) {
    memmove(&all->at[index], &all->at[index + 1], (size_t)(--all->count - index) * sizeof *all->at);
}

/* The two ends stay. */
static void drop_least_useful(struct tradeoffs *all) {
    int least = 1;
    for (int i = 2; i < all->count - 1; i++)
        if (all->at[i - 1].rank / all->at[i].rank < all->at[least - 1].rank / all->at[least].rank) least = i;
    drop(all, least);
}

static void keep_tradeoff(const struct schedule *schedule, void *context) {
    struct tradeoffs *all = context;
    struct tradeoff own = {part_scratch_bytes(schedule), estimate_cycles(schedule), estimate_time(schedule)};
    const struct tradeoff *rival = best_within(all, own.bytes);
    if (rival && rival->rank <= own.rank) return;
    for (int i = all->count - 1; i >= 0; i--)
        if (all->at[i].bytes >= own.bytes && all->at[i].rank >= own.rank) drop(all, i);
    if (all->count == MAX_TRADEOFFS) drop_least_useful(all);
    int place = all->count++;
    for (; place > 0 && all->at[place - 1].bytes > own.bytes; place--) all->at[place] = all->at[place - 1];
    all->at[place] = own;
}

struct tradeoffs find_tradeoffs(const struct stencil *stencil, struct options options) {
    struct tradeoffs all = {0};
    struct schedule saved;
    options.limits_scratch = true;
    options.max_scratch = INT64_MAX;
    if (!options.follows_choice)
        each_schedule(stencil, &(struct search){&options, keep_tradeoff, &all, .shrinks_every_stage = true});
    else if (plan_schedule(stencil, &options, &saved, &(convgen_error){0}))
        keep_tradeoff(&saved, &all);
    for (int i = 1; i < all.count; i++)
        if (all.at[i].rank * WORTH_SCRATCH > all.at[i - 1].rank) drop(&all, i--);
    return all;
}

const struct tradeoff *best_within(const struct tradeoffs *tradeoffs, int64_t bytes) {
    for (int i = tradeoffs->count - 1; i >= 0; i--)
        if (tradeoffs->at[i].bytes <= bytes) return &tradeoffs->at[i];
    return NULL;
}

void limit_to_least_scratch(const struct stencil *stencil, struct options *options) {
    struct tradeoffs all = find_tradeoffs(stencil, *options);
    const struct tradeoff *least = all.at;
    if (all.count == 0) return;
    while (least->cycles > TIME_FOR_LEAST_RAM * all.at[all.count - 1].cycles) least++;
    options->max_scratch =
        min64(least->bytes * options->threads, options->limits_scratch ? options->max_scratch : INT64_MAX);
    options->limits_scratch = true;
}
