#include "tools/explain/picture.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { PICTURE_WIDTH = 80 };

static struct column column_at(const struct geometry *geometry, const struct axis *axis, int64_t position) {
    int64_t size = geometry->transposed ? axis->output : axis->input;
    int64_t source = border_source(geometry->border, position, size);
    if (source < 0 && geometry->transposed) return (struct column){COLUMN_CROPPED, position, .label = "x"};
    if (source < 0 && position >= size + axis->after) return (struct column){COLUMN_OVERHANG, position, .label = "-"};
    if (source < 0) return (struct column){COLUMN_PADDING, position, .label = "p"};
    struct column column = {source == position ? COLUMN_REAL : COLUMN_REPEATED, position, .label = ""};
    (void)snprintf(column.label, sizeof column.label, source == position ? "%d" : "(%d)", (int)source);
    return column;
}

/* The index of the `n`th of `shown` things, which stand for `count`. -1 for the middle one, if some are left out. */
static int64_t nth_shown(int n, int shown, int64_t count) {
    if (count == shown || n < shown / 2) return n;
    return n == shown / 2 ? -1 : count - (shown - n);
}

/* Places are counted from the first window's first tap. */
static int64_t window_start(const struct picture *picture, int row) {
    return picture->rows[row] * picture->axis->stride;
}

/* The nearest from `place` on that a picture must not leave out: an end of the tensor, or of a window that it shows. */
static int64_t next_landmark(const struct picture *picture, int64_t size, int64_t place, int64_t last) {
    int64_t marks[2 + 2 * MAX_ROWS] = {picture->axis->before, picture->axis->before + size - 1}, nearest = last;
    for (int row = 0; row < picture->row_count; row++) {
        if (picture->rows[row] < 0) continue;
        marks[2 + 2 * row] = window_start(picture, row);
        marks[3 + 2 * row] = window_start(picture, row) + dilated_size(picture->axis) - 1;
    }
    for (int i = 0; i < COUNT_OF(marks); i++)
        if (marks[i] >= place) nearest = min64(nearest, marks[i]);
    return nearest;
}

/* More than one place is shown as a gap. */
static void add_column(struct picture *picture, const struct geometry *geometry, int64_t first, int64_t last) {
    int64_t position = first - picture->axis->before;
    struct column column = {COLUMN_ELIDED, position, .label = "..."};
    if (first == last) column = column_at(geometry, picture->axis, position);
    column.length = last - first + 1;
    picture->columns[picture->column_count++] = column;
}

static void add_landmarks(struct picture *picture, const struct geometry *geometry, int64_t size, int64_t count) {
    for (int64_t place = 0; place < count;) {
        int64_t last = max64(place, next_landmark(picture, size, place, count - 1) - 1);
        add_column(picture, geometry, place, last);
        place = last + 1;
    }
}

/* Both ends of the axis without a break, if they hold every landmark. */
static void add_columns(struct picture *picture, const struct geometry *geometry, int64_t windows) {
    const struct axis *axis = picture->axis;
    int64_t size = geometry->transposed ? axis->output : axis->input;
    int64_t count =
        max64(axis->before + size + max64(0, axis->after), (windows - 1) * axis->stride + dilated_size(axis));
    picture->label_width =
        (int)strlen(phrase(geometry->border == BORDER_ZEROS ? "%" PRId64 : "(%" PRId64 ")", size - 1).text);
    int64_t half = min64(MAX_COLUMNS, PICTURE_WIDTH / (picture->label_width + 1)) / 2;
    bool has_gap = count > 2 * half + 1;
    if (has_gap && next_landmark(picture, size, half, count - 1) < count - half) {
        add_landmarks(picture, geometry, size, count);
        return;
    }
    for (int64_t place = 0; place < count;) {
        int64_t last = has_gap && place == half ? count - half - 1 : place;
        add_column(picture, geometry, place, last);
        place = last + 1;
    }
}

struct picture make_picture(const struct geometry *geometry, int index) {
    const struct axis *axis = &geometry->axes[index];
    int64_t windows = geometry->transposed ? axis->input : axis->output;
    struct picture picture = {.axis = axis,
                              .row_noun = geometry->transposed ? "input" : "output",
                              .column_noun = geometry->transposed ? "output" : "input",
                              .row_count = (int)min64(windows, MAX_ROWS)};
    for (int n = 0; n < picture.row_count; n++) picture.rows[n] = nth_shown(n, picture.row_count, windows);
    add_columns(&picture, geometry, windows);
    return picture;
}

bool has_tap(const struct picture *picture, int row, int column) {
    const struct axis *axis = picture->axis;
    const struct column *place = &picture->columns[column];
    int64_t offset = place->position + axis->before - window_start(picture, row);
    int64_t tap = max64(0, ceil_div(offset, axis->dilation));
    return picture->rows[row] >= 0 && tap < axis->kernel && tap * axis->dilation < offset + place->length;
}

struct phrase picture_legend(const struct picture *picture, const char *tap) {
    static const char *const meanings[] = {[COLUMN_PADDING] = "p is padding",
                                           [COLUMN_REPEATED] = "(n) is padding that repeats input n",
                                           [COLUMN_OVERHANG] = "- is past the padding, and is left out",
                                           [COLUMN_CROPPED] = "x is cropped"};
    struct phrase legend = phrase("%s", tap);
    for (enum column_kind kind = COLUMN_PADDING; kind <= COLUMN_CROPPED; kind++) {
        bool is_shown = false;
        for (int n = 0; n < picture->column_count; n++) is_shown |= picture->columns[n].kind == kind;
        if (is_shown) phrase_append(&legend, "; %s", meanings[kind]);
    }
    return legend;
}
