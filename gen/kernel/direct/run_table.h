/* The constant table that drives an outer axis: one line for each of its runs. */
#ifndef CONVGEN_KERNEL_DIRECT_RUN_TABLE_H
#define CONVGEN_KERNEL_DIRECT_RUN_TABLE_H

#include "kernel/write/callee.h"

/* A run, and where its first output stands in each array. */
struct table_line {
    struct run run;
    int64_t position; /* of its first tap */
    int64_t input, weights, output;
};

struct table_line table_line(const struct schedule *schedule, int level, const struct phase *phase, int64_t output);

struct table {
    int64_t lines;         /* 0 if the axis needs no table: it has one run, or each has its own code */
    int64_t taps, divisor; /* or VARIES, and then the table has a column for it */
    int64_t work;          /* of the whole axis, where each output counts as its line's `work`, or else as 1 */
};

struct table define_table(struct unit *unit, int level);

#endif
