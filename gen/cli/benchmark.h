/* Kernels of one layer, checked against a direct one and timed against each other. */
#ifndef CONVGEN_CLI_BENCHMARK_H
#define CONVGEN_CLI_BENCHMARK_H

#include "cli/commands.h"
#include "cli/stopwatch.h"

struct contest {
    const struct job *job;
    struct options options;
    struct samples samples;
    struct crew *crew;
    void *expected;
    int64_t calls; /* in a turn */
};

struct entrant {
    struct choice choice;
    convgen_kernel *kernel;
    double speed; /* as a multiple of the default's */
};

/* Close it either way. */
bool open_contest(struct contest *contest, const struct job *job, const struct options *options);
void close_contest(struct contest *contest);

/* Compiles the entrant's choice. Withdraw it either way; that also takes one which is all zeros. */
bool enter(const struct contest *contest, struct entrant *entrant);
void withdraw(struct entrant *entrant);

bool gives_right_output(const struct contest *contest, const struct entrant *entrant);

/* One turn each: how many times faster than `rival` the entrant is. */
double race(const struct contest *contest, const struct entrant *entrant, const struct entrant *rival);

#endif
