/* Threads that run one kernel together, as often as they are asked to. */
#ifndef CONVGEN_CLI_THREAD_POOL_H
#define CONVGEN_CLI_THREAD_POOL_H

#include "front/network/network.h"

struct crew;

struct ends {
    void *inputs[MAX_ENDS], *outputs[MAX_ENDS];
};

/* The calling thread is one of them; 0 threads are 1. */
struct crew *start_crew(const convgen_kernel *kernel, int threads, const struct ends *ends, convgen_error *error);
void run_crew(struct crew *crew, int64_t calls);

/* Has it run another kernel of the same layer. That cannot fail once it has had room made for the kernel. */
bool make_room(struct crew *crew, const convgen_kernel *kernel, convgen_error *error);
void switch_kernel(struct crew *crew, const convgen_kernel *kernel);

/* Takes NULL too. */
void stop_crew(struct crew *crew);

#endif
