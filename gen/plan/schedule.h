/* The plan stage: what the lanes hold, the register tile, the loop order, the packing and the scratch. Later stages
 * know nothing of caches or cost.
 *
 *   for each chunk of channel blocks       a chunk's weights stay in the L2 cache
 *     for each row of outputs              the outer axes, driven by tables of runs
 *       for each span of the row           its input may first be staged: copied, padded and rearranged
 *         for each block of the chunk      its output may be staged too, and then transposed into place
 *           for each phase and tile        the tile stays in registers through the whole reduction
 */
#ifndef CONVGEN_PLAN_SCHEDULE_H
#define CONVGEN_PLAN_SCHEDULE_H

#include "runs/stencil.h"
#include "target/target.h"

enum {
    AUTO_UNROLL_LIMIT = 1024,    /* multiply-adds up to which any layer is emitted without loops */
    FULL_UNROLL_LIMIT = 1 << 18, /* multiply-adds up to which that can be asked for */
    LONGEST_UNROLLED_ROW = 32,   /* steps along a kernel row; a longer row is a loop over pieces */
    CACHE_LINE = 64,
    MAX_THREADS = 1024,
    MAX_OUTER_WALKS = ROLE_COUNT - 1,
};

enum lanes { LANES_CHANNELS, LANES_PIXELS, LANES_INPUTS, LANES_TAPS, LANES_COUNT };

/* The free decisions. All else in a schedule follows from them. */
struct choice {
    enum lanes lanes;
    int inner; /* the walk that tiles run along */
    int channel_vectors, pixel_vectors;
    bool stages_input;
};

struct options {
    const char *name;
    const struct target *target;
    bool full_unroll;
    int threads;
    const struct choice *forced; /* NULL leaves it to the cost model */
};

/* A box of the computation. `outputs` and `inputs` count channels within a group. */
struct extent {
    int64_t groups, outputs, pixels, inputs, taps;
};

/* How tiles see a tensor, or the staging buffer that stands in for it. Strides are in elements. */
struct view {
    int64_t channel, pixel;
    int64_t outer[MAX_OUTER_WALKS]; /* from one tap of each outer walk to the next */

    /* A strided row may be staged as `residues` rows, one for each remainder of the position, `residue` apart. */
    int64_t residues, residue;
};

/* The packed weights, in floats: the bias of every block, then a panel of weights for every block. */
struct packing {
    int64_t width; /* of a block's bias */
    int64_t first_panel, panel, floats;
    int64_t channel, input, tap, outer[MAX_OUTER_WALKS]; /* strides within a panel */
};

struct schedule {
    const struct stencil *stencil;
    const struct target *target;
    struct choice choice;
    bool loopless, drops_zeros;

    const struct walk *inner, *outer[MAX_OUTER_WALKS];
    int outer_count;

    struct extent vector, tile; /* what one register holds; what one step of a tile covers */
    int64_t piece;              /* taps per trip of the loop over a long row */

    /* Blocks and chunks divide `units`, which are whole groups, or else the outputs of each group in turn. */
    bool units_are_groups;
    int64_t units, block, chunk;
    int64_t span; /* in outputs of one phase */

    bool stages_output, prefetches_output;
    struct view input, output;
    int64_t staged_inputs, staged_outputs; /* floats of scratch */
    struct packing packing;
};

bool plan_schedule(const struct stencil *stencil, const struct options *options, struct schedule *schedule,
                   convgen_error *error);

/* Visits every choice that the layer allows, for the cost model and for tests. */
typedef void schedule_visitor(const struct schedule *schedule, void *context);
void each_schedule(const struct stencil *stencil, const struct options *options, schedule_visitor *visit,
                   void *context);

/* How a tile of some size is laid over registers. */
struct tile_shape {
    int groups, outputs, pixels; /* in vectors */
    int accumulators;
    bool holds_weights; /* whether weights wait in registers while inputs stream past, or the reverse */
    int batch;          /* steps along the kernel row that share their loads; 0 if the registers do not suffice */
};

struct tile_shape shape_tile(const struct schedule *schedule, int64_t groups, int64_t outputs, int64_t pixels);

/* The first tiles of a stretch of pixels, as many as have the same size. */
struct tiling {
    int64_t count, pixels;
};

struct tiling next_tiles(const struct schedule *schedule, int64_t pixels);

/* The positions that a span reads, over all phases. Empty if no phase has a tap. */
struct window {
    int64_t start, length;
};

struct window span_window(const struct walk *walk, int64_t first, int64_t count);

bool has_weights(const struct schedule *schedule);
int64_t packed_bytes(const struct schedule *schedule);
int64_t part_scratch_bytes(const struct schedule *schedule);
int64_t scratch_bytes(const struct schedule *schedule, const struct options *options);
const char *lanes_name(enum lanes lanes);

#endif
