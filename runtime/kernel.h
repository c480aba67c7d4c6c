/* A compiled layer or network. */
#ifndef CONVGEN_RUNTIME_KERNEL_H
#define CONVGEN_RUNTIME_KERNEL_H

#include "kernel/packing.h"
#include "module.h"

struct convgen_kernel {
    struct module module;
    char *memory, *packed; /* the weights start on a cache line within their memory */
    bool takes_weights;    /* through convgen_set_weights(), with this packer: */
    struct packer packer;
    size_t scratch_bytes, state_bytes, latency;
    int steps; /* 0 for a layer */
    bool lacks_weights;
    convgen_framing framing;
    int parts; /* that it was planned for */
    const char *target;
    convgen_compiler compiler;
};

#endif
