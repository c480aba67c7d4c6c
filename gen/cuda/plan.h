/* How a layer is computed on a GPU. There are two kinds of kernel.
 *
 * A *product* takes a dense layer as a product of matrices, pixels by inputs times inputs by outputs, without building
 * the first. A block of threads moves both through shared memory, and each thread keeps a tile of sums.
 *
 * In a *direct* kernel each thread reads all that its tile needs for itself. Along one axis the taps are unrolled, so
 * that an input serves all the pixels of the tile which meet it. */
#ifndef CONVGEN_CUDA_PLAN_H
#define CONVGEN_CUDA_PLAN_H

#include "cuda/gpu.h"
#include "kernel/stencil.h"

enum { CUDA_QUAD = 4, NO_AXIS = -1, MOST_TILE_PIXELS = 16, MOST_UNROLLED_TAPS = 64 };

/* Cycles that a load from global memory takes. */
enum { MEMORY_LATENCY = 500 };

struct cuda_plan {
    struct stencil stencil;
    const struct gpu *gpu;
    bool is_product;
    int pixels, channels; /* of a thread's tile */
    int threads;          /* of a block */
    int64_t blocks;

    /* A row of packed weights has each group's outputs, and each tap has a row for each input. Both are padded. */
    int64_t padded_outputs, padded_inputs;

    /* Of a product. Each of the `splits` takes a share of the steps, and a second kernel adds up what they leave in the
     * scratch. */
    int block_pixels, block_channels, step_inputs, splits;

    /* Of a direct kernel. So many threads of a warp share a tile's loop along `lane_axis`, or else over its inputs. */
    int tile_axis, lane_axis, lanes;
};

/* `max_scratch` is in bytes. The geometry must outlast the plan. */
struct cuda_plan plan_cuda(const struct geometry *geometry, const struct gpu *gpu, int64_t max_scratch);
void plan_cuda_product(struct cuda_plan *plan, int64_t max_scratch);
void plan_cuda_direct(struct cuda_plan *plan);

static inline bool multiplies(const struct cuda_plan *plan) {
    return plan->stencil.geometry->reduction == REDUCE_PRODUCTS;
}

/* Whether the caller packs the weights and passes them to every run. */
static inline bool is_given_weights(const struct cuda_plan *plan) {
    return multiplies(plan) && !plan->stencil.geometry->baked_weights;
}

static inline int64_t weights_row(const struct cuda_plan *plan) {
    return plan->stencil.geometry->groups * plan->padded_outputs;
}

/* Among the packed weights, from one tap of the kernel to the next along an axis. The bias is the first row. */
int64_t tap_stride(const struct cuda_plan *plan, int axis);
int64_t cuda_packed_bytes(const struct cuda_plan *plan);
int64_t cuda_scratch_bytes(const struct cuda_plan *plan);
int64_t cuda_shared_bytes(const struct cuda_plan *plan);

/* Whether any of so many outputs of each phase reads outside the input. */
bool meets_padding(const struct stencil_axis *axis, int64_t outputs);

/* The pixels of one phase, over all axes. */
int64_t phase_pixels(const struct stencil *stencil);

/* Each thread's tile is found from its number, as digits. */
struct digit {
    enum { DIGIT_LANE, DIGIT_CHANNEL, DIGIT_GROUP, DIGIT_AXIS } kind;
    int axis;
    int64_t count;
};

struct digits {
    struct digit list[ROLE_COUNT + 3]; /* the fastest first */
    int count;
};

struct digits direct_digits(const struct cuda_plan *plan);
int64_t direct_threads(const struct cuda_plan *plan);

/* The outputs of each phase in a direct tile, along its axis. */
int64_t tile_length(const struct cuda_plan *plan);

/* What a direct tile does along its axis, in the order of the taps. `input` counts the distinct positions. */
struct tile_terms {
    struct tile_term {
        int pixel, input;
        int64_t tap;
    } list[MOST_TILE_PIXELS * MOST_UNROLLED_TAPS];
    int64_t positions[MOST_TILE_PIXELS * MOST_UNROLLED_TAPS];
    int count, inputs, taps;
};

void list_tile_terms(const struct cuda_plan *plan, struct tile_terms *terms);

/* A direct tile's loops, outermost first. The last is over the inputs, and has NO_AXIS. */
struct tile_loops {
    struct tile_loop {
        int axis;
        int64_t trips, unrolled;
    } list[ROLE_COUNT + 1];
    int count;
};

struct tile_loops list_tile_loops(const struct cuda_plan *plan, const struct tile_terms *terms);

#endif
