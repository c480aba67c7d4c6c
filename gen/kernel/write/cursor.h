/* A cursor is the set of addresses and counts that one function of a kernel hands to the next: where its input, its
 * weights and its output stand, and how many taps of each outer axis it covers. */
#ifndef CONVGEN_KERNEL_WRITE_CURSOR_H
#define CONVGEN_KERNEL_WRITE_CURSOR_H

#include "cwriter/loop.h"
#include "kernel/schedule.h"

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
struct phrase parameter_type(const struct machine *machine, enum parameter parameter, enum type type);

enum { VARIES = -1 };

/* Where the computation stands. What is the same for every call is a number here; the rest travels as parameters. */
struct cursor {
    struct address at[PARAMETER_COUNT];
    int64_t taps[MAX_OUTER_AXES];     /* of each outer axis, or VARIES */
    int64_t position[MAX_OUTER_AXES]; /* of the first of those taps; meaningful only in code without loops */
    int64_t skipped_rows;             /* where rows are stacked: those before the first, which lie in the padding */
    int64_t divisor;                  /* the outer axes' factor in an average, or VARIES */
};

/* The cursor in the kernel's entry points. */
struct cursor first_cursor(const struct schedule *schedule);

/* The cursor as a function that was handed it sees it. */
struct cursor inside(const struct cursor *caller);

/* Gives the function the parameters that the cursor has, and returns it as seen from inside. */
struct cursor take_parameters(struct function *function, const struct cursor *caller);

/* A compiler that does not optimise moves no arithmetic out of a loop, so for it the input, weights, bias and output so
 * far become variables. */
struct cursor hoisted(struct function *function, struct cursor cursor, const char *const names[4]);

#define HOISTED_NAMES(suffix)                                                                                          \
    { "input_" suffix, "weights_" suffix, "bias_" suffix, "output_" suffix }

struct loop loop_over_taps(struct function *function, const struct cursor *cursor, int level);

/* In `_part`, what stands between these two is done by the part that it starts in, or by any that starts within `reach`
 * of work from here. `factors` continues the product that is its work. */
void begin_share(struct function *function, int64_t reach);
void end_share(struct function *function, int64_t work, const char *factors);

#endif
