/* Loops over patches. Neighbours that meet the padding in the same way share a loop; the others are written out. */
#ifndef CONVGEN_KERNEL_WINOGRAD_BOX_H
#define CONVGEN_KERNEL_WINOGRAD_BOX_H

#include "kernel/write/callee.h"

/* A box of patches, as it is in the first trip of the loops around it. The addresses carry those loops' terms, but have
 * not been moved to the box. */
struct box {
    struct function *function;
    int64_t first[ROLE_COUNT], count[ROLE_COUNT];
    struct address input, output, slot; /* the last is in a buffer with an item for each patch */
    int64_t input_pixel, output_pixel;  /* strides along the columns */
    int64_t slot_strides[ROLE_COUNT];
    int64_t times;   /* how often the loops run it */
    int64_t repeats; /* see divide_box() */
    void *context;
};

typedef void box_visitor(const struct box *box);

int64_t box_patches(const struct box *box);

/* Visits boxes of `extents` patches, or fewer at the ends. With NULL they are single patches, and the innermost loop is
 * left to the visitor: it gets `repeats` patches, `patch_distance()` steps apart. Levels before `first_level` and from
 * `end_level` on stay as they are. */
void divide_box(const struct box *box, const int64_t *extents, int first_level, int end_level, box_visitor *visit);

/* From one repeat of a single patch to the next, in steps. */
int64_t patch_distance(const struct patching *axis);

struct address buffer_address(const struct point_buffer *buffer);

/* The box of a bundle's own function, whose `input` and `output` are the elements at the two anchors. */
struct box open_bundle(struct function *function, const struct box *bundle, const struct point_buffer *buffer);
int64_t input_anchor(const struct box *bundle);
int64_t output_anchor(const struct box *bundle);

#endif
