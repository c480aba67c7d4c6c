#include "kernel/winograd/weight_transform.h"

#include "base/arith.h"

#include <string.h>

struct filters make_filters(const struct schedule *schedule) {
    const struct geometry *geometry = schedule->geometry;
    return (struct filters){.bundling = schedule->bundling,
                            .strides = geometry->weights,
                            .origin = schedule->stencil->weights_origin,
                            .groups = geometry->groups,
                            .inputs = geometry->group_inputs,
                            .outputs = geometry->group_outputs,
                            .first_panel = schedule->packing.first_panel,
                            .block = schedule->packing.width,
                            .panel = schedule->packing.panel,
                            .point = point_floats(schedule)};
}

int64_t filter_tap(const struct filters *filters, int64_t phase, int64_t piece, int tap) {
    int64_t offset = filters->origin, taps = tap;
    for (int level = COLUMNS; level >= 0; level--) {
        const struct patching *axis = &filters->bundling.axes[level];
        int64_t index = piece_tap(axis, take_digit(&phase, axis->phases), take_digit(&piece, axis->pieces),
                                  (int)take_digit(&taps, axis->variant.taps));
        if (index < 0) return -1;
        offset += index * axis->whole.weights_stride;
    }
    return offset;
}

/* What templates/filters.c.in does in the generated file, with the same roundings. A few output channels go at once,
 * so that the loops over them become vector code and each store fills much of a cache line. */
enum { LANES = 16, MAX_TAPS = MAX_POINTS * MAX_POINTS };

struct transformer {
    const struct filters *filters;
    struct winograd_variant rows, columns;
    struct matrices down, across;
    int64_t offsets[MAX_TAPS][LANES]; /* among the weights of one input channel; -1 stands for zero */
    double taps[MAX_TAPS][LANES];
};

static void combine(double *restrict sums, const double *factors, double (*restrict terms)[LANES], int count) {
    for (int lane = 0; lane < LANES; lane++) sums[lane] = factors[0] * terms[0][lane];
    for (int i = 1; i < count; i++)
        for (int lane = 0; lane < LANES; lane++) sums[lane] += factors[i] * terms[i][lane];
}

static void transform_taps(struct transformer *t, int lanes, float *to) {
    int row_points = variant_points(t->rows), column_points = variant_points(t->columns);
    double half[MAX_POINTS][LANES] = {{0}}, sums[LANES];
    float values[LANES];
    for (int j = 0; j < column_points; j++) {
        for (int y = 0; y < t->rows.taps; y++)
            combine(half[y], t->across.weights[j], t->taps + (ptrdiff_t)y * t->columns.taps, t->columns.taps);
        for (int i = 0; i < row_points; i++) {
            combine(sums, t->down.weights[i], half, t->rows.taps);
            for (int lane = 0; lane < LANES; lane++) values[lane] = (float)sums[lane];
            memcpy(to + (i * column_points + j) * t->filters->point, values, (size_t)lanes * sizeof(float));
        }
    }
}

/* A chunk's columns are its output channels in each phase along the last axis. */
struct chunk {
    int64_t outer_phase, first_output;
    const float *weights;
};

static void find_offsets(struct transformer *t, const struct chunk *chunk, int64_t first_column, int64_t piece) {
    const struct filters *filters = t->filters;
    int64_t phases = filters->bundling.axes[COLUMNS].phases, size = filters->bundling.chunk;
    for (int lane = 0; lane < LANES; lane++) {
        int64_t phase = (first_column + lane) / size, output = chunk->first_output + (first_column + lane) % size;
        for (int tap = 0; tap < t->rows.taps * t->columns.taps; tap++) {
            bool exists = phase < phases && output < filters->outputs;
            int64_t offset = exists ? filter_tap(filters, chunk->outer_phase * phases + phase, piece, tap) : -1;
            t->offsets[tap][lane] = offset < 0 ? -1 : offset + output * filters->strides.output;
        }
    }
}

static void transform_columns(struct transformer *t, const struct chunk *chunk, int64_t first, int lanes, float *to) {
    const struct filters *filters = t->filters;
    for (int64_t piece = 0; piece < filters->bundling.pieces; piece++) {
        find_offsets(t, chunk, first, piece);
        for (int64_t c = 0; c < filters->inputs; c++, to += filters->block) {
            const float *weights = chunk->weights + c * filters->strides.input;
            for (int tap = 0; tap < t->rows.taps * t->columns.taps; tap++)
                for (int lane = 0; lane < LANES; lane++)
                    t->taps[tap][lane] = t->offsets[tap][lane] < 0 ? 0 : weights[t->offsets[tap][lane]];
            transform_taps(t, lanes, to);
        }
    }
}

static void transform_chunk(struct transformer *t, const struct chunk *chunk, float *to) {
    const struct filters *filters = t->filters;
    int64_t columns = filters->bundling.axes[COLUMNS].phases * filters->bundling.chunk;
    for (int64_t first = 0; first < columns; first += filters->block, to += filters->panel)
        for (int64_t lane = 0; lane < filters->block; lane += LANES)
            transform_columns(t, chunk, first + lane, (int)min64(LANES, filters->block - lane), to + lane);
}

void transform_filters(const struct filters *filters, const float *weights, float *panels) {
    const struct bundling *bundling = &filters->bundling;
    struct winograd_variant rows = bundling->axes[ROWS].variant, columns = bundling->axes[COLUMNS].variant;
    struct transformer transformer = {filters, rows, columns, variant_matrices(rows), variant_matrices(columns),
                                      {{0}},   {{0}}};
    float *to = panels + filters->first_panel;
    for (int64_t group = 0; group < filters->groups; group++) {
        for (int64_t phase = 0; phase < bundling->outer_phases; phase++) {
            for (int64_t first = 0; first < filters->outputs; first += bundling->chunk) {
                transform_chunk(&transformer, &(struct chunk){phase, first, weights + group * filters->strides.group},
                                to);
                to += bundling->points * filters->point;
            }
        }
    }
}
