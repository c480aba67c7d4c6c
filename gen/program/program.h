/* A program is a graph as it will run: a list of steps over buffers. Its passes, in program/passes.h, decide the order
 * of each value's axes, the steps, which of them run as one, which buffers are the same memory, each kernel's schedule,
 * and where each buffer lies. */
#ifndef CONVGEN_PROGRAM_PROGRAM_H
#define CONVGEN_PROGRAM_PROGRAM_H

#include "graph/graph.h"
#include "kernel/loops/lines.h"
#include "kernel/loops/map.h"
#include "kernel/loops/matmul.h"
#include "kernel/loops/softmax.h"
#include "kernel/write/entry.h"
#include "program/framing.h"
#include "program/group.h"

enum { NO_BUFFER = -1, NO_STEP = -1, WEIGHTS_HEADER_BYTES = 64 };

enum buffer_kind {
    BUFFER_ARENA,
    BUFFER_INPUT,
    BUFFER_OUTPUT,
    BUFFER_STATE,
    BUFFER_CONSTANT,
    BUFFER_WEIGHTS,
    BUFFER_ALIAS, /* it has become a part of another, and no step names it */
};

/* An output may share memory with an input that is used up as it grows, if it starts `lead` bytes or more below that.
 */
struct overlap {
    int input; /* a buffer, or NO_BUFFER */
    int64_t lead;
};

/* A block of memory. Constants and packed weights lie in the weights file, if there is one. */
struct buffer {
    enum buffer_kind kind;
    int index; /* among the inputs or the outputs; a state's or a constant's value; the weights' step */
    int64_t bytes;
    int64_t start; /* in bytes within its kind's memory, or for an alias in elements within the original */
    bool is_scratch;
    bool holds_lines; /* only some rows at a time, within a group */
    bool is_joint;    /* it is a concat's result, whose parts are written where they belong */
    int original;     /* the earlier buffer whose memory it shares, or NO_BUFFER */
    int first_step, last_step;
    struct overlap overlap;
};

/* Where a value lies within the result of a concat. */
struct home {
    const struct node *concat; /* NULL if it has none */
    int64_t start;             /* along the axis */
};

/* A window as it runs. Each part points at the one before it. */
struct kernel {
    const struct node *node;
    struct geometry geometry; /* with the strides that the layout gave it */
    struct stencil stencil;
    struct schedule schedule;
};

struct step {
    const struct step_class *class;
    int value; /* that it works towards */
    struct step_refs refs;
    int weights, scratch;  /* buffers, or NO_BUFFER */
    int group;             /* that it is a member or a portion of, or NO_GROUP */
    struct kernel *kernel; /* NULL unless it is one */
    union {
        struct map map;
        struct softmax_rows softmax;
        struct lines lines;
        struct matmul matmul;
        const char *function; /* the user's */
    };
};

struct program {
    const struct graph *graph;
    struct machine machine;
    struct buffer *buffers;
    struct step *steps; /* in the order in which they run, and after those the groups' portions */
    struct group *groups;
    int buffer_count, step_count, portion_count, group_count;

    /* The layout: where each value lies, where each node wants its first MAX_OPERANDS inputs, and where each output
     * must end up. Where two of them differ for one value, a step copies it. They last until the steps are formed. */
    struct tensor_ref *value_refs, *wanted_refs, output_refs[MAX_IO];
    struct home *homes; /* of each value, for as long; may be NULL */

    int slots;             /* of each kernel's scratch: the parts that can run at once */
    int alignment;         /* of each buffer */
    bool shares_io;        /* the inputs and the outputs have places in the arena */
    bool packs_at_start;   /* so the weights may be others than the graph has */
    bool reserves_scratch; /* each kernel has its buffer of scratch before it is planned, and must keep to that */
    bool is_tight;         /* time is spent on placing the buffers well */
    int64_t scratch_bytes, history_bytes, weights_bytes;
    int64_t live_bytes; /* the most that tensors in the arena take at one step */
    int peak_step;      /* at which tensors and scratch take the most */
};

/* What the passes and the module writer ask of every kind of step. Only grouping, and what concerns packed weights,
 * look inside a kernel. */
struct step_class {
    const char *name; /* of its functions in the generated C */

    /* As "conv+relu", for reports. */
    struct phrase (*describe)(const struct step *step);

    /* Whether it can write each element of its output where it has read that input's. */
    bool (*may_overwrite)(const struct step *step, int ref);

    /* Chooses how it is computed, and adds the buffers that this takes. NULL if there is nothing to choose. */
    bool (*plan)(struct program *program, int step, const struct options *options, convgen_error *error);

    /* Writes its functions. The unit has its name, and the program's machine. */
    bool (*emit)(const struct step *step, const struct options *options, struct unit *unit, struct entries *entries,
                 convgen_error *error);

    /* The length of the loop that its parts divide. NULL if its function takes a part's number instead. */
    int64_t (*outer_loop)(const struct step *step);
};

extern const struct step_class kernel_step, map_step, softmax_step, lines_step, matmul_step, external_step;

static inline int all_steps(const struct program *program) {
    return program->step_count + program->portion_count;
}

static inline bool lies_in_arena(const struct program *program, const struct buffer *buffer) {
    return buffer->kind == BUFFER_ARENA ||
           (program->shares_io && (buffer->kind == BUFFER_INPUT || buffer->kind == BUFFER_OUTPUT));
}

/* Callers align the scratch only as malloc does. Inputs and outputs in it need offsets that are fixed. */
static inline bool realigns_arena(const struct program *program) {
    return program->alignment == CACHE_LINE && !program->shares_io;
}

/* Whether portions run in its place. */
static inline bool is_member(const struct program *program, int step) {
    return step < program->step_count && program->steps[step].group != NO_GROUP;
}

/* The step that shows how one was planned: itself, or a member's first portion. */
const struct step *planned_step(const struct program *program, int step);

struct program empty_program(const struct graph *graph, const struct options *options);
void program_free(struct program *program);

/* Gives the buffer's index, or NO_BUFFER. */
int add_buffer(struct program *program, struct buffer buffer, convgen_error *error);

/* Gives each buffer that a step reads or writes its first step and its last. */
void find_lifetimes(struct program *program);

/* In memory, a scalar is a list of one. */
struct shape stored_shape(const struct program *program, int value);

/* The one kernel of a layer's program. */
const struct kernel *layer_kernel(const struct program *program);

/* Fills `weights_bytes` of zeroed memory with the constants and the packed weights. Parameters are packed as zeros. */
void pack_program(const struct program *program, char *bytes);

/* A stream's state starts with what its framing takes, and its histories follow. */
int64_t program_state_bytes(const struct program *program);

#endif
