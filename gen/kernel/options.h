/* What the user asked for, with the defaults filled in. Every stage after the graph gets it. */
#ifndef CONVGEN_KERNEL_OPTIONS_H
#define CONVGEN_KERNEL_OPTIONS_H

#include "kernel/choice.h"
#include "target/machine.h"

struct gpu;
struct schedule;

struct options {
    const char *name;
    struct machine machine;
    const struct gpu *gpu; /* for --target cuda, which makes no use of `machine`; or NULL */
    bool full_unroll, optimizes_size, optimizes_ram;
    bool shares_io, has_self_test;
    int threads;
    int parts;           /* to plan for, where the host has the threads; 0 is `threads` */
    bool exact;          /* no Winograd */
    bool limits_scratch; /* to `max_scratch` bytes, for all threads together */
    int64_t max_scratch;
    int64_t reserved_scratch; /* bytes that other steps keep ahead of the kernel's own, in each part's scratch */
    bool follows_choice;      /* or else the cost model decides */
    struct choice choice;
    const struct schedule *packed_like; /* if not NULL, one whose packed weights this kernel should share */
    double byte_price; /* the share of its time that a kernel must save for each byte that it adds to its weights */
    bool saves_compile_time;   /* it is one of many kernels, in a file that their weights make long already */
    bool tiles_last_axis;      /* and no other, so that portions of any height can share their weights */
    bool keeps_layers_whole;   /* it forms no groups */
    unsigned skipped_passes;   /* a bit for each, in the order in which they run */
    struct warnings *warnings; /* takes those about the plan; may be NULL */

    const char *schedule_file;  /* of a network: it has a choice for each kernel, in place of `choice` */
    bool separates_weights;     /* from the C */
    bool packs_at_start;        /* the code is given them as the model has them, and packs them itself */
    bool picks_path;            /* --target auto; `machine` then serves only for reports and for compiling in memory */
    const struct cpu *path_cpu; /* that --cpu names for its x86 paths; or NULL */
    const char *outer_name;     /* of the file that this code is one path of; or NULL */
    const char *host_name; /* of the entry points that the library calls, which take their tensors in arrays; or NULL */
};

static inline int count_parts(const struct options *options) {
    return options->parts ? options->parts : options->threads;
}

/* Whether RAM comes before speed. */
static inline bool needs_least_ram(const struct options *options) {
    return options->optimizes_ram || options->limits_scratch;
}

#endif
