/* The libtcc back end. */
#include "module.h"
#include "tcc_arena.h"

#include <libtcc.h>
#include <pthread.h>
#include <string.h>

const bool has_libtcc = true;

/* Only the pages that are touched cost anything, so these are many times what libtcc has been seen to use. */
enum { ARENA_BASE_BYTES = 32 << 20, ARENA_BYTES_PER_CHARACTER = 256 };

static pthread_mutex_t tcc_lock = PTHREAD_MUTEX_INITIALIZER;

static void keep_first_message(void *context, const char *message) {
    convgen_error *error = context;
    if (!error->message[0]) error_set(error, "libtcc: %s", message);
}

static bool relocate(TCCState *state) {
#ifdef TCC_RELOCATE_AUTO
    return tcc_relocate(state, TCC_RELOCATE_AUTO) >= 0;
#else
    return tcc_relocate(state) >= 0;
#endif
}

/* tcc calls these to fill in local arrays. */
static void add_library_functions(TCCState *state) {
    const union {
        void *(*set)(void *, int, size_t);
        void *(*copy)(void *, const void *, size_t);
        const void *address;
    } set = {.set = memset}, copy = {.copy = memcpy}, move = {.copy = memmove};
    tcc_add_symbol(state, "memset", set.address);
    tcc_add_symbol(state, "memcpy", copy.address);
    tcc_add_symbol(state, "memmove", move.address);
}

static void *find_symbol(void *state, const char *name) {
    return tcc_get_symbol(state, name);
}

static bool build(TCCState *state, const struct text *code, struct module *module, convgen_error *error) {
    tcc_set_error_func(state, error, keep_first_message);
    tcc_set_options(state, "-nostdlib -nostdinc -w"); /* so that none of tcc's own files is needed */
    if (tcc_set_output_type(state, TCC_OUTPUT_MEMORY) < 0 || tcc_compile_string(state, text_string(code)) < 0)
        return false;
    add_library_functions(state);
    return relocate(state) && find_entries(module, find_symbol, state);
}

static bool compile_in_arena(const struct text *code, struct module *module, convgen_error *error) {
    if (!open_arena(ARENA_BASE_BYTES + ARENA_BYTES_PER_CHARACTER * code->length, error)) return false;
    error->message[0] = '\0';
    TCCState *state = tcc_new();
    bool ok = state && build(state, code, module, error);
    if (state) tcc_delete(state); /* the arena keeps the code */
    if (!ok) keep_first_message(error, "the kernel did not compile");
    if (ok && keep_code(module, error)) return true;
    discard_arena();
    return false;
}

static void lock_tcc(void) {
    (void)pthread_mutex_lock(&tcc_lock);
}

static void unlock_tcc(void) {
    (void)pthread_mutex_unlock(&tcc_lock);
}

/* A fork waits for the lock, or its child could get one that nobody is left to open. */
static void guard_forks(void) {
    (void)pthread_atfork(lock_tcc, unlock_tcc, unlock_tcc);
}

bool compile_with_tcc(const struct text *code, struct module *module, convgen_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, guard_forks);
    lock_tcc();
    bool ok = compile_in_arena(code, module, error);
    unlock_tcc();
    return ok;
}
