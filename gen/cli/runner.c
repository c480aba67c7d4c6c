#include "cli/runner.h"

#include <stdlib.h>

struct runner {
    const convgen_kernel *kernel;
    convgen_threads *threads;
    int parts, step;
    struct io_buffers io;
    void *state; /* for single steps of a network that keeps one */
    void *scratch;
    size_t scratch_bytes;
};

struct runner *open_runner(const convgen_kernel *kernel, int threads, const struct io_buffers *io,
                           convgen_error *error) {
    struct runner *runner = malloc(sizeof *runner);
    if (runner)
        *runner = (struct runner){.kernel = kernel,
                                  .parts = threads ? threads : 1,
                                  .io = *io,
                                  .state = malloc(convgen_state_bytes(kernel) + 1)};
    bool ok = ((runner && runner->state) || OUT_OF_MEMORY(error)) && make_room(runner, kernel, error);
    if (ok) convgen_reset(kernel, runner->state);
    if (ok) runner->threads = convgen_threads_start(runner->parts, error);
    if (ok && runner->threads) return runner;
    close_runner(runner);
    return NULL;
}

bool make_room(struct runner *runner, const convgen_kernel *kernel, convgen_error *error) {
    size_t bytes = convgen_parallel_scratch_bytes(kernel) + 1;
    if (bytes <= runner->scratch_bytes) return true;
    void *scratch = realloc(runner->scratch, bytes);
    if (!scratch) return OUT_OF_MEMORY(error);
    runner->scratch = scratch;
    runner->scratch_bytes = bytes;
    return true;
}

void switch_kernel(struct runner *runner, const convgen_kernel *kernel) {
    runner->kernel = kernel;
}

static void run_part_of_step(void *argument, int part) {
    const struct runner *runner = argument;
    convgen_run_step(runner->kernel, (const void *const *)runner->io.inputs, runner->io.outputs, runner->state,
                     runner->scratch, runner->step, part, runner->parts);
}

void run_step(struct runner *runner, int step) {
    runner->step = step;
    runner->threads->for_each(runner->threads->context, run_part_of_step, runner, runner->parts);
}

void run_calls(struct runner *runner, int64_t calls) {
    for (int64_t call = 0; call < calls; call++)
        convgen_run_parallel(runner->kernel, (const void *const *)runner->io.inputs, runner->io.outputs, NULL,
                             runner->scratch, runner->threads);
}

void close_runner(struct runner *runner) {
    if (!runner) return;
    convgen_threads_stop(runner->threads);
    free(runner->scratch);
    free(runner->state);
    free(runner);
}
