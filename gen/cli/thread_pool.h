/* Threads that run one kernel together, as often as they are asked to. */
#ifndef CONVGEN_CLI_THREAD_POOL_H
#define CONVGEN_CLI_THREAD_POOL_H

#include "front/network/network.h"

struct thread_pool;

struct io_buffers {
    void *inputs[MAX_IO], *outputs[MAX_IO];
};

/* The calling thread is one of them; 0 threads are 1. */
struct thread_pool *start_threads(const convgen_kernel *kernel, int threads, const struct io_buffers *io,
                                  convgen_error *error);
void run_threads(struct thread_pool *pool, int64_t calls);

/* One step of a network, or all of a layer. */
void run_step(struct thread_pool *pool, int step);

/* Has it run another kernel of the same layer. That cannot fail once it has had room made for the kernel. */
bool make_room(struct thread_pool *pool, const convgen_kernel *kernel, convgen_error *error);
void switch_kernel(struct thread_pool *pool, const convgen_kernel *kernel);

/* Takes NULL too. */
void stop_threads(struct thread_pool *pool);

#endif
