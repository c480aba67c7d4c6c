/* The cost model: a core with two multiply-add pipes and two load ports, in terms of the mode's lanes and registers and
 * the CPU's caches. It uses only + - * and /, which round the same everywhere, so every host picks the same schedule.
 *
 * Its constants are the CPU's, in target/costs.h. */
#ifndef CONVGEN_KERNEL_COST_H
#define CONVGEN_KERNEL_COST_H

#include "base/arith.h"
#include "kernel/derive.h"

static inline const struct costs *costs_of(const struct schedule *schedule) {
    const struct cpu *cpu = schedule->machine.cpu;
    return schedule->mode->lanes == MAX_LANES ? cpu->wide_costs : cpu->costs;
}

/* Two limits on the same code. The nearer they are, the more they get in each other's way. */
static inline double both(const struct costs *costs, double a, double b) {
    double high = larger(a, b), low = smaller(a, b);
    return high > 0 ? high + costs->overlap * low * low / high : 0;
}

static inline double ratio(int64_t a, int64_t b) {
    return (double)a / (double)b;
}

static inline double bytes_of(int64_t floats) {
    return (double)floats * sizeof(float);
}

/* The share of some data that a cache loses between one use and the next. */
static inline double lost_share(double bytes, double cache_bytes) {
    return bytes <= cache_bytes ? 0 : smaller(1, bytes / cache_bytes - 1);
}

static inline double input_and_output_bytes(const struct geometry *geometry) {
    return bytes_of(shape_count(&geometry->input_shape) + shape_count(&geometry->output_shape));
}

/* To read the input and to write the output, whatever the schedule. */
static inline double tensor_cycles(const struct schedule *schedule) {
    double bytes = input_and_output_bytes(schedule->geometry);
    return bytes * lost_share(bytes, (double)schedule->machine.cpu->l2_bytes / 2) * costs_of(schedule)->tensor_byte;
}

/* Cycles for the whole layer; only the order of two estimates matters. */
double direct_cycles(const struct schedule *schedule);
double counted_cycles(const struct schedule *schedule);
double patches_cycles(const struct schedule *schedule);

/* About how long the code of a direct schedule is. */
double text_instructions(const struct schedule *schedule);

/* The factor by which that counts against a schedule whose instructions are counted. */
double length_penalty(const struct schedule *schedule);

/* Less than patches_cycles() for any bundles of these patches. */
double least_patches_cycles(const struct schedule *schedule);

#endif
