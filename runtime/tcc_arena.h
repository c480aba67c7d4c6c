/* The memory that libtcc works in.
 *
 * Left to itself, libtcc exits when malloc or mprotect fails, and makes pages both writable and executable. So the
 * build renames its calls of those functions to the ones below. They serve it from one mapping, reserved beforehand,
 * and protect nothing. Afterwards the block that holds the code becomes read-only and executable, and the rest goes.
 *
 * There is one arena, under the same lock as libtcc's own globals. */
#ifndef CONVGEN_RUNTIME_TCC_ARENA_H
#define CONVGEN_RUNTIME_TCC_ARENA_H

#include "module.h"

#include <stdio.h>

bool open_arena(size_t bytes, convgen_error *error);

/* Keeps for the module the block that its entry points lie in, and unmaps the rest. */
bool keep_code(struct module *module, convgen_error *error);
void discard_arena(void);

void *arena_malloc(size_t size);
void *arena_calloc(size_t count, size_t size);
void *arena_realloc(void *memory, size_t size);
void arena_free(void *memory);
int arena_mprotect(void *start, size_t size, int protection);

/* An archive that was made for programs cannot reach libc's variables from a shared object, so it gets these. */
extern FILE *private_stdout, *private_stderr;
extern char **private_environ;

#endif
