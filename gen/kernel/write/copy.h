/* Copies a two-dimensional array into another layout, a vector at a time. */
#ifndef CONVGEN_KERNEL_WRITE_COPY_H
#define CONVGEN_KERNEL_WRITE_COPY_H

#include "kernel/write/cursor.h"

struct copy_axis {
    int64_t count, from, to; /* strides */
};

struct copy {
    struct address from, to;
    struct copy_axis pixels, channels; /* one of them has a stride of 1 in `to` */
    bool overreads;                    /* the source has room for whole vectors of pixels and fours of channels */
    bool fills;                        /* there is no source: the copy writes what empty padding holds */
    const struct cursor *rows;         /* if set, it writes a pool's maximum or sum over these outer taps */
};

void emit_copy(struct function *function, const struct copy *copy);

#endif
