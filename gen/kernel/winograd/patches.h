/* Another way to divide an axis: into patches of a few outputs that Winograd's algorithm computes together.
 *
 * A patch of `m` outputs and a piece of `r` taps read `m + r - 1` evenly spaced inputs, the patch's points. A long
 * kernel is several pieces. With a stride, a piece takes every few taps; with a dilation, a patch takes every few
 * outputs, and the patches that interleave make a cell. The phases of a transposed layer share their points. */
#ifndef CONVGEN_KERNEL_WINOGRAD_PATCHES_H
#define CONVGEN_KERNEL_WINOGRAD_PATCHES_H

#include "kernel/stencil.h"

/* F(outputs, taps), as the literature writes it. F(1, 1) is a plain copy of each tap's input. */
struct winograd_variant {
    int outputs, taps;
};

static inline int variant_points(struct winograd_variant variant) {
    return variant.outputs + variant.taps - 1;
}

/* A step is one output of each phase, side by side. */
struct patching {
    struct stencil_axis whole; /* the axis that is cut */
    struct winograd_variant variant;
    int points;
    int64_t steps, phases, taps;
    int64_t first_output, origin; /* of step 0; the output may be negative */
    int64_t cell, tap_gap;        /* between the steps of a patch, and between the taps of a piece */
    int64_t count, pieces;
};

/* A transposed axis with both a stride and a dilation has phases that read different inputs. */
bool allows_patches(const struct stencil_axis *axis);

struct patching cut_patches(const struct stencil_axis *axis, struct winograd_variant variant);

/* The patch's first step. */
int64_t patch_step(const struct patching *axis, int64_t patch);

int64_t patch_position(const struct patching *axis, int64_t patch, int64_t piece, int point);

/* Each of these is -1 where there is none: in empty padding, past the output's ends, or past the kernel's. */
int64_t patch_source(const struct patching *axis, int64_t position);
int64_t patch_output(const struct patching *axis, int64_t patch, int64_t phase, int index);
int64_t piece_tap(const struct patching *axis, int64_t phase, int64_t piece, int index);

/* How many steps on the patch would first read or write in another pattern. */
int64_t steady_steps(const struct patching *axis, int64_t patch);

#endif
