/* A stencil says which taps each output reads. A transposed convolution becomes a few interleaved forward ones, its
 * phases, and the batch becomes one more axis. The rest of gen/kernel knows nothing of transposition or rank. */
#ifndef CONVGEN_KERNEL_STENCIL_H
#define CONVGEN_KERNEL_STENCIL_H

#include "graph/geometry.h"

enum role { ROLE_IMAGE, ROLE_PLANE, ROLE_ROW, ROLE_COLUMN, ROLE_COUNT };

/* A stretch of positions, or of outputs. */
struct range {
    int64_t start, length;
};

static inline int64_t end_of(struct range range) {
    return range.start + range.length;
}

/* One axis. Within a phase, output `j` and tap `t` meet the input at `origin + j * input_step + t * spacing`. That is a
 * position: it lies outside the input where the tap falls in the padding. */
struct stencil_axis {
    enum role role;
    struct axis sizes;
    bool transposed, counts_padding;
    enum border border;
    int64_t phases;
    int64_t output_step, input_step; /* from one output of a phase to its next */
    int64_t tap_step, spacing;       /* from one tap of a phase to its next: in the kernel, in the input */
    int64_t input_stride, output_stride, weights_stride;
    int64_t inverse_spacing; /* modulo `tap_step`, if it is transposed */
    struct range reach;      /* of the first output of every phase */
};

struct phase {
    int64_t first_output, outputs;
    int64_t first_tap, taps;
    int64_t origin;
};

/* Outputs of one phase that use the same taps, on inputs that move by `input_step`. */
struct run {
    int64_t length;
    int64_t skipped, taps; /* of the phase's taps, the first `skipped` are left out and the next `taps` are used */
    int64_t divisor;       /* this axis's factor in an average */
};

struct stencil {
    const struct geometry *geometry;
    int axis_count;
    struct stencil_axis axes[ROLE_COUNT]; /* outermost first; at least one */
    int64_t weights_origin;               /* of the first tap: a transposed kernel is walked backwards */
};

struct stencil make_stencil(const struct geometry *geometry);

struct phase axis_phase(const struct stencil_axis *axis, int64_t index);

/* The most outputs, and the most taps, that a phase has. */
int64_t axis_length(const struct stencil_axis *axis);
int64_t axis_taps(const struct stencil_axis *axis);

int64_t axis_position(const struct stencil_axis *axis, const struct phase *phase, int64_t output, int64_t tap);

/* The positions that so many outputs of every phase read. Empty if no phase has a tap. */
struct range span_inputs(const struct stencil_axis *axis, int64_t first, int64_t count);

/* The first tap from `tap` on at which one of these outputs meets the input itself, or else `phase->taps`. */
int64_t next_real_tap(const struct stencil_axis *axis, const struct phase *phase, struct range outputs, int64_t tap);

/* Whether there is padding, and it repeats inputs. */
bool has_filled_padding(const struct stencil_axis *axis);

/* The input that stands at a position, or -1 where the padding is empty. */
int64_t axis_source(const struct stencil_axis *axis, int64_t position);

/* Positions `step` apart from `position` on whose sources are evenly spaced, or are all empty padding. */
struct segment {
    int64_t count, source, source_step;
};

struct segment axis_segment(const struct stencil_axis *axis, int64_t position, int64_t step, int64_t most);

/* The run from `output` on. */
struct run axis_run(const struct stencil_axis *axis, const struct phase *phase, int64_t output);

/* How many outputs of the phase have a tap in the padding. */
int64_t axis_edge_outputs(const struct stencil_axis *axis, const struct phase *phase);

const char *role_name(enum role role);

#endif
