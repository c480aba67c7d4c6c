/* The threads and the memory with which the command runs a kernel, as often as it likes. */
#ifndef CONVGEN_CLI_RUNNER_H
#define CONVGEN_CLI_RUNNER_H

#include "front/network/network.h"

struct runner;

struct io_buffers {
    void *inputs[MAX_IO], *outputs[MAX_IO];
};

/* The calling thread is one of them; 0 threads are 1. */
struct runner *open_runner(const convgen_kernel *kernel, int threads, const struct io_buffers *io,
                           convgen_error *error);
void run_calls(struct runner *runner, int64_t calls);

/* One step of a network. */
void run_step(struct runner *runner, int step);

/* Has it run another kernel of the same layer. That cannot fail once it has had room made for the kernel. */
bool make_room(struct runner *runner, const convgen_kernel *kernel, convgen_error *error);
void switch_kernel(struct runner *runner, const convgen_kernel *kernel);

/* Takes NULL too. */
void close_runner(struct runner *runner);

#endif
