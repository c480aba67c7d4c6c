/* Addresses in the generated code, and the set of them that one function hands to the next. */
#ifndef CONVGEN_CWRITER_ADDRESS_H
#define CONVGEN_CWRITER_ADDRESS_H

#include "kernel/schedule.h"

enum { MAX_TERMS = 12 };

/* `base + index * stride + ... + offset`. Without a base it is an integer. */
struct address {
    const char *base;
    int64_t offset;
    int64_t origin; /* where `base` points in the packed weights; meaningful only in code without loops */
    enum type type;
    int32_t zero_point; /* what a load takes off each element */
    int term_count;
    struct {
        const char *index;
        int64_t stride;
    } terms[MAX_TERMS];
};

struct address address_at(const char *base);

/* The same address, now that `base` names all of it but the offset. */
struct address renamed(struct address address, const char *base);
struct address moved(struct address address, int64_t offset);
struct address indexed(struct address address, const char *index, int64_t stride);
struct phrase address_phrase(const struct address *address);

enum parameter {
    PARAMETER_INPUT,
    PARAMETER_WEIGHTS,
    PARAMETER_BIAS,
    PARAMETER_OUTPUT,
    PARAMETER_STAGE,
    PARAMETER_DESTINATION, /* where a staged output will go */
    PARAMETER_AHEAD,       /* weights to ask the cache for */
    PARAMETER_DIVISOR,
    PARAMETER_TAPS,                                  /* one for each role */
    PARAMETER_SOURCES = PARAMETER_TAPS + ROLE_COUNT, /* likewise: where each tap's input lies, if padding is filled */
    PARAMETER_COUNT = PARAMETER_SOURCES + ROLE_COUNT,
};

const char *parameter_name(enum parameter parameter);

/* Up to the name. `type` is that of the elements, if it is a pointer. */
struct phrase parameter_type(enum parameter parameter, enum type type);

enum { VARIES = -1 };

/* Where the computation stands. What is the same for every call is a number here; the rest travels as parameters. */
struct cursor {
    struct address at[PARAMETER_COUNT];
    int64_t taps[MAX_OUTER_AXES];     /* of each outer axis, or VARIES */
    int64_t position[MAX_OUTER_AXES]; /* of the first of those taps; meaningful only in code without loops */
    int64_t divisor;                  /* the outer axes' factor in an average, or VARIES */
};

/* The cursor in the kernel's entry points. */
struct cursor first_cursor(const struct schedule *schedule);

/* The cursor as a function that was handed it sees it. */
struct cursor inside(const struct cursor *caller);

#endif
