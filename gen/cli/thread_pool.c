#include "cli/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct member {
    struct crew *crew;
    pthread_t thread;
    void *scratch;
    int part;
};

/* Members wait by yielding: waking a sleeping thread takes longer than many layers do. */
struct crew {
    const convgen_kernel *kernel;
    struct ends ends;
    int step; /* at hand, in a network */
    size_t scratch_bytes;
    int size, started;
    atomic_llong calls; /* asked for so far; negative to stop */
    atomic_int busy;
    struct member members[];
};

/* A network's parts share one scratch. */
static void run_share(const struct member *member) {
    const struct crew *crew = member->crew;
    const struct ends *ends = &crew->ends;
    if (convgen_steps(crew->kernel))
        convgen_run_step(crew->kernel, (const void *const *)ends->inputs, ends->outputs, NULL, crew->members[0].scratch,
                         crew->step, member->part, crew->size);
    else
        convgen_run_part(crew->kernel, ends->inputs[0], ends->outputs[0], member->scratch, member->part, crew->size);
}

static void *serve(void *context) {
    struct member *member = context;
    for (long long done = 0;; done++) {
        long long asked = 0;
        while ((asked = atomic_load(&member->crew->calls)) == done) (void)sched_yield();
        if (asked < 0) return NULL;
        run_share(member);
        atomic_fetch_sub(&member->crew->busy, 1);
    }
}

static bool add_member(struct crew *crew, int part, convgen_error *error) {
    struct member *member = &crew->members[part];
    *member = (struct member){.crew = crew, .scratch = malloc(crew->scratch_bytes + 1), .part = part};
    if (!member->scratch) return OUT_OF_MEMORY(error);
    int fault = part > 0 ? pthread_create(&member->thread, NULL, serve, member) : 0;
    if (fault) return REFUSE(error, "cannot start thread %d of %d: %s", part + 1, crew->size, strerror(fault));
    crew->started++;
    return true;
}

struct crew *start_crew(const convgen_kernel *kernel, int threads, const struct ends *ends, convgen_error *error) {
    if (threads == 0 || (convgen_steps(kernel) && convgen_state_bytes(kernel)))
        threads = 1; /* its steps need a state */
    struct crew *crew = calloc(1, sizeof *crew + (size_t)threads * sizeof crew->members[0]);
    bool ok = crew || OUT_OF_MEMORY(error);
    if (crew)
        *crew = (struct crew){
            .kernel = kernel, .ends = *ends, .scratch_bytes = convgen_scratch_bytes(kernel), .size = threads};
    for (int part = 0; ok && part < threads; part++) ok = add_member(crew, part, error);
    if (ok) return crew;
    stop_crew(crew);
    return NULL;
}

bool make_room(struct crew *crew, const convgen_kernel *kernel, convgen_error *error) {
    size_t bytes = convgen_scratch_bytes(kernel);
    if (bytes <= crew->scratch_bytes) return true;
    for (int part = 0; part < crew->size; part++) {
        void *scratch = realloc(crew->members[part].scratch, bytes);
        if (!scratch) return OUT_OF_MEMORY(error);
        crew->members[part].scratch = scratch;
    }
    crew->scratch_bytes = bytes;
    return true;
}

void switch_kernel(struct crew *crew, const convgen_kernel *kernel) {
    crew->kernel = kernel;
}

static void run_together(struct crew *crew) {
    atomic_store(&crew->busy, crew->size - 1);
    atomic_fetch_add(&crew->calls, 1);
    run_share(&crew->members[0]);
    while (atomic_load(&crew->busy) > 0) (void)sched_yield();
}

void run_crew(struct crew *crew, int64_t calls) {
    int steps = convgen_steps(crew->kernel) ? convgen_steps(crew->kernel) : 1;
    for (int64_t call = 0; call < calls; call++) {
        if (crew->size == 1)
            convgen_run_many(crew->kernel, (const void *const *)crew->ends.inputs, crew->ends.outputs, NULL,
                             crew->members[0].scratch);
        for (crew->step = 0; crew->size > 1 && crew->step < steps; crew->step++) run_together(crew);
    }
}

void stop_crew(struct crew *crew) {
    if (!crew) return;
    atomic_store(&crew->calls, -1);
    for (int part = 1; part < crew->started; part++) (void)pthread_join(crew->members[part].thread, NULL);
    for (int part = 0; part < crew->size; part++) free(crew->members[part].scratch);
    free(crew);
}
