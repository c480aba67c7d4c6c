#include "cli/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct worker {
    struct thread_pool *pool;
    pthread_t thread;
    void *scratch;
    int part;
};

/* Members wait by yielding: waking a sleeping thread takes longer than many layers do. */
struct thread_pool {
    const convgen_kernel *kernel;
    struct io_buffers io;
    void *state; /* for single steps of a network that keeps one */
    int step;    /* at hand, in a network */
    size_t scratch_bytes;
    int size, started;
    atomic_llong calls; /* asked for so far; negative to stop */
    atomic_int busy;
    struct worker workers[];
};

/* A network's parts share one scratch. */
static void run_share(const struct worker *worker) {
    const struct thread_pool *pool = worker->pool;
    const struct io_buffers *io = &pool->io;
    if (convgen_steps(pool->kernel))
        convgen_run_step(pool->kernel, (const void *const *)io->inputs, io->outputs, pool->state,
                         pool->workers[0].scratch, pool->step, worker->part, pool->size);
    else
        convgen_run_part(pool->kernel, io->inputs[0], io->outputs[0], worker->scratch, worker->part, pool->size);
}

static void *serve(void *context) {
    struct worker *worker = context;
    for (long long done = 0;; done++) {
        long long asked = 0;
        while ((asked = atomic_load(&worker->pool->calls)) == done) (void)sched_yield();
        if (asked < 0) return NULL;
        run_share(worker);
        atomic_fetch_sub(&worker->pool->busy, 1);
    }
}

static bool add_worker(struct thread_pool *pool, int part, convgen_error *error) {
    struct worker *worker = &pool->workers[part];
    *worker = (struct worker){.pool = pool, .scratch = malloc(pool->scratch_bytes + 1), .part = part};
    if (!worker->scratch) return OUT_OF_MEMORY(error);
    int fault = part > 0 ? pthread_create(&worker->thread, NULL, serve, worker) : 0;
    if (fault) return REFUSE(error, "cannot start thread %d of %d: %s", part + 1, pool->size, strerror(fault));
    pool->started++;
    return true;
}

static bool add_state(struct thread_pool *pool, convgen_error *error) {
    pool->state = malloc(convgen_state_bytes(pool->kernel) + 1);
    if (pool->state) convgen_reset(pool->kernel, pool->state);
    return pool->state || OUT_OF_MEMORY(error);
}

struct thread_pool *start_threads(const convgen_kernel *kernel, int threads, const struct io_buffers *io,
                                  convgen_error *error) {
    if (threads == 0) threads = 1;
    struct thread_pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof pool->workers[0]);
    bool ok = pool || OUT_OF_MEMORY(error);
    if (pool)
        *pool = (struct thread_pool){
            .kernel = kernel, .io = *io, .scratch_bytes = convgen_scratch_bytes(kernel), .size = threads};
    ok = ok && add_state(pool, error);
    for (int part = 0; ok && part < threads; part++) ok = add_worker(pool, part, error);
    if (ok) return pool;
    stop_threads(pool);
    return NULL;
}

bool make_room(struct thread_pool *pool, const convgen_kernel *kernel, convgen_error *error) {
    size_t bytes = convgen_scratch_bytes(kernel);
    if (bytes <= pool->scratch_bytes) return true;
    for (int part = 0; part < pool->size; part++) {
        void *scratch = realloc(pool->workers[part].scratch, bytes);
        if (!scratch) return OUT_OF_MEMORY(error);
        pool->workers[part].scratch = scratch;
    }
    pool->scratch_bytes = bytes;
    return true;
}

void switch_kernel(struct thread_pool *pool, const convgen_kernel *kernel) {
    pool->kernel = kernel;
}

void run_step(struct thread_pool *pool, int step) {
    pool->step = step;
    atomic_store(&pool->busy, pool->size - 1);
    atomic_fetch_add(&pool->calls, 1);
    run_share(&pool->workers[0]);
    while (atomic_load(&pool->busy) > 0) (void)sched_yield();
}

void run_threads(struct thread_pool *pool, int64_t calls) {
    int steps = convgen_steps(pool->kernel) ? convgen_steps(pool->kernel) : 1;
    for (int64_t call = 0; call < calls; call++) {
        if (pool->size == 1)
            convgen_run_many(pool->kernel, (const void *const *)pool->io.inputs, pool->io.outputs, NULL,
                             pool->workers[0].scratch);
        if (pool->size > 1) convgen_reset(pool->kernel, pool->state);
        for (int step = 0; pool->size > 1 && step < steps; step++) run_step(pool, step);
    }
}

void stop_threads(struct thread_pool *pool) {
    if (!pool) return;
    atomic_store(&pool->calls, -1);
    for (int part = 1; part < pool->started; part++) (void)pthread_join(pool->workers[part].thread, NULL);
    for (int part = 0; part < pool->size; part++) free(pool->workers[part].scratch);
    free(pool->state);
    free(pool);
}
