/* The packing of weights and bias, as strided copies. The generator runs them to bake weights in, and prints them as
 * the kernel's `_pack`. */
#ifndef CONVGEN_KERNEL_PACKING_H
#define CONVGEN_KERNEL_PACKING_H

#include "kernel/direct/panels.h"
#include "kernel/winograd/weight_transform.h"

enum { MAX_PACK_LOOPS = 5 + ROLE_COUNT, MAX_PACK_COPIES = 2 };

struct pack_loop {
    const char *index;
    int64_t count, from, to;
};

struct pack_copy {
    int64_t from, to;
    int loop_count;
    struct pack_loop loops[MAX_PACK_LOOPS]; /* outermost first */
};

/* One copy for the whole blocks, and one for a last, narrower block. */
struct pack_copies {
    int count;
    struct pack_copy copies[MAX_PACK_COPIES];
};

/* It points at nothing, so it can outlive its schedule. */
struct packer {
    struct pack_copies weights, bias;
    bool transforms; /* the weights are then `filters`, and have no copies */
    struct filters filters;
    bool has_integers; /* or they and the bias are `panels` */
    struct panels panels;
    bool takes_bias;
    int64_t words;
};

struct packer make_packer(const struct schedule *schedule);

/* Fills zeroed memory with what does not depend on the weights, and then with the rest. The bias may be NULL. */
void prepare_packed(const struct packer *packer, const struct geometry *geometry, void *words);
void run_packer(const struct packer *packer, const void *weights, const void *bias, void *words);

/* All three. */
void pack_weights(const struct schedule *schedule, const void *weights, const void *bias, void *words);

#endif
