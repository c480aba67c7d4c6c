/* Generated C, compiled and ready to call. */
#ifndef CONVGEN_RUNTIME_MODULE_H
#define CONVGEN_RUNTIME_MODULE_H

#include "base/text.h"

#define MODULE_NAME "kernel"

/* Converting between object and function pointers is POSIX's business, not C's. */
union entry {
    void *address;
    void (*whole)(const void *const *inputs, const void *packed, void *const *outputs, void *state, void *scratch);
    void (*part)(const void *const *inputs, const void *packed, void *const *outputs, void *state, void *scratch,
                 int step, int part, int parts);
    void (*reset)(void *state);
    size_t (*push)(const void *input, const void *packed, void *output, void *state, void *scratch, size_t frames);
};

struct module {
    union entry whole, part;
    union entry reset, push; /* NULL unless it is a stream */
    void *handle;
    size_t size;
    void (*release)(struct module *module); /* NULL until there is something to release */
};

/* Asks a back end for each entry point. False if one is missing that every module has. */
static inline bool find_entries(struct module *module, void *(*find)(void *handle, const char *name), void *handle) {
    module->whole.address = find(handle, MODULE_NAME);
    module->part.address = find(handle, MODULE_NAME "_part");
    module->reset.address = find(handle, MODULE_NAME "_reset");
    module->push.address = find(handle, MODULE_NAME "_push");
    return module->whole.address && module->part.address;
}

extern const bool has_libtcc;

bool compile_with_tcc(const struct text *code, struct module *module, convgen_error *error);
bool compile_with_cc(const struct text *code, bool needs_vectoriser, struct module *module, convgen_error *error);

#endif
