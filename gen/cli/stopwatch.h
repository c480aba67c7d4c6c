/* Timing kernels on made-up tensors. */
#ifndef CONVGEN_CLI_STOPWATCH_H
#define CONVGEN_CLI_STOPWATCH_H

#include "cli/runner.h"

/* In seconds, from some fixed moment. */
double now(void);

/* Each starts on a cache line, as frameworks allocate their tensors, and holds floats between -1 and 1, or bytes. */
struct samples {
    struct io_buffers io;
    void *weights, *bias;
};

/* Free them either way. */
bool make_samples(const convgen_layer *layer, struct samples *samples, convgen_error *error);
void free_samples(struct samples *samples);

/* How many calls make a turn that is long enough to time. */
int64_t calls_per_turn(struct runner *runner);
double seconds_per_call(struct runner *runner, int64_t calls);

/* Sorts the values. */
double median(double *values, int count);

#endif
