/* Long sums of floats. Each term that is added to a large sum is rounded to that sum's last place, so the error grows
 * with the count of terms. A long sum is therefore taken in blocks. After each block a *carry* moves the sum into a
 * total in memory, and leaves in the register only what that addition rounded off, as in Kahan's summation. */
#ifndef CONVGEN_KERNEL_WRITE_CARRY_H
#define CONVGEN_KERNEL_WRITE_CARRY_H

#include "kernel/write/cursor.h"

/* Sums of up to so many terms are left whole. Products mostly differ in sign, so their errors grow more slowly. */
enum { LONGEST_PLAIN_SUM = 4096, LONGEST_PLAIN_PRODUCTS = 10000, BLOCK_TERMS = 256 };

/* These stand before the first term and after the last, for the first `sums` registers. Like all that follows, they
 * write nothing unless the function's schedule has long sums. */
void begin_long_sums(struct function *function, int sums);
void end_long_sums(struct function *function);

void carry(struct function *function);

/* A loop that adds `terms` to each sum in a trip, and carries after each block of trips. It is written as
 * `for (struct summing each = in_blocks(loop, terms); next_summed_trip(&each);)`, and `each.loop` advances addresses.
 */
struct summing {
    struct loop loop, whole, blocks;
    int64_t block_trips; /* 0 if the loop needs no carry */
    struct phrase block_index;
    enum { IN_WHOLE_LOOP, IN_BLOCKS, IN_REST } stage;
};

struct summing in_blocks(struct loop loop, int64_t terms);
bool next_summed_trip(struct summing *each);

/* The most taps that the outer axes from this level on have, together. */
int64_t taps_from_level(const struct schedule *schedule, int level);

#endif
