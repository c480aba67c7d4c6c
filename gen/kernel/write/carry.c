#include "kernel/write/carry.h"

#include "cwriter/access.h"
#include "kernel/write/callee.h"

#include <string.h>

enum { OLD, NEW, LIMIT, TEMPORARIES };

int64_t taps_from_level(const struct schedule *schedule, int level) {
    int64_t taps = 1;
    for (; level < schedule->outer_count; level++) taps = saturating_mul(taps, axis_taps(schedule->outer[level]));
    return taps;
}

static bool has_long_sums(const struct schedule *schedule) {
    if (computes_integers(schedule->mode) || schedule->geometry->reduction == REDUCE_MAX) return false;
    int64_t row_terms = schedule->geometry->group_inputs * axis_taps(schedule->inner);
    return saturating_mul(row_terms, outer_taps(schedule)) >
           (has_weights(schedule) ? LONGEST_PLAIN_PRODUCTS : LONGEST_PLAIN_SUM);
}

static void load_total(struct function *function, int to, int sum) {
    load_vector(function, to, &(struct address){.base = "totals"}, (int64_t)sum * function->mode->lanes);
}

static void store_total(struct function *function, int from, int sum) {
    int64_t lanes = function->mode->lanes;
    store(function, from, &(struct address){.base = "totals"}, sum * lanes, 1, lanes);
}

/* A step on every total. It borrows the registers after the sums, which hold nothing between terms. */
static void for_each_total(struct function *function, void (*step)(struct function *function, int sum)) {
    struct register_name names[MAX_REGISTERS];
    memcpy(names, function->names, sizeof names);
    name_registers(function, FOR_TEMPORARIES, function->sums, TEMPORARIES);
    for (int sum = 0; sum < function->carried; sum++) step(function, sum);
    print_block(function);
    memcpy(function->names, names, sizeof names);
}

static void clear_total(struct function *function, int sum) {
    if (sum == 0) set_constant(function, function->sums + NEW, 0);
    store_total(function, function->sums + NEW, sum);
}

static void bound(struct function *function, enum opcode opcode, int value, float limit) {
    set_constant(function, function->sums + LIMIT, limit);
    compute(function, opcode, value, function->sums + LIMIT, value);
}

/* The total stays finite, so that an infinite sum stays in its register and does not become a NaN. The last bound
 * changes no value. It keeps -ffast-math from regrouping the differences, which would cancel. */
static void carry_sum(struct function *function, int sum) {
    const float largest_total = 1e38F;
    int old = function->sums + OLD, total = function->sums + NEW;
    load_total(function, old, sum);
    compute(function, V_ADD, total, old, sum);
    bound(function, V_MAX, total, -largest_total);
    bound(function, V_MIN, total, largest_total);
    compute(function, V_SUB, old, total, old);
    bound(function, V_MIN, old, 3 * largest_total);
    compute(function, V_SUB, sum, sum, old);
    store_total(function, total, sum);
}

static void add_total(struct function *function, int sum) {
    load_total(function, function->sums + OLD, sum);
    compute(function, V_ADD, sum, sum, function->sums + OLD);
}

void begin_long_sums(struct function *function, int sums) {
    if (!has_long_sums(function->schedule)) return;
    function->carried = sums;
    open_scope(function, "");
    line(function,
         "/* A long sum would drift. So after each block of terms it moves into its total, and only what that");
    line(function, " * addition rounded off stays behind. */");
    line(function, "float totals[%d];", sums * function->mode->lanes);
    for_each_total(function, clear_total);
}

void end_long_sums(struct function *function) {
    if (function->carried == 0) return;
    for_each_total(function, add_total);
    close_scope(function);
    function->carried = 0;
}

void carry(struct function *function) {
    if (function->carried > 0) for_each_total(function, carry_sum);
}

/* A loop whose count comes from a table cannot be divided here, so each of its trips is a block. */
struct summing in_blocks(struct loop loop, int64_t terms) {
    struct summing each = {.loop = loop, .whole = loop};
    bool is_long = loop.bound || (loop.count > 1 && saturating_mul(loop.count, terms) > BLOCK_TERMS);
    if (loop.function->carried && is_long) each.block_trips = loop.bound ? 1 : max64(1, BLOCK_TERMS / terms);
    return each;
}

/* Starts a loop over some of the trips, from `first` on. */
static bool begin_trips(struct summing *each, int64_t first, int64_t count, const char *block_index) {
    each->loop = loop_over(each->whole.function, each->whole.index, count);
    each->loop.start.trips = first;
    each->loop.start.index = block_index;
    each->loop.start.step = each->block_trips;
    return next_trip(&each->loop);
}

static bool begin_blocks(struct summing *each) {
    each->stage = IN_BLOCKS;
    each->block_index = phrase("%s_block", each->whole.index);
    each->blocks = loop_over(each->whole.function, each->block_index.text, each->whole.count / each->block_trips);
    return next_trip(&each->blocks) && begin_trips(each, 0, each->block_trips, each->blocks.index);
}

static bool begin_rest(struct summing *each) {
    int64_t rest = each->whole.count % each->block_trips;
    carry(each->whole.function);
    (void)next_trip(&each->blocks);
    each->stage = IN_REST;
    return begin_trips(each, each->whole.count - rest, rest, NULL);
}

bool next_summed_trip(struct summing *each) {
    if (each->stage == IN_BLOCKS) return next_trip(&each->loop) || begin_rest(each);
    if (each->stage == IN_REST || each->block_trips == 0) return next_trip(&each->loop);
    if (each->whole.index && each->block_trips > 1) return begin_blocks(each);
    int64_t done = each->loop.trip + 1;
    if (done > 0 && done % each->block_trips == 0) carry(each->loop.function);
    return next_trip(&each->loop);
}
