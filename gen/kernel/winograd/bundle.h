/* The plan for a layer that is computed by patches. A bundle is a box of patches, sized for the L2 cache.
 *
 *   for each group and bundle
 *     gather: transform its inputs               to [point][patch][piece and input channel]
 *     for each phase of the outer axes, and each chunk of output channels
 *       multiply: a matrix product for each point   to [point][patch][phase of the columns and output channel]
 *       scatter: transform back, add the bias, activate
 *
 * Only the last two axes are transformed; the others have the variant F(1, 1). If all have, nothing is transformed, and
 * what is left is a direct sum whose tiles run across rows and images. */
#ifndef CONVGEN_KERNEL_WINOGRAD_BUNDLE_H
#define CONVGEN_KERNEL_WINOGRAD_BUNDLE_H

#include "kernel/winograd/matrices.h"

enum { ROWS = ROLE_COUNT - 2, COLUMNS = ROLE_COUNT - 1 };

/* A buffer in the scratch, in floats: `lines` that each hold a number of items. */
struct point_buffer {
    int64_t start, line, item;
};

struct bundling {
    struct patching axes[ROLE_COUNT]; /* the stencil's axes, after as many of size 1 as it takes */
    int64_t extents[ROLE_COUNT];      /* of a bundle, in patches */
    int64_t patches, points, pieces, outer_phases;
    int64_t depth, width; /* of a product: the terms of each sum, and the sums of each patch */
    int64_t chunk, chunks;

    struct point_buffer gathered, products; /* a line for each point, and an item for each patch */

    /* A row of patches between its two transforms, or beside planes: a line for each row, and an item for each pixel.
     * Where a tensor can be used directly, `line` is 0. */
    struct point_buffer input_rows, output_rows;
};

#endif
