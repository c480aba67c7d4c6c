/* A kernel's schedule: what the lanes hold, the register tile, the loop order, the packing and the scratch. The code
 * that writes the kernel knows nothing of caches or cost.
 *
 *   for each chunk of channel blocks       a chunk's weights stay in the L2 cache
 *     for each row of outputs              the outer axes, driven by tables of runs
 *       for each span of the row           its input may first be staged: copied, padded and rearranged
 *         for each block of the chunk      its output may be staged too, and then transposed into place
 *           for each phase and tile        the tile stays in registers through the whole reduction
 *
 * That is the direct algorithm. kernel/winograd/bundle.h has the other.
 */
#ifndef CONVGEN_KERNEL_SCHEDULE_H
#define CONVGEN_KERNEL_SCHEDULE_H

#include "kernel/options.h"
#include "kernel/winograd/bundle.h"

enum {
    AUTO_UNROLL_LIMIT = 1024,    /* multiply-adds up to which any layer is emitted without loops */
    SMALL_UNROLL_LIMIT = 64,     /* the same on a small CPU */
    SMALL_SCRATCH = 6 << 10,     /* bytes that a small CPU stays within, if it can and no limit is given */
    FULL_UNROLL_LIMIT = 1 << 18, /* multiply-adds up to which that can be asked for */
    LONGEST_UNROLLED_ROW = 32,   /* steps along a kernel row; a longer row is a loop over pieces */
    LINE_FLOATS = CACHE_LINE / sizeof(float),
    MAX_THREADS = 1024,
    MAX_OUTER_AXES = ROLE_COUNT - 1,
};

/* A box of the computation. `outputs` and `inputs` count channels within a group. */
struct extent {
    int64_t groups, outputs, pixels, inputs, taps;
};

/* How tiles see a tensor, or the staging buffer that stands in for it. Strides are in elements. */
struct tile_view {
    enum type type;
    int32_t zero_point; /* what is still to be taken off an integer input */
    bool is_planar;     /* of a stage: each channel has a line of its own */
    int64_t channel, pixel;
    int64_t outer[MAX_OUTER_AXES]; /* from one tap of each outer axis to the next */
    int64_t row;                   /* of a stage */
    int64_t slack;                 /* after each of its rows, for a last step that reads past the end */

    /* A strided row may be staged as `residues` rows, one for each remainder of the position, `residue` apart. */
    int64_t residues, residue;
};

/* The packed weights: the bias of every block, then a panel of weights for every block. */
struct packing {
    int64_t width;              /* a block's channels, with any that only fill a vector */
    int64_t rows;               /* from one block's bias to the next */
    int64_t first_panel, words; /* where the panels start and end, in words of 4 bytes */

    enum type type; /* of a panel's elements, which the rest counts */
    int64_t panel;
    int64_t channel, input, tap, outer[MAX_OUTER_AXES]; /* strides within a panel */
    int64_t next_tap;                                   /* of the same phase */

    /* For integers: see kernel/direct/panels.h. */
    int64_t row, correction;
    bool corrects_bias;     /* for the input's zero point, in tiles that take all runs */
    int64_t corrected_bias; /* where that is among a block's rows: 0, or after the others if some tiles do not */
    int32_t zero_point;
};

/* What tiles ask the cache for, where the CPU would not foresee it. Distances are in floats, and 0 is never. */
struct prefetching {
    bool output_planes; /* which the stage will be transposed into */
    int64_t output;     /* the outputs this far on, which phases write in turns */

    bool next_tile; /* its inputs, which the CPU would see as many short streams */
    bool next_line; /* the same for planes: a line on in each of them */

    /* Weights from beyond L2: `share` for each input channel, from this far on. In a product, a block's tiles divide
     * the next block between them. */
    int64_t weights, share;
};

struct schedule {
    const struct geometry *geometry; /* for its channels, strides and types; the stencil stands for its axes */
    const struct stencil *stencil;
    struct machine machine;
    const struct vector_mode *mode;
    struct choice choice;
    bool loopless, drops_zeros;
    bool saves_code, saves_memory; /* the latter keeps the weights about as large as they were given */
    bool limits_scratch;           /* the user has set a limit, so there is no need to go below it */
    int parts;
    int64_t reserved_scratch; /* as in the options */

    const struct stencil_axis *inner, *outer[MAX_OUTER_AXES];
    int outer_count;

    struct extent vector, tile; /* what one register holds; what one step of a tile covers */
    bool joins_taps;            /* a kernel row is one run of inputs, since they lie side by side */
    int64_t piece;              /* taps per trip of the loop over a long row */

    /* Blocks and chunks divide `units`, which are whole groups, or else the outputs of each group in turn. */
    bool units_are_groups;
    int64_t units, block, chunk;
    int64_t span; /* in outputs of one phase */

    bool spells_out_runs; /* each run of the outer axes has its own code, in place of a line in a table */
    bool unrolls_rows;    /* and then a tile may have no loop over its rows of taps */
    bool stages_output;
    struct prefetching prefetching;
    struct tile_view input, output;
    int64_t staged_inputs, staged_outputs; /* elements of scratch */
    struct packing packing;

    struct bundling bundling; /* with patches, only this, the tile, the block and the sizes of the memory are set */
};

/* One point's matrix product, as a pointwise layer. Each part points at the one before it. */
struct product {
    struct geometry geometry;
    struct stencil stencil;
    struct schedule schedule;
};

void plan_product(const struct schedule *schedule, struct product *product);

/* The weights of one point and one chunk. */
int64_t point_floats(const struct schedule *schedule);

bool plan_schedule(const struct stencil *stencil, const struct options *options, struct schedule *schedule,
                   convgen_error *error);

struct search {
    const struct options *options;
    void (*visit)(const struct schedule *schedule, void *context);
    void *context;
    const double *ceiling;    /* if set, choices that are sure to cost more cycles than it then holds may be left out */
    bool shrinks_every_stage; /* or else only those that do not fit */
};

/* Visits the choices that the layer and the options allow: for the cost model, for tuning and for tests. */
void each_schedule(const struct stencil *stencil, const struct search *search);

/* For the whole layer, in cycles. The second adds penalties for long code and large weights, and ranks the choices. */
double estimate_time(const struct schedule *schedule);
double estimate_cycles(const struct schedule *schedule);

/* How a tile of some size is laid over registers. */
struct tile_shape {
    int groups, outputs, pixels; /* in vectors */
    int accumulators;
    int partial_sums;   /* of each accumulator: they take the taps of a pool's long row in turn */
    bool holds_weights; /* whether weights wait in registers while inputs stream past, or the reverse */
    int batch;          /* steps along the kernel row that share their loads; 0 if the registers do not suffice */
};

static inline int sum_registers(const struct tile_shape *shape) {
    return shape->accumulators * shape->partial_sums;
}

struct tile_shape shape_tile(const struct schedule *schedule, int64_t groups, int64_t outputs, int64_t pixels);

/* Whether a tile with so many taps along its row is written where it runs, in place of a call. */
bool inlines_tile(const struct schedule *schedule, const struct tile_shape *shape, int64_t taps);

/* Whether the rows are too few to share among parts whole, so that parts take single spans. */
bool divides_rows(const struct schedule *schedule);

/* The first tiles of a stretch of pixels, as many as have the same size. */
struct tiling {
    int64_t count, pixels;
};

struct tiling next_tiles(const struct schedule *schedule, int64_t pixels);

/* Whether that outer axis reads the stage, and how far apart it finds the inputs. */
bool reads_stage(const struct schedule *schedule, int level);
int64_t outer_input_stride(const struct schedule *schedule, int level);

/* The rows of taps that one output has at most, over all outer axes. */
int64_t outer_taps(const struct schedule *schedule);

/* The rows of taps that a tile sees as further input channels; or else 1. */
int64_t stacked_rows(const struct schedule *schedule);

/* The inputs along a kernel row of so many taps that the loop over input channels covers. */
int64_t row_inputs(const struct schedule *schedule, int64_t taps);

/* Where a phase's weights start in a row of the panel. */
int64_t phase_weights(const struct schedule *schedule, int64_t first_tap);

/* What tiles take off each element of an integer layer's own input. */
int32_t input_zero_point(const struct geometry *geometry);

enum type staged_type(const struct schedule *schedule);
bool should_unroll_rows(const struct schedule *schedule);

bool lanes_hold_channels(const struct schedule *schedule);

/* Whether the lanes hold parts of one output, which are combined at the end. */
bool reduces_lanes(const struct schedule *schedule);

/* The elements that staging moves at once. */
int copy_lanes(const struct vector_mode *mode);

bool has_weights(const struct schedule *schedule);
bool packs_at_run_time(const struct schedule *schedule);

/* Whether the packed weights start with a bias. */
bool packs_bias(const struct schedule *schedule);

int64_t baked_bytes(const struct schedule *schedule);
int64_t packed_bytes(const struct schedule *schedule);
int64_t part_scratch_bytes(const struct schedule *schedule);
int64_t scratch_bytes(const struct schedule *schedule, const struct options *options);

/* As "direct", "gathered" or "Winograd F(4x4, 3x3)". */
struct phrase algorithm_name(const struct choice *choice);

#endif
