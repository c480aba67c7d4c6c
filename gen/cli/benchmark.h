/* Kernels of one layer, checked against a direct one and timed against each other. */
#ifndef CONVGEN_CLI_BENCHMARK_H
#define CONVGEN_CLI_BENCHMARK_H

#include "cli/commands.h"
#include "cli/stopwatch.h"

struct benchmark {
    const struct job *job;
    struct options options;
    struct samples samples;
    struct runner *runner;
    void *expected;
    int64_t calls; /* in a turn */
};

struct timed_kernel {
    struct choice choice;
    convgen_kernel *kernel;
    double speed; /* as a multiple of the default's */
};

/* Close it either way. */
bool open_benchmark(struct benchmark *benchmark, const struct job *job, const struct options *options);
void close_benchmark(struct benchmark *benchmark);

/* Compiles the candidate's choice. Free it either way; that also takes one which is all zeros. */
bool compile_candidate(const struct benchmark *benchmark, struct timed_kernel *candidate);
void free_candidate(struct timed_kernel *candidate);

bool gives_right_output(const struct benchmark *benchmark, const struct timed_kernel *candidate);

/* One turn each: how many times faster than `rival` the candidate is. */
double relative_speed(const struct benchmark *benchmark, const struct timed_kernel *candidate,
                      const struct timed_kernel *rival);

#endif
