/* The library's own pool of threads. */
#include "base/error.h"
#include "kernel/schedule.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Waking a thread takes longer than many steps do, so a member yields this often before it sleeps. */
enum { YIELDS = 4000 };

/* Each has a share of a round's parts: the same one in every round, since its cache then has much of the input. */
struct member {
    struct pool *pool;
    pthread_t thread;
    atomic_llong claimed; /* the last round in which its share was taken */
    char gap[CACHE_LINE];
};

struct pool {
    convgen_threads threads;
    pid_t process;
    int size, started;
    atomic_bool is_busy, stops;
    atomic_llong round;
    atomic_int unfinished, sleepers;
    pthread_mutex_t lock;
    pthread_cond_t wake;

    /* Of the round at hand. Only who has claimed a share reads them. */
    convgen_task *task;
    void *argument;
    int parts;

    struct member members[];
};

static void try_share(struct pool *pool, int share, long long round) {
    long long before = round - 1;
    if (!atomic_compare_exchange_strong(&pool->members[share].claimed, &before, round)) return;
    for (int part = share; part < pool->parts; part += pool->size) pool->task(pool->argument, part);
    atomic_fetch_sub(&pool->unfinished, 1);
}

static long long await_round(struct pool *pool, long long last) {
    for (int i = 0; i < YIELDS && atomic_load(&pool->round) == last; i++) (void)sched_yield();
    if (atomic_load(&pool->round) == last) {
        (void)pthread_mutex_lock(&pool->lock);
        atomic_fetch_add(&pool->sleepers, 1);
        while (atomic_load(&pool->round) == last) (void)pthread_cond_wait(&pool->wake, &pool->lock);
        atomic_fetch_sub(&pool->sleepers, 1);
        (void)pthread_mutex_unlock(&pool->lock);
    }
    return atomic_load(&pool->round);
}

static void *serve(void *context) {
    struct member *member = context;
    struct pool *pool = member->pool;
    for (long long round = await_round(pool, 0); !atomic_load(&pool->stops); round = await_round(pool, round))
        try_share(pool, (int)(member - pool->members), round);
    return NULL;
}

/* The child of a fork has none of the threads, and one of them may have held the lock. */
static bool has_threads(const struct pool *pool) {
    return getpid() == pool->process;
}

static long long start_round(struct pool *pool) {
    long long round = atomic_fetch_add(&pool->round, 1) + 1;
    if (atomic_load(&pool->sleepers) > 0 && has_threads(pool)) {
        (void)pthread_mutex_lock(&pool->lock);
        (void)pthread_cond_broadcast(&pool->wake);
        (void)pthread_mutex_unlock(&pool->lock);
    }
    return round;
}

/* The caller takes the shares of members that are late, and all the parts if another caller has the pool. */
static void run_round(void *context, convgen_task *task, void *argument, int parts) {
    struct pool *pool = context;
    if (atomic_exchange(&pool->is_busy, true)) {
        for (int part = 0; part < parts; part++) task(argument, part);
        return;
    }
    pool->task = task;
    pool->argument = argument;
    pool->parts = parts;
    atomic_store(&pool->unfinished, pool->size);
    long long round = start_round(pool);
    for (int share = 0; share < pool->size; share++) try_share(pool, share, round);
    while (atomic_load(&pool->unfinished) > 0) (void)sched_yield();
    atomic_store(&pool->is_busy, false);
}

static bool start_members(struct pool *pool, convgen_error *error) {
    for (; pool->started < pool->size; pool->started++) {
        struct member *member = &pool->members[pool->started];
        member->pool = pool;
        int fault = pthread_create(&member->thread, NULL, serve, member);
        if (fault)
            return REFUSE(error, "cannot start thread %d of %d: %s", pool->started + 1, pool->size, strerror(fault));
    }
    return true;
}

convgen_threads *convgen_threads_start(int count, convgen_error *error) {
    convgen_error ignored;
    if (!error) error = &ignored;
    if (count < 1 || count > MAX_THREADS) {
        error_set(error, "threads: %d is not from 1 to %d", count, MAX_THREADS);
        return NULL;
    }
    struct pool *pool = calloc(1, sizeof *pool + (size_t)count * sizeof pool->members[0]);
    if (pool)
        *pool = (struct pool){.threads = {run_round, pool},
                              .process = getpid(),
                              .size = count,
                              .started = 1,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .wake = PTHREAD_COND_INITIALIZER};
    if (pool ? start_members(pool, error) : OUT_OF_MEMORY(error)) return &pool->threads;
    if (pool) convgen_threads_stop(&pool->threads);
    return NULL;
}

void convgen_threads_stop(convgen_threads *threads) {
    if (!threads) return;
    struct pool *pool = threads->context;
    if (has_threads(pool)) {
        atomic_store(&pool->stops, true);
        start_round(pool);
        for (int i = 1; i < pool->started; i++) (void)pthread_join(pool->members[i].thread, NULL);
        (void)pthread_cond_destroy(&pool->wake);
        (void)pthread_mutex_destroy(&pool->lock);
    }
    free(pool);
}
