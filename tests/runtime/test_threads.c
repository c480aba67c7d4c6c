/* Running a kernel on a host's threads, and on the library's. */
#include "support/testing.h"

#include <convgen.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { COUNT = 4 * 24 * 24, CALLERS = 4 };

static const char *const specs[] = {"{\"op\": \"max_pool\", \"input\": [1, 4, 24, 24], \"kernel\": 3, \"padding\": 1}",
                                    ("{\"input\": [1, 4, 24, 24], \"layers\": [{\"op\": \"max_pool\", \"kernel\": 3, "
                                     "\"padding\": 1}, {\"op\": \"tanh\"}, "
                                     "{\"op\": \"average_pool\", \"kernel\": 5, \"padding\": 2}]}")};

struct trial {
    convgen_kernel *kernel;
    convgen_threads *threads;
    float input[COUNT], expected[COUNT];
};

static void set_up(struct trial *trial, const char *spec, int parts) {
    convgen_layer *layer = convgen_layer_parse(spec, NULL);
    trial->kernel = convgen_compile(layer, &(convgen_options){.threads = parts}, NULL);
    convgen_layer_free(layer);
    assert_non_null(trial->kernel);
    for (int i = 0; i < COUNT; i++) trial->input[i] = (float)(i * 37 % 101) / 50 - 1;
    void *scratch = malloc(convgen_scratch_bytes(trial->kernel) + 1);
    convgen_run(trial->kernel, trial->input, trial->expected, scratch);
    free(scratch);
}

static bool is_right(const struct trial *trial) {
    float output[COUNT] = {0};
    void *scratch = malloc(convgen_parallel_scratch_bytes(trial->kernel) + 1);
    convgen_run_parallel(trial->kernel, (const void *[]){trial->input}, (void *[]){output}, NULL, scratch,
                         trial->threads);
    free(scratch);
    for (int i = 0; i < COUNT; i++)
        if (output[i] != trial->expected[i]) return false;
    return true;
}

static void backwards(void *tasks, convgen_task *task, void *argument, int parts) {
    for (int part = parts - 1; part >= 0; part--, ++*(int *)tasks) task(argument, part);
}

static void a_host_gets_each_part_of_each_step(void **state) {
    (void)state;
    for (int i = 0; i < LENGTH(specs); i++) {
        int tasks = 0;
        struct trial trial = {.threads = &(convgen_threads){backwards, &tasks}};
        set_up(&trial, specs[i], 3);
        assert_true(is_right(&trial));
        assert_int_equal(tasks, 3 * (i == 0 ? 1 : convgen_steps(trial.kernel)));
        convgen_kernel_free(trial.kernel);
    }
}

static void *call_often(void *trial) {
    for (int i = 0; i < 50; i++)
        if (!is_right(trial)) return NULL;
    return trial;
}

static void callers_share_a_pool_of_any_size(void **state) {
    (void)state;
    for (int i = 0; i < 3 * LENGTH(specs); i++) {
        struct trial trial = {.threads = convgen_threads_start(1 + i / LENGTH(specs) * 2, NULL)};
        pthread_t callers[CALLERS];
        set_up(&trial, specs[i % LENGTH(specs)], 4);
        for (int j = 0; j < CALLERS; j++) assert_int_equal(pthread_create(&callers[j], NULL, call_often, &trial), 0);
        for (int j = 0; j < CALLERS; j++) {
            void *result = NULL;
            assert_int_equal(pthread_join(callers[j], &result), 0);
            assert_non_null(result);
        }
        convgen_threads_stop(trial.threads);
        convgen_kernel_free(trial.kernel);
    }
}

static void pause_briefly(void) {
    (void)nanosleep(&(struct timespec){0, 100000000}, NULL);
}

/* Neither part can end before the other has begun. */
static void meet(void *arrivals, int part) {
    (void)part;
    atomic_fetch_add((atomic_int *)arrivals, 1);
    for (int i = 0; i < 100 && atomic_load((atomic_int *)arrivals) < 2; i++) pause_briefly();
    if (atomic_load((atomic_int *)arrivals) < 2) atomic_store((atomic_int *)arrivals, -9);
}

static void a_pool_wakes_from_sleep_and_outlasts_a_fork(void **state) {
    (void)state;
    struct trial trial = {.threads = convgen_threads_start(2, NULL)};
    atomic_int arrivals = 0;
    set_up(&trial, specs[1], 2);
    pause_briefly();
    trial.threads->for_each(trial.threads->context, meet, &arrivals, 2);
    assert_int_equal(atomic_load(&arrivals), 2);
    pause_briefly();
    int status = 1;
    pid_t child = fork();
    bool ok = is_right(&trial);
    convgen_threads_stop(trial.threads);
    if (child == 0) _exit(!ok);
    assert_true(ok && waitpid(child, &status, 0) == child && status == 0);
    convgen_kernel_free(trial.kernel);

    convgen_error error;
    assert_null(convgen_threads_start(0, &error));
    assert_contains(error.message, "threads: 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_gets_each_part_of_each_step),
        cmocka_unit_test(callers_share_a_pool_of_any_size),
        cmocka_unit_test(a_pool_wakes_from_sleep_and_outlasts_a_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
