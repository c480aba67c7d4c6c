/* Generated C as a loaded library, and memory in which a stray access is fatal. */
#ifndef CONVGEN_TESTS_LIBRARY_H
#define CONVGEN_TESTS_LIBRARY_H

#include "target/machine.h"

/* Compiles without a warning, with $KERNEL_CFLAGS too. A target that this CPU lacks goes through SIMDe. */
void *load_library(const struct text *code, bool runs_natively, bool openmp);

/* The same for CUDA C, through the stand-in in tests/cuda. */
void *load_cuda_library(const struct text *code);

typedef void any_function(void);
any_function *find_function(void *library, const char *name, const char *suffix);

/* Full of 0xFF, a NaN as floats. It touches an unmapped page at its start or its end. NULL if it has no bytes. */
struct fenced {
    void *bytes;
    char *mapping;
    size_t mapped;
};

struct fenced fenced_copy(const void *content, size_t size, bool at_start);
void fenced_free(struct fenced *fenced);

#endif
