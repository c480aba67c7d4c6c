/* The register tile: a few pixels by a few channels, from the bias to the store. One builder serves every op, since
 * they differ only in what the lanes hold and in how a term is added. */
#ifndef CONVGEN_KERNEL_DIRECT_TILE_H
#define CONVGEN_KERNEL_DIRECT_TILE_H

#include "cwriter/access.h"
#include "kernel/write/callee.h"

/* With a longer kernel row, edge tiles are so many that writing one must not take time for the taps it leaves out. */
enum { VERY_LONG_ROW = 256 };

struct tile {
    const struct schedule *schedule;
    int64_t groups, outputs;
    struct phase phase;
    int64_t first, pixels; /* among the phase's outputs */
    int64_t anchor;        /* the position that the tile's input points at */
    struct tile_shape shape;
    bool reads_raw_inputs; /* its bias makes up for their zero point */
};

/* The first is for machine code, and for code without loops. */
void emit_tile_in_place(struct function *function, const struct tile *tile, struct cursor cursor);
struct callee define_tile(struct unit *unit, const struct tile *tile, const struct cursor *caller);

/* A register of a tile, or a step of its reduction, by the first element that it holds. */
struct corner {
    int64_t group, output, pixel, input, tap;
};

int accumulator(const struct tile *tile, int group, int output, int pixel);

struct corner accumulator_corner(const struct tile *tile, int sum);

/* From a row that has a value for each channel of the block, those for the lanes of this sum. */
void load_channels(struct function *function, const struct tile *tile, struct address row, int to, int sum);

/* The innermost axis's factor in the divisor of a lane's average. */
int64_t lane_divisor(const struct tile *tile, int sum, int lane);

/* All between the last term and the stores, in an integer layer. */
void integer_epilogue(struct function *function, const struct tile *tile, const struct cursor *cursor);

/* The offset of a channel among those of the block. */
int64_t block_channel(const struct tile *tile, const struct corner *corner);

/* How many channels of the block a vector holds. */
int64_t live_channels(const struct tile *tile, const struct corner *corner);

/* A slice of the reduction along one kernel row. The addresses point at input channel 0 and at the anchor. */
struct reduction_slice {
    struct address input, weights, ahead;
    int64_t first_input, inputs;
    int64_t first_tap, taps;
    bool all_inputs; /* the slice is not inside a loop over input channels */
};

void name_operands(struct function *function, const struct tile *tile);
void add_terms(struct function *function, const struct tile *tile, const struct reduction_slice *slice);

/* For a tile that reads raw inputs: the zero points that stand for the padding. */
void add_padding_terms(struct function *function, const struct tile *tile, const struct reduction_slice *slice);

/* What the schedule's prefetching asks for at a tile's start, and in a trip of its loop over input channels. */
void prefetch_for_tile(struct function *function, const struct tile *tile, const struct cursor *cursor);
void prefetch_for_trip(struct function *function, const struct reduction_slice *all, const struct reduction_slice *some,
                       const struct loop *loop, int64_t trips);

/* Whether tiles leave out the taps that fall outside the input. */
bool meets_empty_padding(const struct schedule *schedule);

/* The first tap from `tap` on that adds anything to the tile, or else the phase's count of taps. */
int64_t next_live_tap(const struct tile *tile, int64_t tap);

/* The tile's vectors of pixels to which a step from `tap` on may add anything. */
struct range live_vectors(const struct tile *tile, int64_t tap);

/* What the lanes of one input vector read. */
struct access input_access(const struct tile *tile, const struct reduction_slice *slice, const struct corner *corner);

#endif
