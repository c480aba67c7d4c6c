/* A bundle's products become outputs: one row of patches at a time, along the rows and then down the columns. */
#include "base/arith.h"
#include "kernel/winograd/nest.h"
#include "kernel/winograd/pass.h"

struct scattering {
    int64_t outer_phase, channels;
    int64_t rows[MAX_POINTS]; /* where each output row is, or ABSENT */
    struct range window;      /* the outputs along a row, if they are buffered: then the box has whole cells */
};

static struct range window_of(const struct box *box) {
    const struct patching *axis = &box->function->schedule->bundling.axes[COLUMNS];
    int64_t first = patch_step(axis, box->first[COLUMNS]);
    int64_t steps = round_up(box->count[COLUMNS], axis->cell) * axis->variant.outputs;
    int64_t start = max64(0, axis->first_output + first * axis->phases);
    int64_t end = min64(axis->whole.sizes.output, axis->first_output + (first + steps) * axis->phases);
    return (struct range){start, end - start};
}

/* False if this phase has none here. */
static bool find_rows(const struct box *box, int64_t phase, int64_t rows[MAX_POINTS]) {
    const struct patching *axes = box->function->schedule->bundling.axes;
    int64_t row_phase = take_digit(&phase, axes[ROWS].phases), plane = 0;
    for (int level = ROWS - 1; level >= 0; level--) {
        int64_t output = patch_output(&axes[level], box->first[level], take_digit(&phase, axes[level].phases), 0);
        if (output < 0) return false;
        plane += output * axes[level].whole.output_stride;
    }
    bool any = false;
    for (int index = 0; index < axes[ROWS].variant.outputs; index++) {
        int64_t output = patch_output(&axes[ROWS], box->first[ROWS], row_phase, index);
        rows[index] = output < 0 ? ABSENT : plane + output * axes[ROWS].whole.output_stride;
        any |= output >= 0;
    }
    return any;
}

static void scatter_columns(const struct box *box) {
    const struct scattering *scattering = box->context;
    const struct bundling *bundling = &box->function->schedule->bundling;
    const struct patching *axis = &bundling->axes[COLUMNS];
    const struct point_buffer *rows = &bundling->output_rows, *points = &bundling->products;
    int64_t row = rows->line ? -scattering->window.start * rows->item : scattering->rows[0];
    struct transform_pass pass = {
        .kind = bundling->axes[ROWS].points > 1 ? PASS_PRODUCTS : PASS_OUTPUTS,
        .variant = axis->variant,
        .to = box->output,
        .bias = address_at(parameter_name(PARAMETER_BIAS)),
        .loops = {{bundling->axes[ROWS].points, axis->points * points->line, rows->line},
                  {box->repeats, points->item, patch_distance(axis) * axis->phases * box->output_pixel}},
        .channels = scattering->channels};
    for (int64_t phase = 0; phase < axis->phases; phase++) {
        pass.from = moved(box->slot, phase * bundling->chunk);
        for (int point = 0; point < axis->points; point++) pass.sources[point] = point * points->line;
        for (int index = 0; index < axis->variant.outputs; index++) {
            int64_t output = patch_output(axis, box->first[COLUMNS], phase, index);
            pass.results[index] = output < 0 ? ABSENT : row + output * box->output_pixel;
        }
        call_pass(box->function, pass);
    }
}

/* For planes, the rows are transformed where they lie, and then transposed. */
static void unbuffer_rows(const struct box *box, const struct scattering *scattering) {
    const struct bundling *bundling = &box->function->schedule->bundling;
    const struct point_buffer *buffer = &bundling->output_rows;
    int64_t plane = box->function->schedule->geometry->output.channel;
    struct address output = moved(box->output, scattering->window.start * box->output_pixel);
    struct copy_axis pixels = {scattering->window.length, buffer->item, box->output_pixel};
    struct transform_pass pass = {
        .kind = PASS_OUTPUTS,
        .variant = bundling->axes[ROWS].variant,
        .from = buffer_address(&bundling->output_rows),
        .to = plane == 1 ? output : buffer_address(&bundling->output_rows),
        .bias = address_at(parameter_name(PARAMETER_BIAS)),
        .loops = {{1, 0, 0}, {pixels.count, pixels.from, plane == 1 ? pixels.to : pixels.from}},
        .channels = scattering->channels,
        .in_place = plane != 1};
    for (int point = 0; point < bundling->axes[ROWS].points; point++) pass.sources[point] = point * buffer->line;
    for (int row = 0; row < pass.variant.outputs; row++)
        pass.results[row] =
            pass.in_place && scattering->rows[row] != ABSENT ? pass.sources[row] : scattering->rows[row];
    if (pass.variant.taps > 1) call_pass(box->function, pass);
    for (int row = 0; row < pass.variant.outputs && pass.in_place; row++)
        if (scattering->rows[row] != ABSENT)
            call_copy(box->function, (struct copy){.from = moved(pass.from, pass.sources[row]),
                                                   .to = moved(output, scattering->rows[row]),
                                                   .pixels = pixels,
                                                   .channels = {pass.channels, 1, plane},
                                                   .overreads = true});
}

static void scatter_row(const struct box *row) {
    const struct bundling *bundling = &row->function->schedule->bundling;
    struct scattering *scattering = row->context;
    if (!find_rows(row, scattering->outer_phase, scattering->rows)) return;
    struct box box = *row;
    if (bundling->output_rows.line) {
        box.output = buffer_address(&bundling->output_rows);
        box.output_pixel = bundling->output_rows.item;
    }
    divide_box(&box, NULL, COLUMNS, ROLE_COUNT, scatter_columns);
    if (bundling->output_rows.line) unbuffer_rows(row, scattering);
}

struct callee define_output_transform(const struct box *bundle, int64_t outer_phase, int64_t channels) {
    struct function function = begin_function(bundle->function->unit);
    struct scattering scattering = {.outer_phase = outer_phase, .channels = channels, .window = window_of(bundle)};
    struct box box = open_bundle(&function, bundle, &function.schedule->bundling.products);
    box.context = &scattering;
    divide_box(&box, NULL, 0, COLUMNS, scatter_row);
    struct phrase comment =
        phrase("Turns a bundle's products into outputs, for %s.", counted(channels, "channel").text);
    return define_function(&function, KIND_SCATTER, comment.text);
}
