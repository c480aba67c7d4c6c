/* The host's files, as a program on an emulated board sees them. */
#ifndef CONVGEN_TESTS_BOARDS_FILES_H
#define CONVGEN_TESTS_BOARDS_FILES_H

#include "board.h"

#include <stdbool.h>
#include <stddef.h>

enum { SYS_OPEN = 1, SYS_WRITE = 5, SYS_READ = 6, TO_READ = 1, TO_WRITE = 5 };

/* Negative if it fails. */
static inline intptr_t open_file(const char *path, int mode) {
    intptr_t length = 0;
    while (((const volatile char *)path)[length]) length++;
    return board_call(SYS_OPEN, (const intptr_t[]){(intptr_t)path, mode, length});
}

/* `operation` is SYS_READ or SYS_WRITE. */
static inline bool transfer(int operation, intptr_t file, void *bytes, size_t count) {
    return count == 0 || board_call(operation, (const intptr_t[]){file, (intptr_t)bytes, (intptr_t)count}) == 0;
}

#endif
