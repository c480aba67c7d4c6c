#include "kernel/winograd/weight_transform.h"

#include "base/arith.h"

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

/* What templates/filters.c.in does in the generated file. */
struct transformer {
    const struct filters *filters;
    struct winograd_variant rows, columns;
    struct matrices down, across;
    int64_t taps[MAX_POINTS * MAX_POINTS];
};

static void transform_filter(const struct transformer *t, const float *weights, float *to) {
    int row_points = variant_points(t->rows), column_points = variant_points(t->columns);
    double half[MAX_POINTS][MAX_POINTS] = {{0}};
    for (int y = 0; y < t->rows.taps; y++) {
        for (int x = 0; x < t->columns.taps; x++) {
            int64_t tap = t->taps[y * t->columns.taps + x];
            for (int j = 0; j < column_points && tap >= 0; j++) half[y][j] += t->across.weights[j][x] * weights[tap];
        }
    }
    for (int i = 0; i < row_points; i++) {
        for (int j = 0; j < column_points; j++) {
            double sum = 0;
            for (int y = 0; y < t->rows.taps; y++) sum += t->down.weights[i][y] * half[y][j];
            to[(i * column_points + j) * t->filters->point] = (float)sum;
        }
    }
}

/* One output channel in one phase. */
static void transform_column(struct transformer *t, int64_t phase, const float *weights, float *to) {
    const struct filters *filters = t->filters;
    for (int64_t piece = 0; piece < filters->bundling.pieces; piece++) {
        for (int tap = 0; tap < t->rows.taps * t->columns.taps; tap++)
            t->taps[tap] = filter_tap(filters, phase, piece, tap);
        for (int64_t c = 0; c < filters->inputs; c++)
            transform_filter(t, weights + c * filters->strides.input,
                             to + (piece * filters->inputs + c) * filters->block);
    }
}

static void transform_chunk(struct transformer *t, int64_t outer_phase, int64_t first, const float *weights,
                            float *to) {
    const struct filters *filters = t->filters;
    int64_t phases = filters->bundling.axes[COLUMNS].phases, chunk = filters->bundling.chunk;
    for (int64_t column = 0; column < phases * chunk; column++) {
        int64_t output = first + column % chunk;
        if (output >= filters->outputs) continue;
        transform_column(t, outer_phase * phases + column / chunk, weights + output * filters->strides.output,
                         to + column / filters->block * filters->panel + column % filters->block);
    }
}

void transform_filters(const struct filters *filters, const float *weights, float *panels) {
    const struct bundling *bundling = &filters->bundling;
    struct winograd_variant rows = bundling->axes[ROWS].variant, columns = bundling->axes[COLUMNS].variant;
    struct transformer transformer = {filters, rows, columns, variant_matrices(rows), variant_matrices(columns), {0}};
    float *to = panels + filters->first_panel;
    for (int64_t group = 0; group < filters->groups; group++) {
        for (int64_t phase = 0; phase < bundling->outer_phases; phase++) {
            for (int64_t first = 0; first < filters->outputs; first += bundling->chunk) {
                transform_chunk(&transformer, phase, first, weights + group * filters->strides.group, to);
                to += bundling->points * filters->point;
            }
        }
    }
}
