/* A trial on its way to a verdict: its tensors, its schedule, and what it should give. */
#ifndef CONVGEN_TESTS_ENTRY_H
#define CONVGEN_TESTS_ENTRY_H

#include "support/trials.h"

/* A tensor in the kernel's own type. */
struct bytes {
    void *start;
    size_t count;
};

struct entry {
    const struct trial *trial;
    struct phrase name, choice;
    bool transformed;
    struct text spec;
    struct bytes input, weights, bias, addends;
    enum type output_type;
    size_t output_count, output_bytes;
    size_t packed_bytes, scratch_bytes, part_scratch_bytes;
    double *expected;
    convgen_kernel *kernel; /* if it was compiled in memory */
};

struct entry make_entry(const struct trial *trial, int number, struct dice *dice);
void free_entry(struct entry *entry);

/* The caller frees the first's source. The second appends the kernel's C to `code`. */
struct source write_entry(struct entry *entry, struct machine machine, struct dice *dice);
void generate_entry(struct entry *entry, const struct isa *target, struct dice *dice, struct text *code);
void generate_cuda_entry(struct entry *entry, struct dice *dice, struct text *code);
void compile_entry(struct entry *entry, const struct isa *target, struct dice *dice);

/* Fails the test unless the output is right; `how` says how it came about. */
void compare_output(const struct entry *entry, const void *output, const char *how);

#endif
