/* A run of steps, seen as functions from rows to rows. */
#ifndef CONVGEN_PROGRAM_ROWS_H
#define CONVGEN_PROGRAM_ROWS_H

#include "program/program.h"

enum { MAX_CHAIN_TENSORS = MAX_MEMBERS, NOT_WRITTEN = -1 };

struct member {
    int step;
    struct axis axis;              /* from the rows that it reads to those that it writes */
    int64_t row_strides[MAX_REFS]; /* in elements */
    int tensors[MAX_REFS];         /* of the chain, or NOT_WRITTEN, as is a reduction's result */
    int last_partner;              /* the last member that shares a tensor with it */
    bool reads_output;
};

/* A buffer that a member writes. */
struct chain_tensor {
    int buffer;
    int64_t rows, row_bytes;
    bool is_inner;             /* no other step uses it */
    int first_user, last_user; /* among the members */
};

struct chain {
    const struct program *program;
    struct member members[MAX_MEMBERS];
    struct chain_tensor tensors[MAX_CHAIN_TENSORS];
    int count, tensor_count;
    int last_kernel; /* from this member on, they write the same rows */
    bool is_paced;   /* see program/group.h */
};

/* Rows run along the first axis that has several, as a 1-D layer's do in a model that calls it 2-D. */
int row_axis(const struct geometry *geometry);

/* Whether the step could be a member of some chain. */
bool goes_by_rows(const struct step *step);

/* False if these steps cannot run a few rows at a time. */
bool make_chain(const struct program *program, int first_step, int count, bool is_paced, struct chain *chain);

/* Whether the ref's rows divide its buffer into stretches of memory, in their order. */
bool sees_whole_rows(const struct chain *chain, const struct member *member, int ref);

/* The rows of one of its refs that a member takes for these rows of its output. */
struct range rows_taken(const struct member *member, int ref, struct range rows);

/* The member's step over those rows, as if they were all. False if memory runs out. */
bool cut_portion(const struct chain *chain, const struct member *member, struct range rows, struct step *portion);

#endif
