/* What steps cost in cycles and in bytes, alone and in paced groups. Each figure is worked out once, when it is first
 * asked for. */
#ifndef CONVGEN_PROGRAM_RAM_PRICES_H
#define CONVGEN_PROGRAM_RAM_PRICES_H

#include "kernel/tradeoffs.h"
#include "program/footprint.h"

/* A pace p stands for strips of 2^p rows. */
enum { PACES = 10 };

struct group_price {
    double cycles;              /* of its calls, its moves and its longer code */
    int64_t loads[MAX_MEMBERS]; /* in each member's turn, without that one's scratch */
};

struct chain_prices {
    bool is_invalid;
    unsigned known; /* a bit for each pace */
    struct group_price *at[PACES];
};

struct prices {
    const struct program *program;
    struct options options; /* for each kernel */
    int64_t *loads;         /* of the steps, while there are no groups */
    struct tradeoffs *whole;
    double best_cycles; /* of all steps, with no limit */

    struct tradeoffs *(*paced)[PACES];
    struct chain_prices (*chains)[MAX_MEMBERS]; /* NULL if there may be no groups */
    bool failed;                                /* memory has run out */
};

/* Close them either way. */
bool open_prices(struct prices *prices, const struct program *program, const struct options *options,
                 convgen_error *error);
void close_prices(struct prices *prices);

/* NULL if those steps make no group at that pace. */
const struct group_price *price_group(struct prices *prices, int first_step, int count, int pace);

/* For all rows of a member of a group that price_group() has given. */
static inline const struct tradeoffs *member_tradeoffs(const struct prices *prices, int step, int pace) {
    return prices->program->steps[step].kernel ? prices->paced[step][pace] : &prices->whole[step];
}

#endif
