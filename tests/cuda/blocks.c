#include "blocks.h"

#include <sanitizer/common_interface_defs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { STACK_BYTES = 128 << 10, ORDERS = 3, PRIME = 101 };

enum status { RUNS, AT_BARRIER, AT_SWAP, HAS_ENDED };

struct coordinates current_block, current_thread;

/* The linker gives these where there is any shared memory. */
extern char shared_start[] __asm__("__start_shared_memory") __attribute__((weak));
extern char shared_end[] __asm__("__stop_shared_memory") __attribute__((weak));

static struct thread {
    ucontext_t context;
    char *stack;
    enum status status;
    int vote;
    float offered, shown; /* the latter stays as it is while the others take their turns */
} threads[MOST_THREADS];

static struct {
    ucontext_t context;
    const void *stack;
    size_t stack_bytes;
    void (*kernel)(void *);
    void *argument;
    int verdict;
    unsigned blocks_run;
} scheduler;

/* ASan must be told of every change of stack. */
static void leave_stack(const void *to, size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
    static void *unused;
    __sanitizer_start_switch_fiber(&unused, to, bytes);
#endif
    (void)to, (void)bytes;
}

static void enter_stack(bool from_scheduler) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(NULL, from_scheduler ? &scheduler.stack : NULL,
                                    from_scheduler ? &scheduler.stack_bytes : NULL);
#endif
    (void)from_scheduler;
}

static void wait_as(enum status status) {
    struct thread *own = &threads[current_thread.x];
    own->status = status;
    leave_stack(scheduler.stack, scheduler.stack_bytes);
    (void)swapcontext(&own->context, &scheduler.context);
    enter_stack(true);
}

int meet_block(int value) {
    threads[current_thread.x].vote = value;
    wait_as(AT_BARRIER);
    return scheduler.verdict;
}

float swap_in_warp(float value, int distance) {
    threads[current_thread.x].offered = value;
    wait_as(AT_SWAP);
    return threads[current_thread.x ^ (unsigned)distance].shown;
}

/* A thread serves every block in turn. */
static void serve(void) {
    enter_stack(true);
    for (;;) {
        scheduler.kernel(scheduler.argument);
        wait_as(HAS_ENDED);
    }
}

static void give_turn(unsigned number) {
    struct thread *thread = &threads[number];
    if (!thread->stack) {
        thread->stack = malloc(STACK_BYTES);
        if (!thread->stack || getcontext(&thread->context) != 0) abort();
        thread->context.uc_stack = (stack_t){.ss_sp = thread->stack, .ss_size = STACK_BYTES};
        makecontext(&thread->context, serve, 0);
    }
    current_thread.x = number;
    leave_stack(thread->stack, STACK_BYTES);
    (void)swapcontext(&scheduler.context, &thread->context);
    enter_stack(false);
}

/* Gives where all the threads stopped. */
static enum status run_round(unsigned count, long order) {
    for (unsigned i = 0; i < count; i++)
        give_turn(order == 0 ? i : order == 1 ? count - 1 - i : (i * PRIME + count / 2) % count);
    scheduler.verdict = 1;
    for (struct thread *thread = threads; thread < threads + count; thread++) {
        if (thread->status != threads[0].status) {
            (void)fputs("the threads of a block wait in different places\n", stderr);
            abort();
        }
        scheduler.verdict &= thread->vote != 0;
        thread->shown = thread->offered;
    }
    return threads[0].status;
}

void run_grid(struct coordinates grid, unsigned count, void (*kernel)(void *), void *context) {
    const char *fixed = getenv("CUDA_ORDER");
    scheduler.kernel = kernel;
    scheduler.argument = context;
    for (unsigned long long block = (unsigned long long)grid.x * grid.y; block-- > 0;) {
        long order = fixed ? strtol(fixed, NULL, 10) : (long)(scheduler.blocks_run++ % ORDERS);
        current_block = (struct coordinates){(unsigned)(block % grid.x), (unsigned)(block / grid.x)};
        if (shared_start) memset(shared_start, 0xFF, (size_t)(shared_end - shared_start));
        while (run_round(count, order) != HAS_ENDED) continue;
    }
}
