/* A bundle's inputs become its points: one row of patches at a time, down the columns and then along the rows. */
#include "base/arith.h"
#include "kernel/winograd/nest.h"
#include "kernel/winograd/pass.h"

/* One piece of the outer axes, for one row of patches. */
struct gathering {
    int64_t piece;            /* over all axes, with the first of the columns */
    int64_t rows[MAX_POINTS]; /* where each input row is, or ABSENT */
    struct range window;      /* the positions along a row that have an input */
};

static struct range window_of(const struct box *box) {
    const struct patching *axis = &box->function->schedule->bundling.axes[COLUMNS];
    int64_t start = INT64_MAX, end = INT64_MIN;
    for (int64_t patch = box->first[COLUMNS]; patch < box->first[COLUMNS] + box->count[COLUMNS]; patch++) {
        for (int64_t i = 0; i < axis->pieces * axis->points; i++) {
            int64_t position = patch_position(axis, patch, i / axis->points, (int)(i % axis->points));
            if (patch_source(axis, position) < 0) continue;
            start = min64(start, position);
            end = max64(end, position + 1);
        }
    }
    return start < end ? (struct range){start, end - start} : (struct range){0, 0};
}

/* False if all of them lie in empty padding. */
static bool find_rows(const struct box *box, int64_t piece, int64_t rows[MAX_POINTS]) {
    const struct patching *axes = box->function->schedule->bundling.axes;
    int64_t row_piece = take_digit(&piece, axes[ROWS].pieces), plane = 0;
    for (int level = ROWS - 1; level >= 0; level--) {
        const struct patching *axis = &axes[level];
        int64_t source =
            patch_source(axis, patch_position(axis, box->first[level], take_digit(&piece, axis->pieces), 0));
        if (source < 0) return false;
        plane += source * axis->whole.input_stride;
    }
    bool any = false;
    for (int point = 0; point < axes[ROWS].points; point++) {
        int64_t source = patch_source(&axes[ROWS], patch_position(&axes[ROWS], box->first[ROWS], row_piece, point));
        rows[point] = source < 0 ? ABSENT : plane + source * axes[ROWS].whole.input_stride;
        any |= source >= 0;
    }
    return any;
}

/* Planes are transposed into the buffer, and then transformed where they lie. */
static void buffer_segment(const struct box *box, const struct gathering *gathering, struct segment segment,
                           int64_t done) {
    const struct geometry *geometry = box->function->schedule->geometry;
    const struct bundling *bundling = &box->function->schedule->bundling;
    const struct point_buffer *buffer = &bundling->input_rows;
    int64_t stride = bundling->axes[COLUMNS].whole.input_stride;
    struct transform_pass pass = {.variant = bundling->axes[ROWS].variant,
                                  .from = moved(box->input, segment.source * stride),
                                  .to = moved(buffer_address(&bundling->input_rows), done * buffer->item),
                                  .loops = {{1, 0, 0}, {segment.count, segment.source_step * stride, buffer->item}},
                                  .channels = geometry->group_inputs,
                                  .in_place = geometry->input.channel != 1};
    for (int row = 0; row < bundling->axes[ROWS].points; row++) {
        pass.results[row] = row * buffer->line;
        pass.sources[row] = gathering->rows[row];
        if (!pass.in_place || gathering->rows[row] == ABSENT) continue;
        call_copy(box->function, (struct copy){.from = moved(pass.from, pass.sources[row]),
                                               .to = moved(pass.to, pass.results[row]),
                                               .pixels = pass.loops[1],
                                               .channels = {pass.channels, geometry->input.channel, 1}});
        pass.sources[row] = pass.results[row];
    }
    if (pass.in_place) {
        pass.from = pass.to;
        pass.loops[1].from = buffer->item;
    }
    if (!pass.in_place || pass.variant.taps > 1) call_pass(box->function, pass);
}

static void buffer_rows(const struct box *box, const struct gathering *gathering) {
    const struct stencil_axis *axis = &box->function->schedule->bundling.axes[COLUMNS].whole;
    for (int64_t done = 0; done < gathering->window.length;) {
        struct segment segment = axis_segment(axis, gathering->window.start + done, 1, gathering->window.length - done);
        buffer_segment(box, gathering, segment, done);
        done += segment.count;
    }
}

static int64_t column_source(const struct bundling *bundling, const struct gathering *gathering, int64_t position) {
    const struct patching *axis = &bundling->axes[COLUMNS];
    int64_t source = patch_source(axis, position);
    if (source < 0 || gathering->window.length == 0) return ABSENT;
    if (bundling->input_rows.line) return (position - gathering->window.start) * bundling->input_rows.item;
    return gathering->rows[0] + source * axis->whole.input_stride;
}

static void gather_columns(const struct box *box) {
    const struct gathering *gathering = box->context;
    const struct bundling *bundling = &box->function->schedule->bundling;
    const struct patching *axis = &bundling->axes[COLUMNS];
    const struct point_buffer *rows = &bundling->input_rows, *points = &bundling->gathered;
    struct transform_pass pass = {
        .variant = axis->variant,
        .from = box->input,
        .loops = {{bundling->axes[ROWS].points, rows->line, axis->points * points->line},
                  {box->repeats, patch_distance(axis) * axis->whole.input_step * box->input_pixel, points->item}},
        .channels = box->function->schedule->geometry->group_inputs};
    for (int64_t piece = 0; piece < axis->pieces; piece++) {
        pass.to = moved(box->slot, (gathering->piece + piece) * pass.channels);
        for (int point = 0; point < axis->points; point++) {
            pass.sources[point] =
                column_source(bundling, gathering, patch_position(axis, box->first[COLUMNS], piece, point));
            pass.results[point] = point * points->line;
        }
        call_pass(box->function, pass);
    }
}

static void gather_row(const struct box *row) {
    const struct bundling *bundling = &row->function->schedule->bundling;
    int64_t column_pieces = bundling->axes[COLUMNS].pieces;
    for (int64_t piece = 0; piece < bundling->pieces; piece += column_pieces) {
        struct gathering gathering = {.piece = piece};
        if (find_rows(row, piece / column_pieces, gathering.rows)) gathering.window = window_of(row);
        struct box box = *row;
        box.context = &gathering;
        if (bundling->input_rows.line) {
            buffer_rows(row, &gathering);
            box.input = buffer_address(&bundling->input_rows);
            box.input_pixel = bundling->input_rows.item;
        }
        divide_box(&box, NULL, COLUMNS, ROLE_COUNT, gather_columns);
    }
}

struct callee define_input_transform(const struct box *bundle) {
    struct function function = begin_function(bundle->function->unit);
    struct box box = open_bundle(&function, bundle, &function.schedule->bundling.gathered);
    divide_box(&box, NULL, 0, COLUMNS, gather_row);
    return define_function(&function, KIND_GATHER, "Turns a bundle's inputs into points.");
}
